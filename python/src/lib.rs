//! The compiled part of the Python package. It turns Python's values into those of Blondie's libraries, and back.
//!
//! The files in `python/blondie` give these functions their defaults, their arrays and their documentation.

mod board;
mod call;
mod client;
mod command;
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
mod run;
mod session;
mod stored;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::board::Board;
    #[pymodule_export]
    use super::command::{command, set_own_command};
    #[pymodule_export]
    use super::function::Hub;
    #[pymodule_export]
    use super::games::ManyGames;
    #[pymodule_export]
    use super::host::work;
    #[pymodule_export]
    use super::interpreter::leave_python;
    #[pymodule_export]
    use super::layout::{save, weight_file};
    #[pymodule_export]
    use super::matches::{measure, play_match};
    #[pymodule_export]
    use super::player::{analyse, choose};
    #[pymodule_export]
    use super::positions::PositionReader;
    #[pymodule_export]
    use super::run::OutsideRun;
    #[pymodule_export]
    use super::stored::{evolve, load, sql};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
