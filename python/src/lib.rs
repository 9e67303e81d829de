//! The compiled part of the Python package. It turns Python's values into those of Blondie's libraries, and back.
//!
//! The files in `python/blondie` give these functions their defaults, their arrays and their documentation.

mod asking;
mod board;
mod call;
mod client;
mod curves;
mod failure;
mod function;
mod games;
mod host;
mod interpreter;
mod layout;
mod matches;
mod model;
mod networks;
mod picture;
mod player;
mod positions;
mod ready;
mod run;
mod session;
mod stored;
mod variant;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        asking::{analyse, choose, values},
        curves::{ciao, measure, plot},
        host::work,
        interpreter::leave_python,
        layout::{save, weight_file},
        matches::play_match,
        stored::{evolve, load, sql},
    };
    #[pymodule_export]
    use super::{board::Board, function::Hub, games::ManyGames, positions::PositionReader, run::OutsideRun};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and ends the process. `own` starts it again, and `typed` is how the user has started it.
    #[pyfunction]
    fn command(own: Vec<OsString>, typed: Vec<OsString>, arguments: Vec<OsString>) {
        set_own_command(own);
        blondie_cli::run(typed, arguments)
    }

    /// Names the words that start the command, for a library that needs a child process.
    #[pyfunction]
    fn set_own_command(own: Vec<OsString>) {
        blondie_input::shell::set_own_command(own);
    }
}
