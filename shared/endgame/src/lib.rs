//! Endgame tables: the value of every position with few pieces, worked out backwards from the ends of games.
//!
//! ```
//! use blondie_draughts::{Position, Variant};
//! use blondie_endgame::{Tables, Value};
//!
//! let tables = Tables::in_memory(Variant::english(), 2)?;
//! let position = Position::from_fen(Variant::english(), "B:W14:B9")?;
//! assert_eq!(tables.probe(&position), Some(Value::Win(1)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod building;
mod check;
mod draw_rules;
mod error;
mod file;
mod index;
mod library;
mod on_demand;
mod solve;
mod tables;
mod value;

pub use building::Plan;
pub use check::Counts;
pub use error::TablesError;
pub use library::Library;
pub use tables::Tables;
pub use value::Value;
