//! The interface of engines for Martin Fierz's CheckerBoard: a shared library with `getmove` and `enginecommand`.

mod host;
mod interface;
#[allow(unsafe_code)]
mod library;
mod moves;

pub use host::host;
pub use interface::{Board, ResultCode, read_board, read_history, variant_of, write_board};
pub use moves::{MoveDescription, write_move_list};
