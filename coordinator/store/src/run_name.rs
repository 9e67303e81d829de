//! The name of a run.

use std::fmt;

/// What users call a run: any text on one line.
#[derive(Clone, PartialEq, Eq)]
pub struct RunName(pub(crate) String);

impl RunName {
    /// The longest name.
    pub const MAX_CHARACTERS: usize = 200;

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RunName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for RunName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0)
    }
}
