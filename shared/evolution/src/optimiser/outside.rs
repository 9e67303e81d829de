//! An optimiser that is another program. Each generation waits until that program has given its candidates.

use std::sync::Arc;

use blondie_engine::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Optimiser, OptimiserKeys, SizeKey};
use crate::checkpoint;
use crate::checkpoint::{CheckpointError, Notes, Reader};
use crate::error::{ConfigError, InputError};
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, IndividualId};
use crate::method::Selection;
use crate::settings::RunSettings;
use crate::surrogate::Screen;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    population: SizeKey,
}

impl Keys {
    fn start(&self, run: &Arc<RunSettings>, born_so_far: u64, champion: Option<Individual>) -> Box<Outside> {
        Box::new(Outside { size: self.population.size, run: Arc::clone(run), born_so_far, champion, given: Vec::new() })
    }
}

impl OptimiserKeys for Keys {
    fn defaults() -> &'static [&'static str] {
        &["population.size = 30"]
    }

    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        let size = self.population.size;
        run.check_weights("population.size", size)?;
        Ok(PopulationSize { candidates: size, survivors: size / 2, parents: 1 })
    }

    fn most_models(&self) -> usize {
        0
    }

    fn draws_mutants(&self) -> bool {
        false
    }

    fn found(&self, run: &Arc<RunSettings>, _: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        Ok(self.start(run, 0, None))
    }

    fn restore(
        &self,
        run: &Arc<RunSettings>,
        reader: &mut Reader<'_>,
        _: &mut dyn Notes,
    ) -> Result<Box<dyn Optimiser>, CheckpointError> {
        let born_so_far = reader.u64()?;
        let champion = (born_so_far > 0).then(|| reader.individual(&run.architecture)).transpose()?;
        Ok(self.start(run, born_so_far, champion))
    }
}

/// A generation's input. It is stored, so it has a checkpoint's format byte and hash.
pub(crate) fn encode_candidates(genomes: &[Genome]) -> Vec<u8> {
    checkpoint::seal(|bytes| genomes.iter().for_each(|genome| checkpoint::write_field(bytes, genome.as_bytes())))
}

struct Outside {
    size: usize,
    run: Arc<RunSettings>,
    born_so_far: u64,
    /// The latest generation's best, which the parents' curve measures.
    champion: Option<Individual>,
    given: Vec<Genome>,
}

impl Optimiser for Outside {
    fn parents(&self) -> Vec<Individual> {
        self.champion.iter().cloned().collect()
    }

    fn waits_for_input(&self) -> bool {
        self.given.is_empty()
    }

    fn give(&mut self, input: &[u8]) -> Result<(), InputError> {
        let mut reader = Reader::open(input).map_err(|_| InputError::Unfit("the candidates are damaged".into()))?;
        let mut genomes = Vec::new();
        while !reader.is_empty() {
            let unfit =
                |_| InputError::Unfit(format!("candidate {} does not fit the keys `network.*`", genomes.len() + 1));
            genomes.push(reader.genome(&self.run.architecture).map_err(unfit)?);
        }
        if genomes.len() != self.size {
            return Err(InputError::Unfit(format!(
                "there are {} candidates, and `population.size` is {}",
                genomes.len(),
                self.size
            )));
        }
        self.given = genomes;
        Ok(())
    }

    fn ask(&mut self, generation: u32, _: &mut Screen) -> Vec<Candidate> {
        let candidate = |genome| {
            self.born_so_far += 1;
            let founder = Individual::founder(IndividualId(self.born_so_far), genome, 0.0);
            Candidate::new(&self.run, generation, &Individual { born: generation, ..founder })
        };
        self.given.drain(..).map(candidate).collect()
    }

    fn tell(&mut self, generation: u32, candidates: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        let mut ranked: Vec<(f64, Candidate)> = fitnesses.ranking.into_iter().zip(candidates).collect();
        let selection = Selection::rank(&mut ranked, 0, self.run.seed, generation, |candidate| &candidate.individual);
        self.champion.clone_from(&selection.champion);
        selection
    }

    fn save(&self, bytes: &mut Vec<u8>, _: &dyn Notes) {
        bytes.extend(self.born_so_far.to_le_bytes());
        self.champion.iter().for_each(|champion| checkpoint::write_individual(bytes, champion));
    }
}
