//! The interface of engines for Martin Fierz's CheckerBoard: a shared library with `getmove` and `enginecommand`.

mod host;
mod interface;
#[allow(unsafe_code)]
mod library;

pub use host::{HOST_COMMAND, host};
pub use interface::{Board, Verdict, read_board, read_history, write_board};
