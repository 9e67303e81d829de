//! The `blondie` command.

use std::ffi::OsString;

use blondie_input::shell;
use pyo3::prelude::*;

/// Runs the command, and ends the process. `own` starts it again, and `typed` is how the user has started it.
#[pyfunction]
pub fn command(own: Vec<OsString>, typed: Vec<OsString>, arguments: Vec<OsString>) {
    shell::set_own_command(own);
    blondie_cli::run(typed, arguments)
}

/// Names the words that start the command, for a library that needs a child process.
#[pyfunction]
pub fn set_own_command(own: Vec<OsString>) {
    shell::set_own_command(own);
}
