//! What the optimisers share that keep one network, the mean, and draw each generation's candidates around it.

use blondie_engine::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::FounderKeys;
use crate::error::ConfigError;
use crate::individual::{Individual, IndividualId, Standing};
use crate::method::Selection;
use crate::settings::RunSettings;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct MeanKeys {
    #[serde(flatten)]
    pub founders: FounderKeys,
    /// The founder's weight of the piece difference, under `strategy` and `cma`.
    #[serde(rename = "weights.piece_difference")]
    #[schemars(extend("only_for_founders_when" = [""]))]
    #[schemars(range(min = 0, max = Genome::MAX_WEIGHT), extend("ignored_when" = ["start.from != ''", "network.piece_difference = false"]))]
    piece_difference: f32,
    /// Ties the hidden nodes in pairs, so that a position is worth to one side what it costs the other. That halves the
    /// free weights. It needs even widths and no spatial layer.
    #[serde(rename = "network.mirrored")]
    #[schemars(extend("ignored_when" = ["network.kind = ntuple"]))]
    pub mirrored: bool,
}

impl MeanKeys {
    /// Not every network can be mirrored.
    pub const DEFAULTS: &str = "network.mirrored = false";

    pub fn check(&self, run: &RunSettings) -> Result<(), ConfigError> {
        if self.mirrored && !run.architecture.can_mirror() {
            let problem =
                "needs even widths in `network.hidden`, and no `network.subsquares`; change those, or turn it off";
            return Err(ConfigError::value("network.mirrored", problem));
        }
        Ok(())
    }

    fn random_network(&self, run: &RunSettings) -> Genome {
        let mut weights = self.founders.draw_weights(run, IndividualId(1));
        let piece_difference = self.piece_difference * run.architecture.variant().goal.sign() as f32;
        weights[run.architecture.perturbed_weights()..].fill(piece_difference);
        if self.mirrored {
            run.architecture.mirror(&mut weights);
        }
        run.genome(self.founders.king, &weights)
    }

    /// The first mean: the model, or else a random network.
    pub fn founder(&self, run: &RunSettings, models: &[Genome]) -> Result<Individual, ConfigError> {
        // Mirrored noise could never undo what is lopsided in a network that a run starts from.
        if self.mirrored && !models.iter().all(Genome::is_mirrored) {
            let problem = "is true, and the network to start from is not mirrored";
            return Err(ConfigError::value("network.mirrored", problem));
        }
        let genome = models.first().cloned().unwrap_or_else(|| self.random_network(run));
        Ok(Individual::founder(IndividualId(1), genome, self.founders.step))
    }
}

/// A candidate by its place or, one past the last, the next mean. A mean's number is the highest so far.
pub(super) fn child(mean: &Individual, generation: u32, place: usize, genome: Genome) -> Individual {
    mean.child(IndividualId(mean.id.0 + 1 + place as u64), generation, genome)
}

/// Ends a generation: `next` takes the place of the mean, and is the champion. The `standings` are best first.
pub(super) fn succeed(mean: &mut Individual, next: Individual, standings: Vec<Standing>) -> Selection {
    let founder = Some(std::mem::replace(mean, next.clone())).filter(|old| old.parent.is_none());
    let unranked = founder.into_iter().chain([next.clone()]).collect();
    Selection { standings, unranked, champion: Some(next), ..Selection::default() }
}
