//! The two kinds of run, an evolution and a match. Both plan rounds of games, so both are played, stored and resumed alike.

use blondie_draughts::GameRecord;

use crate::checkpoint::CheckpointError;
use crate::config::Config;
use crate::evolution::Evolution;
use crate::history::{Generation, History};
use crate::matches::Match;
use crate::registry::RunKind;
use crate::round::Round;

/// The state of a stored run.
pub enum Planner {
    /// A method that breeds or trains players.
    Evolution(Evolution),
    /// Games between given players.
    Match(Match),
}

impl Planner {
    /// Goes on from a [`Self::checkpoint`].
    pub fn restore(config: &Config, checkpoint: &[u8]) -> Result<Self, CheckpointError> {
        match config.kind() {
            RunKind::Evolution(_) => Evolution::restore(config, checkpoint).map(Self::Evolution),
            RunKind::Match(settings) => Match::restore(settings, checkpoint).map(Self::Match),
        }
    }

    /// The whole state, between two generations.
    pub fn checkpoint(&self) -> Vec<u8> {
        match self {
            Self::Evolution(evolution) => evolution.checkpoint(),
            Self::Match(contest) => contest.checkpoint(),
        }
    }

    /// How far the run has come.
    pub fn history(&self) -> &History {
        match self {
            Self::Evolution(evolution) => &evolution.history,
            Self::Match(contest) => &contest.history,
        }
    }

    /// The next round.
    pub fn plan(&mut self) -> Round {
        match self {
            Self::Evolution(evolution) => evolution.plan(),
            Self::Match(contest) => contest.plan(),
        }
    }

    /// The one round of a generation after the next, if no result that is still to come can change it.
    pub fn plan_ahead(&self, generation: u32) -> Option<Round> {
        match self {
            Self::Evolution(evolution) => evolution.plan_ahead(generation),
            Self::Match(contest) => contest.plan_ahead(generation),
        }
    }

    /// Takes a record for each game of the planned round. Gives the generation if that was its last round.
    pub fn learn(&mut self, round: &Round, records: &[GameRecord]) -> Option<Generation> {
        match self {
            Self::Evolution(evolution) => evolution.learn(round, records),
            Self::Match(contest) => Some(contest.learn(round, records)),
        }
    }

    /// The evolution, if the run is one.
    pub fn as_evolution(&self) -> Option<&Evolution> {
        if let Self::Evolution(evolution) = self { Some(evolution) } else { None }
    }

    /// [`Self::as_evolution`], to be changed.
    pub fn as_evolution_mut(&mut self) -> Option<&mut Evolution> {
        if let Self::Evolution(evolution) = self { Some(evolution) } else { None }
    }

    /// The match, if the run is one.
    pub fn as_match(&self) -> Option<&Match> {
        if let Self::Match(contest) = self { Some(contest) } else { None }
    }
}
