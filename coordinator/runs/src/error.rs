//! Why something cannot be done with a run.

use blondie_engine::PlayerError;
use blondie_input::text::Unreadable;
use blondie_methods::{ConfigError, InputError};
use blondie_store::{Run, RunName, RunState, StoreError};

use crate::{Advice, Blame, Explain, NetworkError, Refusal};

/// Why something cannot be done with a run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what the variant is")]
pub enum RunError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Network(NetworkError),
    #[error(transparent)]
    File(#[from] Unreadable),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A network's name is not one line.
    #[error(transparent)]
    Text(#[from] PlayerError),
    /// A named network has wrong options.
    #[error("{0}: {1}")]
    Player(String, PlayerError),
    #[error("cannot start from that player: {0}")]
    Start(Box<RunError>),
    #[error("the run {:?} is not running: its state is {}", .0, .1.name())]
    NotRunning(RunName, RunState),
    #[error("the run {0:?} is done")]
    Done(RunName),
    #[error("the run {0:?} was paused")]
    Paused(RunName),
    /// A run that was waited for has failed or was deleted, as the text says.
    #[error("{0}")]
    Ended(String),
}

impl From<NetworkError> for RunError {
    fn from(error: NetworkError) -> Self {
        if let NetworkError::Store(error) = error { Self::Store(error) } else { Self::Network(error) }
    }
}

impl RunError {
    /// Whether the database has failed in a way that may pass.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Start(cause) => cause.is_passing(),
            _ => matches!(self, Self::Store(cause) if cause.is_passing()),
        }
    }
}

impl Explain for RunError {
    fn explain(&self) -> (Blame, &[Advice]) {
        match self {
            Self::Store(cause) => cause.explain(),
            Self::Network(cause) => cause.explain(),
            Self::File(cause) => cause.explain(),
            Self::Refused(cause) => cause.explain(),
            Self::Start(cause) => cause.explain(),
            Self::Config(_) | Self::Input(_) | Self::Text(_) | Self::Player(..) => (Blame::Request, &[]),
            Self::NotRunning(..) => (Blame::State, &[]),
            Self::Done(_) => (Blame::State, &[Advice::Extend]),
            Self::Paused(_) => (Blame::Work, &[Advice::Resume]),
            Self::Ended(_) => (Blame::Work, &[]),
        }
    }
}

/// For a run that is waited for: it is an error if the run has failed or is paused.
pub fn check_state(run: &Run) -> Result<(), RunError> {
    let reason = run.reason().unwrap_or_default();
    match run.state() {
        RunState::Running | RunState::Done => Ok(()),
        RunState::Paused => Err(RunError::Paused(run.name().clone())),
        RunState::Failed => Err(RunError::Ended(format!("the run {:?} has failed: {reason}", run.name()))),
    }
}

/// Returns a [`Refusal`] with a formatted reason.
macro_rules! refuse {
    ($($reason:tt)*) => {
        return Err($crate::Refusal::new(format!($($reason)*)).into())
    };
}
pub(crate) use refuse;
