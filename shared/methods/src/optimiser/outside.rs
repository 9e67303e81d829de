//! An optimiser that is another program. Each generation waits until that program has given its candidates.

use std::sync::Arc;

use blondie_engine::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Optimiser, OptimiserKeys, Restored, SizeKey};
use crate::checkpoint::{self, Notes, Reader};
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, IndividualId};
use crate::input::Input;
use crate::method::{SavedSize, Selection};
use crate::settings::RunSettings;
use crate::surrogate::Screen;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    population: SizeKey,
}

impl OptimiserKeys for Keys {
    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        let size = self.population.size;
        run.check_weights("population.size", size)?;
        Ok(PopulationSize { is_given: true, ..PopulationSize::new(size, size / 2, 1) })
    }

    fn saved_size(&self, run: &RunSettings) -> SavedSize {
        SavedSize::of("network.hidden", 1, &run.architecture, 2)
    }

    fn most_models(&self) -> usize {
        0
    }

    fn draws_mutants(&self) -> bool {
        false
    }

    fn found(&self, run: &Arc<RunSettings>, _: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        Ok(Box::new(Outside { run: Arc::clone(run), born_so_far: 0, champion: None, given: Input::default() }))
    }

    fn restore(&self, run: &Arc<RunSettings>, reader: &mut Reader<'_>, _: &mut dyn Notes) -> Restored {
        let born_so_far = reader.u64()?;
        let champion = (born_so_far > 0).then(|| reader.individual(&run.architecture)).transpose()?;
        Ok(Box::new(Outside { run: Arc::clone(run), born_so_far, champion, given: Input::default() }))
    }
}

struct Outside {
    run: Arc<RunSettings>,
    born_so_far: u64,
    /// The latest generation's champion, which the parents' curve measures.
    champion: Option<Individual>,
    given: Input,
}

impl Optimiser for Outside {
    fn parents(&self) -> Vec<Individual> {
        self.champion.iter().cloned().collect()
    }

    fn waits_for_input(&self) -> bool {
        self.given.candidates.is_empty()
    }

    fn give(&mut self, input: Input) {
        self.given = input;
    }

    fn ask(&mut self, generation: u32, _: &mut Screen) -> Vec<Candidate> {
        let mut parents = self.given.parents.iter();
        let candidate = |genome| {
            let numbers = parents.next().copied().unwrap_or_default();
            let [parent, second_parent] = numbers.map(|number| (number > 0).then_some(IndividualId(number)));
            self.born_so_far += 1;
            let founder = Individual::founder(IndividualId(self.born_so_far), genome, 0.0);
            Candidate::new(&self.run, generation, &Individual { born: generation, parent, second_parent, ..founder })
        };
        self.given.candidates.drain(..).map(candidate).collect()
    }

    fn tell(&mut self, generation: u32, candidates: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        // One that had no games has no fitness, and no rank.
        let (idle, mut ranked): (Vec<_>, Vec<_>) =
            fitnesses.ranking.into_iter().zip(candidates).partition(|(fitness, _)| fitness.is_nan());
        let selection = Selection::rank(&mut ranked, 0, self.run.seed, generation, |candidate| &candidate.individual);
        let given = self.given.champion.take().map(|genome| {
            self.born_so_far += 1;
            Individual { born: generation, ..Individual::founder(IndividualId(self.born_so_far), genome, 0.0) }
        });
        self.champion = given.clone().or(selection.champion.clone());
        let unranked = idle.into_iter().map(|(_, candidate)| candidate.individual).chain(given).collect();
        let given_metrics = std::mem::take(&mut self.given.metrics);
        Selection { unranked, champion: self.champion.clone(), given_metrics, ..selection }
    }

    fn save(&self, bytes: &mut Vec<u8>, _: &dyn Notes) {
        bytes.extend(self.born_so_far.to_le_bytes());
        self.champion.iter().for_each(|champion| checkpoint::write_individual(bytes, champion));
    }
}
