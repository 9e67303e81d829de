//! Other programs as opponents, and Blondie as an engine for them.
//!
//! A program starts only from a name that the user has typed. The database and the network never name one.

pub mod checkerboard;
mod hub;
mod process;
mod process_group;
mod program;

pub use hub::{HubEngine, HubRelay, HubServer};
#[cfg(windows)]
pub use process_group::NEW_PROCESS_GROUP;
pub use program::{HOST_COMMAND, Program, ProgramError};
