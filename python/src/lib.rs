//! The compiled part of the Python package. It turns Python's values into those of Blondie's libraries, and back.
//!
//! The files in `python/blondie` give these functions their defaults, their arrays and their documentation.

mod board;
mod call;
mod client;
mod failure;
mod function;
mod games;
mod host;
mod layout;
mod matches;
mod model;
mod picture;
mod player;
mod positions;
mod run;
mod stored;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use tracing_subscriber::prelude::*;

    #[pymodule_export]
    use super::board::Board;
    #[pymodule_export]
    use super::function::{Hub, host_libraries_with, host_library};
    #[pymodule_export]
    use super::games::ManyGames;
    #[pymodule_export]
    use super::host::work;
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

    /// Warnings, and errors that end no call, such as a worker's, go to standard error. RUST_LOG shows more.
    #[pymodule_init]
    fn start_log(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(false);
        let _ =
            tracing_subscriber::registry().with(log).with(blondie_runs::log_filter(tracing::Level::WARN)).try_init();
        Ok(())
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
