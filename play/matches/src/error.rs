//! Why a match cannot be played.

use blondie_endgame::TablesError;
use blondie_engines::ProgramError;
use blondie_input::save::Unwritable;
use blondie_input::text::Unreadable;
use blondie_methods::ConfigError;
use blondie_players::LineupError;
use blondie_runs::{Advice, Blame, Explain, NetworkError, Refusal};
use blondie_store::StoreError;

/// Why a match cannot be played.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each cause says what the variant is")]
pub enum MatchError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Network(#[from] NetworkError),
    #[error(transparent)]
    Lineup(#[from] LineupError),
    #[error(transparent)]
    Program(#[from] ProgramError),
    #[error(transparent)]
    Tables(#[from] TablesError),
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
    #[error(transparent)]
    System(#[from] std::io::Error),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Openings(Unreadable, Vec<Advice>),
    /// The games began, and have no result, as the text says.
    #[error("{0}")]
    Failed(String),
}

impl Explain for MatchError {
    fn explain(&self) -> (Blame, &[Advice]) {
        match self {
            Self::Store(cause) => cause.explain(),
            Self::Config(cause) => cause.explain(),
            Self::Network(cause) => cause.explain(),
            Self::Lineup(cause) => cause.explain(),
            Self::Tables(cause) => cause.explain(),
            Self::Unwritable(cause) => cause.explain(),
            Self::System(cause) => cause.explain(),
            Self::Refused(cause) => cause.explain(),
            Self::Program(_) => (Blame::Resource, &[]),
            Self::Openings(_, advice) => (Blame::Resource, advice),
            Self::Failed(_) => (Blame::Work, &[]),
        }
    }
}
