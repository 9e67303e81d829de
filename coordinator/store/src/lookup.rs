//! Reads a run's name, and finds the run that a user means by it.

use std::str::FromStr;

use crate::{Database, Run, RunName, StoreError};

impl FromStr for RunName {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        let name = text.trim();
        let fits = (1..=Self::MAX_CHARACTERS).contains(&name.chars().count()) && !name.contains(char::is_control);
        if fits { Ok(Self(name.into())) } else { Err(StoreError::Name) }
    }
}

impl RunName {
    /// The name inside double quotes, in which a quote is doubled.
    pub fn unquoted(text: &str) -> Option<String> {
        let inside = text.trim().strip_prefix('"')?.strip_suffix('"')?;
        (!inside.replace("\"\"", "").contains('"')).then(|| inside.replace("\"\"", "\""))
    }

    /// The NAME of `run:NAME` or `run:"NAME"`, which is how a run is written as a player.
    fn after_prefix(&self) -> Option<Self> {
        let (_, name) = self.0.split_once(':').filter(|(kind, _)| kind.trim().eq_ignore_ascii_case("run"))?;
        Self::unquoted(name).as_deref().unwrap_or(name).parse().ok()
    }
}

impl Database {
    /// The run of this name. If there is none, `run:NAME` stands for the run NAME.
    pub async fn run(&mut self, name: &RunName) -> Result<Run, StoreError> {
        match (self.run_called(name).await, name.after_prefix()) {
            (Err(StoreError::NoSuchRun(_)), Some(name)) => self.run_called(&name).await,
            (found, _) => found,
        }
    }
}
