//! Endgame tables: the value of every position with few pieces, worked out backwards from the ends of games.
//!
//! ```
//! use blondie_draughts::{English, Position, VariantName};
//! use blondie_endgame::{Tables, Value};
//!
//! let tables = Tables::in_memory(VariantName::English, 2)?;
//! let position: Position<English> = "B:W14:B9".parse()?;
//! assert_eq!(tables.probe(&position), Some(Value::Win(1)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod building;
mod check;
mod error;
mod file;
mod index;
mod library;
mod rules;
mod solve;
mod solving;
mod tables;
mod value;

pub use building::Plan;
pub use check::Counts;
pub use error::TablesError;
pub use library::Library;
pub use tables::Tables;
pub use value::Value;
