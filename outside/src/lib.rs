//! Other programs as opponents, and Blondie as an engine for them.
//!
//! A program starts only from a name that the user has typed. The database and the network never name one.

mod hub;

pub use hub::{HubEngine, HubServer, Program, ProgramError};
