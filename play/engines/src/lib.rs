//! Other programs as opponents, and Blondie as an engine for them.
//!
//! A program starts only from a name that the user has typed. The database and the network never name one.

pub mod checkerboard;
mod dxp;
mod external;
mod hub;
mod level;
mod own_player;
mod process;
mod process_group;
mod program;
mod remote;
mod squares;
mod start;

pub use dxp::DxpServer;
pub use external::{Answer, ExternalEngine};
pub use hub::{HubRelay, HubServer};
pub use own_player::{OwnPlayer, until_hurried};
#[cfg(windows)]
pub use process_group::NEW_PROCESS_GROUP;
pub use program::{HOST_COMMAND, Program, ProgramError};
pub use remote::DXP_PORT;
