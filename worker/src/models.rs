//! A worker's thread that also plays for users' models.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use blondie_draughts::GameRecord;
use blondie_engine::{
    Abilities, Architecture, Engine, Fingerprint, Genome, Kernel, Model, ModelFailed, Pairing, Probes, RunModel,
    UsersModel,
};
use blondie_proto::wire::panic::Cause;
use blondie_training::{Malformed, Shard};
use bytes::Bytes;

use crate::{Play, Refusal};

/// So many games of a batch share the calls of a model.
const LANES: usize = 128;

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
        let reason = match wanted.find(&self.models, architecture, &mut self.probes) {
            Ok(found) => return found.ok_or(Refusal { cause: Cause::OtherRun, reason: String::new() }),
            Err(reason) => reason,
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
