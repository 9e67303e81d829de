//! Reads what people type and save: text in the forms that editors give it, and the values of settings and commands.
//! The crate also saves the files that they name.

mod keys;
mod mending;
pub mod save;
pub mod settings;
pub mod shell;
pub mod text;

pub use keys::{Key, keys_of};
