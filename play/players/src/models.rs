//! Gives the networks of a user's model their judge, in a program that has the model.

use std::sync::Arc;

use blondie_engine::{Architecture, Model, PlayerSource, RunModel};
use blondie_methods::Entrant;
use blondie_runs::{RunError, origin_of, outside, weights};
use blondie_store::{Database, Location, Run};

use crate::{LineupError, Participant};

/// The models that a user's program has.
pub trait Models: Send + Sync {
    /// See [`RunModel::find`].
    fn find(&self, wanted: &RunModel, architecture: &Architecture) -> Result<Option<Arc<dyn Model>>, String>;
}

impl dyn Models + '_ {
    /// The model of a run, if the run has one and the program has it too.
    pub async fn of_run(&self, database: &mut Database, run: &Run) -> Result<Option<Arc<dyn Model>>, LineupError> {
        let config = run.config().map_err(RunError::from)?;
        let Some(architecture) = config.architecture().filter(|_| config.has_model()) else { return Ok(None) };
        let wanted = outside::model_of(database, run).await?;
        self.find(&wanted, architecture)
            .map_err(|reason| LineupError::OtherModel(format!("the run {:?}", run.name()), reason))
    }

    /// The participant with its judge, if it names a network of one of these models. Any other stays as it is.
    pub async fn give_to(&self, participant: Participant, location: &Location) -> Result<Participant, LineupError> {
        let Participant::Named(name) = &participant else { return Ok(participant) };
        let is_stored = matches!(name.spec.source, PlayerSource::Run(_));
        if !is_stored && !matches!(name.spec.source, PlayerSource::File(_)) {
            return Ok(participant);
        }
        let (file, options) = weights::weights(&name.spec, blondie_draughts::Variant::english(), location).await?;
        let model = match origin_of(&file).filter(|_| is_stored) {
            _ if file.genome.architecture().model().is_none() => None,
            Some(origin) => {
                let mut database = Database::open(location).await.map_err(RunError::from)?;
                let run = database.run_called(&origin.run).await.map_err(RunError::from)?;
                self.of_run(&mut database, &run).await?
            }
            None => {
                let found = self.find(&RunModel::default(), file.genome.architecture());
                found.map_err(|reason| LineupError::OtherModel(name.spec.text.clone(), reason))?
            }
        };
        let Some(model) = model else { return Ok(participant) };
        let entrant =
            Entrant { label: name.spec.text.as_str().into(), contestant: name.judged_by_model(&file, options)? };
        Ok(Participant::OfModel(entrant, model))
    }
}
