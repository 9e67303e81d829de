//! How the module starts: as the `blondie` command, or as a library.

use std::ffi::OsString;

use blondie_input::shell;
use pyo3::prelude::*;
use tracing_subscriber::prelude::*;

/// Runs the command, and ends the process. `own` starts it again, and `typed` is how the user has started it.
#[pyfunction]
pub fn command(own: Vec<OsString>, typed: Vec<OsString>, arguments: Vec<OsString>) {
    shell::set_own_command(own);
    blondie_cli::run(typed, arguments)
}

/// Warnings, and errors that end no call, such as a worker's, go to standard error. RUST_LOG shows more.
#[pyfunction]
pub fn start_library(own: Vec<OsString>) {
    shell::set_own_command(own);
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(false);
    let _ = tracing_subscriber::registry().with(log).with(blondie_runs::log_filter(tracing::Level::WARN)).try_init();
}
