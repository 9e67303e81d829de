//! What earlier releases had here, and has been moved or made general since.

use blondie_draughts::GameRecord;

use crate::{Evolution, Round, Standing};

pub use blondie_ratings::{
    Cost, Estimate, Finding, MAX_ELO, Mean, Pairs, Rating, Sprt, SprtVerdict, Trace, compare, elo,
};

/// The model that chose a generation's agents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The regression's cost of an error.
    pub c: f64,
    /// How fast its kernel falls off.
    pub gamma: f64,
    /// How far a mutant could be from its parent.
    pub max_jump: f64,
    /// The evaluations that it was fitted to.
    pub samples: u32,
    /// How many of them it rests on.
    pub support_vectors: u32,
    /// Spearman's correlation between its predictions and the fitness that the chosen agents then had. There is none
    /// if either was the same for all.
    pub rank_correlation: Option<f64>,
}

impl Fit {
    /// The surrogate's figures among a generation's metrics, if it has them.
    pub(crate) fn from_metrics(metrics: &[(&str, f64)]) -> Option<Self> {
        let figure = |wanted| {
            metrics.iter().find(|(name, _)| name.strip_prefix("surrogate.") == Some(wanted)).map(|(_, value)| *value)
        };
        Some(Self {
            c: figure("c")?,
            gamma: figure("gamma")?,
            max_jump: figure("max_jump")?,
            samples: figure("samples")? as u32,
            support_vectors: figure("support_vectors")? as u32,
            rank_correlation: figure("rank_correlation"),
        })
    }
}

#[doc(hidden)]
impl Evolution {
    pub fn championship(&self) -> Option<Round> {
        self.closing_round()
    }

    pub fn crown(&self, records: &[GameRecord]) -> Vec<Standing> {
        self.close(records)
    }
}
