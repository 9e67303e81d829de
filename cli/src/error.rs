//! The errors that only the command line has.

use blondie_matches::MatchError;
use blondie_players::LineupError;
use blondie_runs::RunError;
use blondie_store::StoreError;

/// The command was asked for something that makes no sense.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// A signal stopped the command before it was done. What to do next has been said.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted {
    pub signal: i32,
}

/// The error of a run, if that is what an error comes down to.
pub fn of_run(error: &anyhow::Error) -> Option<&RunError> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(MatchError::Run(cause)), _) | (_, Some(LineupError::Run(cause))) => Some(cause.root()),
        _ => error.downcast_ref().map(RunError::root),
    }
}

/// The database's error, if that is what an error comes down to.
pub fn of_store(error: &anyhow::Error) -> Option<&StoreError> {
    match of_run(error) {
        Some(RunError::Store(cause)) => Some(cause),
        _ => error.downcast_ref(),
    }
}
