//! Reads what people type and save: text in the forms that editors give it, and the values of settings.

mod keys;
pub mod text;

pub use keys::{Key, keys_of};
