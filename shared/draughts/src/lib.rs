//! The rules of draughts: positions, legal moves, FEN, PDN, and the record of a game.
//!
//! A [`Variant`] is a value, and every position carries one. Only move generation is generic, over its [`family`].
//!
//! ```
//! use blondie_draughts::{Counting, Position, Variant};
//!
//! let position = Position::from_fen(Variant::english(), "B:W14,32:B1,9")?;
//! assert_eq!(position.written_moves(Counting::Merged), ["9x18"]);
//! # Ok::<(), blondie_draughts::FenError>(())
//! ```

// First, since the others use its macro.
#[macro_use]
pub mod family;

mod board;
mod color;
mod countdown;
mod draw_rules;
mod encoding;
mod ending;
mod fen;
mod game;
mod generator;
mod letters;
mod moves;
mod notation;
mod opening;
pub mod pdn;
mod perft;
mod position;
pub mod rules;
mod square;
mod streaks;
mod variant;

pub use board::Board;
pub use color::Color;
pub use countdown::Countdown;
pub use draw_rules::DrawRules;
pub use ending::Ending;
pub use family::Family;
pub use fen::FenError;
pub use game::{Game, GameRecord, Outcome, ReplayError};
pub use letters::DASHES;
pub use moves::{Counting, Move};
pub use notation::MoveError;
pub use opening::{Ballots, Opening, OpeningError};
pub use position::Position;
pub use square::{Square, SquareSet};
pub use variant::{Conventions, Variant, VariantError};
