//! Why games cannot be played on this machine.

use blondie_engines::ProgramError;
use blondie_runs::RunError;
use blondie_store::StoreError;

/// Why games cannot be played on this machine.
#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    /// The settings, a run or a player are unusable, or the observer has failed.
    #[error(transparent)]
    Run(#[from] RunError),
    /// An external program cannot play.
    #[error(transparent)]
    Program(#[from] ProgramError),
}

impl From<StoreError> for MatchError {
    fn from(error: StoreError) -> Self {
        Self::Run(error.into())
    }
}
