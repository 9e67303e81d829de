//! A worker's thread that also plays for users' models.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use blondie_draughts::GameRecord;
use blondie_engine::{
    Abilities, Architecture, Engine, Fingerprint, Genome, Kernel, Model, ModelFailed, Pairing, Probes, RunModel,
};
use blondie_proto::wire::panic::Cause;
use blondie_training::{Malformed, Shard};
use bytes::Bytes;

use crate::{Play, Refusal};

/// So many games of a batch share the calls of a model.
const LANES: usize = 128;

/// A model in the user's own program. Each error is a text for that user, such as a traceback.
pub trait UsersModel: Send + Sync {
    /// The name that a run stores for the model.
    fn name(&self) -> &str;

    /// The one run that the model plays for, if it was given to a run and not to a worker.
    fn only_run(&self) -> Option<&str>;

    /// See [`Model::judge`].
    fn judge_in_game(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), String>;

    /// Whether this model has the fingerprint. A model that fails where the fingerprint's did not gives its error.
    fn check(&self, probes: &Probes, known: &Fingerprint) -> Result<(), Option<String>>;
}

/// A model for the length of one batch, with the error that ended the batch.
struct InBatch<'a> {
    model: &'a dyn UsersModel,
    abandoned: &'a AtomicBool,
    error: OnceLock<String>,
}

impl Model for InBatch<'_> {
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed> {
        // A search looks at `abandoned` only now and then, and a slow model would go on for long.
        if self.abandoned.load(Ordering::Relaxed) {
            return Err(ModelFailed);
        }
        self.model.judge_in_game(genome, boards, values).map_err(|error| {
            self.error.get_or_init(|| error);
            ModelFailed
        })
    }
}

/// An [`Engine`], and some models.
pub struct WithModels {
    /// An engine for each lane so far, and never none.
    engines: Vec<Engine>,
    models: Vec<Arc<dyn UsersModel>>,
    /// The probes for the latest batch's model.
    probes: Option<Probes>,
    /// The run and the fingerprint that the engines' cached values are for.
    cached_for: (String, Option<Vec<u8>>),
    /// The runs that this thread has warned of, since their model is not here.
    warned_of: HashSet<String>,
}

impl WithModels {
    /// Several of the `models` may have one name.
    pub fn new(kernel: Kernel, models: Vec<Arc<dyn UsersModel>>) -> Self {
        let engines = vec![Engine::new(kernel)];
        Self { engines, models, probes: None, cached_for: Default::default(), warned_of: HashSet::new() }
    }

    /// The one model that has a run's name and fingerprint.
    fn find(&mut self, wanted: &RunModel, architecture: &Architecture) -> Result<Arc<dyn UsersModel>, Refusal> {
        let name = architecture.model().unwrap_or_default();
        let mut fitting = self.models.clone();
        fitting.retain(|model| model.name() == name && model.only_run().is_none_or(|run| run == wanted.run));
        if fitting.is_empty() {
            return Err(Refusal { cause: Cause::OtherRun, reason: String::new() });
        }
        let mut first_error = None;
        if let Some(known) = &wanted.fingerprint {
            self.probes.take_if(|probes| probes.architecture() != architecture);
            let probes = self.probes.get_or_insert_with(|| Probes::new(architecture));
            fitting.retain(|model| {
                model.check(probes, known).map_err(|error| first_error = first_error.take().or(error)).is_ok()
            });
        }
        let reason = match (&fitting[..], first_error) {
            ([model], _) => return Ok(Arc::clone(model)),
            ([], None) => format!("its {name} gives other values than the run's"),
            ([], Some(error)) => format!("its {name} fails where the run's does not:\n{error}"),
            _ => format!("it has several models called {name} that could be the run's; give them different names"),
        };
        if self.warned_of.insert(wanted.run.clone()) {
            tracing::warn!(run = wanted.run, "this worker cannot play the run's games: {reason}");
        }
        Err(Refusal { cause: Cause::OtherModel, reason })
    }
}

impl Play for WithModels {
    fn kernel_name(&self) -> &'static str {
        self.engines[0].kernel_name()
    }

    fn abilities(&self) -> Abilities {
        let mut abilities = Abilities::all();
        self.models.iter().for_each(|model| abilities.add_model(model.name()));
        abilities
    }

    fn play_batch(&mut self, pairings: &[Pairing], abandoned: &AtomicBool) -> Option<Vec<GameRecord>> {
        self.engines[0].play_batch(pairings, abandoned)
    }

    fn play_for_model(
        &mut self,
        wanted: &RunModel,
        pairings: &[Pairing],
        abandoned: &AtomicBool,
    ) -> Result<Option<Vec<GameRecord>>, Refusal> {
        let genomes = pairings.iter().flat_map(|pairing| pairing.first.genomes().chain(pairing.second.genomes()));
        let Some(architecture) = genomes.map(Genome::architecture).find(|own| own.model().is_some()) else {
            return Ok(self.play_batch(pairings, abandoned));
        };
        let model = self.find(wanted, architecture)?;
        let model = InBatch { model: &*model, abandoned, error: OnceLock::new() };
        let kernel = self.engines[0].kernel();
        // An engine knows its cached values by the genome, and two models of one name have equal genomes for equal weights.
        let playing_for = (wanted.run.clone(), wanted.fingerprint.as_ref().map(Fingerprint::to_bytes));
        if self.cached_for != playing_for {
            self.cached_for = playing_for;
            self.engines.clear();
        }
        self.engines.resize_with(pairings.len().clamp(self.engines.len(), LANES), || Engine::new(kernel));
        let played = Engine::play_together(&mut self.engines, pairings, &model, abandoned);
        let failed = |reason| Err(Refusal { cause: Cause::ModelFailed, reason });
        model.error.into_inner().map_or(Ok(played.ok().flatten()), failed)
    }

    fn train(&mut self, shard: &Shard, abandoned: &AtomicBool) -> Result<Option<Bytes>, Malformed> {
        self.engines[0].train(shard, abandoned)
    }
}
