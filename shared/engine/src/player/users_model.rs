//! Finds a run's model among those that a user's program has. A function's name alone never decides that.

use std::sync::Arc;

use super::{Fingerprint, Probes};
use crate::network::{Architecture, Genome};

/// A model in the user's own program. Each error is a text for that user, such as a traceback.
pub trait UsersModel: Send + Sync {
    /// The name that a run stores for the model.
    fn name(&self) -> &str;

    /// The one run that the model plays for, if it was given to a run.
    fn only_run(&self) -> Option<&str>;

    /// See [`crate::Model::judge`].
    fn judge_in_game(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), String>;

    /// Whether this model has the fingerprint. A model that fails where the fingerprint's did not gives its error.
    fn check(&self, probes: &Probes, known: &Fingerprint) -> Result<(), Option<String>>;
}

/// The model that a run's games need.
#[derive(Clone, Debug, Default)]
pub struct RunModel {
    /// The run's name.
    pub run: String,
    /// A run that was not started from Python has none, and takes any model of the right name.
    pub fingerprint: Option<Fingerprint>,
}

impl RunModel {
    /// The one of some `models` that has the run's name and fingerprint, or `None` if none is meant for the run. An error says
    /// what is wrong with those that are, in words about the program. The `probes` are kept for the next call.
    pub fn find<M: UsersModel + ?Sized>(
        &self,
        models: &[Arc<M>],
        architecture: &Architecture,
        probes: &mut Option<Probes>,
    ) -> Result<Option<Arc<M>>, String> {
        let name = architecture.model().unwrap_or_default();
        let mut fitting = models.to_vec();
        fitting.retain(|model| model.name() == name && model.only_run().is_none_or(|run| run == self.run));
        if fitting.is_empty() {
            return Ok(None);
        }
        let mut first_error = None;
        if let Some(known) = &self.fingerprint {
            probes.take_if(|probes| probes.architecture() != architecture);
            let probes = probes.get_or_insert_with(|| Probes::new(architecture));
            fitting.retain(|model| {
                model.check(probes, known).map_err(|error| first_error = first_error.take().or(error)).is_ok()
            });
        }
        match (&fitting[..], first_error) {
            ([model], _) => Ok(Some(Arc::clone(model))),
            ([], None) => Err(format!("its {name} gives other values than the run's")),
            ([], Some(error)) => Err(format!("its {name} fails where the run's does not:\n{error}")),
            _ => Err(format!("it has several models called {name} that could be the run's; give them different names")),
        }
    }
}
