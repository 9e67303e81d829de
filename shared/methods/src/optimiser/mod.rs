//! Optimisers: each is asked for a generation's candidates, and is told their fitness. None knows of games.
//!
//! Stored runs keep an individual as its parents and its number, so their arithmetic is part of the stored format.

pub(crate) mod cma;
pub(crate) mod genetic;
mod mean;
mod mutation;
pub(crate) mod outside;
pub(crate) mod plus;
pub(crate) mod strategy;

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use blondie_engine::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::checkpoint::{CheckpointError, Notes, Reader};
use crate::closing::ClosingRound;
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, IndividualId};
use crate::input::Input;
use crate::method::{Metrics, SavedSize, Selection};
use crate::settings::RunSettings;
use crate::surrogate::Screen;

/// An optimiser as a checkpoint has it.
type Restored = Result<Box<dyn Optimiser>, CheckpointError>;

/// The keys of an optimiser.
pub(crate) trait OptimiserKeys: Debug + Send + Sync + RefUnwindSafe {
    /// Checks the rules between keys, and gives the size of a generation.
    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError>;

    /// The most that [`Optimiser::save`] writes.
    fn saved_size(&self, run: &RunSettings) -> SavedSize;

    /// How many networks a run may start from.
    fn most_models(&self) -> usize {
        1
    }

    /// Whether the optimiser's candidates are random draws, of which it could make more than play.
    fn draws_mutants(&self) -> bool {
        true
    }

    /// The optimiser before its first generation. The `models` have the run's architecture.
    fn found(&self, run: &Arc<RunSettings>, models: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError>;

    /// The optimiser as [`Optimiser::save`] left it. In a fork, the keys are not those that it had then.
    fn restore(&self, run: &Arc<RunSettings>, reader: &mut Reader<'_>, notes: &mut dyn Notes) -> Restored;
}

/// A generation is one [`Self::ask`] and one [`Self::tell`].
pub(crate) trait Optimiser: Send {
    /// The individuals that the next generation begins with, best first.
    fn parents(&self) -> Vec<Individual>;

    /// The candidates of a generation: at least two. The mutants come last, as the `screen` picks them.
    fn ask(&mut self, generation: u32, screen: &mut Screen) -> Vec<Candidate>;

    /// Takes the candidates' fitness.
    fn tell(&mut self, generation: u32, candidates: Vec<Candidate>, fitnesses: Fitnesses) -> Selection;

    /// Appends its state between two generations, with the note of each individual that may play again.
    fn save(&self, bytes: &mut Vec<u8>, notes: &dyn Notes);

    /// The CPU time so far of any threads that it works on beside its caller's.
    fn helper_time(&self) -> Duration {
        Duration::ZERO
    }

    /// What is played if the run ends now. Most optimisers have no finalists.
    fn closing_round(&self) -> ClosingRound {
        ClosingRound::default()
    }

    /// Whether the optimiser has no candidates before [`Self::give`].
    fn waits_for_input(&self) -> bool {
        false
    }

    /// Takes the candidates that it waits for. They have the run's architecture.
    fn give(&mut self, _input: Input) {}
}

/// The least and the greatest of an optimiser's step sizes, where each weight has its own.
fn step_range(steps: impl IntoIterator<Item = f64>) -> Metrics {
    let widen = |[least, most]: [f64; 2], step| [least.min(step), most.max(step)];
    let [least, most] = steps.into_iter().fold([f64::INFINITY, 0.0], widen);
    vec![("step_size.min", least), ("step_size.max", most)]
}

const WITHOUT_RANDOM_FOUNDERS: &str = "start.from != '' and optimiser.kind != genetic";

/// The keys of a random founder.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct FounderKeys {
    /// The founders' weights are uniform within plus and minus this number.
    #[serde(rename = "weights.initial")]
    #[schemars(extend("ignored_when" = [WITHOUT_RANDOM_FOUNDERS], "only_for_founders_when" = [""]))]
    #[schemars(range(min = 0, max = Genome::MAX_WEIGHT))]
    weights: f32,
    /// The founders' value of a king, K.
    #[serde(rename = "king.initial")]
    #[schemars(extend("ignored_when" = [WITHOUT_RANDOM_FOUNDERS], "only_for_founders_when" = [""]))]
    #[schemars(range(min = 0, max = Genome::MAX_KING_VALUE))]
    king: f32,
    /// The step size σ of mutation. Where step sizes adapt, this is the first one.
    #[serde(rename = "mutation.step")]
    #[schemars(extend("ignored_when" = ["mutation.chance = 0"]))]
    #[schemars(extend("only_for_founders_when" = ["optimiser.kind = cma", "mutation.tau_scale >= 0"]))]
    #[schemars(range(min = 0, max = Genome::MAX_WEIGHT))]
    step: f32,
}

impl FounderKeys {
    /// Weights that are uniform within ±`weights.initial`.
    fn draw_weights(&self, run: &RunSettings, id: IndividualId) -> Vec<f32> {
        let mut random = run.random(1, "founder", id.0);
        (0..run.architecture.weight_count()).map(|_| (2.0 * random.uniform() - 1.0) as f32 * self.weights).collect()
    }

    /// A copy of `model`, or else a random network.
    fn founder(&self, run: &RunSettings, id: IndividualId, model: Option<&Genome>) -> Individual {
        let genome = model.cloned().unwrap_or_else(|| run.genome(self.king, &self.draw_weights(run, id)));
        Individual::founder(id, genome, self.step)
    }
}

/// The key of a population that is not counted in parents or pairs.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct SizeKey {
    /// The candidates of a generation, under `cma`, `genetic` and `outside`.
    #[serde(rename = "population.size")]
    #[schemars(range(min = 4, max = 10_000), extend("ignored_when" = ["fitness.opponents = given"]))]
    size: usize,
}
