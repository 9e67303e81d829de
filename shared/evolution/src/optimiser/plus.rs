//! Plus selection: each parent has mutated children, and the best of parents and children live. With a surrogate, a model
//! of fitness picks who plays from many mutants.

use std::sync::Arc;

use blondie_engine::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::mutation::{Member, Mutation};
use super::surrogate::{self, Surrogate};
use super::{Optimiser, OptimiserKeys};
use crate::checkpoint::{CheckpointError, Notes, Reader};
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, IndividualId};
use crate::method::Selection;
use crate::presets;
use crate::settings::RunSettings;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(rename = "population.parents")]
    #[schemars(range(min = 1, max = 100_000))]
    parents: usize,
    #[serde(rename = "population.children")]
    #[schemars(range(min = 1, max = 1000))]
    children: usize,
    #[serde(flatten)]
    mutation: Mutation,
    #[serde(flatten)]
    surrogate: Option<surrogate::Keys>,
}

impl Keys {
    fn candidates(&self) -> usize {
        self.parents * (1 + self.children)
    }

    fn start(
        &self,
        run: &Arc<RunSettings>,
        born_so_far: u64,
        parents: Vec<Member>,
        surrogate: Option<Surrogate>,
    ) -> Box<Plus> {
        Box::new(Plus { keys: self.clone(), run: Arc::clone(run), born_so_far, members: parents, surrogate })
    }
}

impl OptimiserKeys for Keys {
    fn defaults() -> &'static str {
        presets::BLONDIE_1999
    }

    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        self.mutation.check()?;
        run.check_weights("population.parents", self.candidates())?;
        self.surrogate.iter().try_for_each(|keys| keys.check(run, self.candidates()))?;
        Ok(PopulationSize { candidates: self.candidates(), survivors: self.parents, parents: self.parents })
    }

    fn found(&self, run: &Arc<RunSettings>, models: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        let count = self.parents as u64;
        let parents = (1..=count).map(|id| self.mutation.founder(run, IndividualId(id), models.first())).collect();
        Ok(self.start(run, count, parents, self.surrogate.as_ref().map(Surrogate::new)))
    }

    fn restore(
        &self,
        run: &Arc<RunSettings>,
        reader: &mut Reader<'_>,
        notes: &mut dyn Notes,
    ) -> Result<Box<dyn Optimiser>, CheckpointError> {
        let born_so_far = reader.u64()?;
        let mut parents = Vec::new();
        for _ in 0..reader.u32()? {
            let parent = self.mutation.restore(run, reader)?;
            notes.restore_note(parent.individual.id, reader)?;
            parents.push(parent);
        }
        // A fork may ask for fewer parents. One that asks for more grows to that number by keeping everyone.
        parents.truncate(self.parents);
        let restore = |keys| Surrogate::restore(keys, run.architecture.weight_count(), reader);
        Ok(self.start(run, born_so_far, parents, self.surrogate.as_ref().map(restore).transpose()?))
    }
}

struct Plus {
    keys: Keys,
    run: Arc<RunSettings>,
    born_so_far: u64,
    /// Between generations the parents, best first. During one, its candidates.
    members: Vec<Member>,
    surrogate: Option<Surrogate>,
}

impl Optimiser for Plus {
    fn parents(&self) -> Vec<Individual> {
        self.members.iter().map(|member| member.individual.clone()).collect()
    }

    /// The surrogate's picks, or else the parents and their children.
    fn ask(&mut self, generation: u32) -> Vec<Candidate> {
        let Self { keys, run, born_so_far, members, surrogate } = self;
        let mut next_id = || {
            *born_so_far += 1;
            IndividualId(*born_so_far)
        };
        let genomes: Vec<&Genome> = members.iter().map(|parent| &parent.individual.genome).collect();
        if let Some(picks) =
            surrogate.as_mut().and_then(|model| model.pick(&genomes, keys.candidates(), run.seed, generation))
        {
            let child = |pick: surrogate::Pick| {
                let parent = &members[pick.parent].individual;
                let genome = run.genome(parent.genome.king_value(), &pick.weights);
                keys.mutation.member(run, parent.child(next_id(), generation, genome), pick.step)
            };
            *members = picks.into_iter().map(child).collect();
        } else {
            for parent in (0..members.len()).flat_map(|parent| std::iter::repeat_n(parent, keys.children)) {
                members.push(keys.mutation.child(run, &members[parent], generation, next_id()));
            }
        }
        members.iter().map(|member| Candidate::new(run, generation, &member.individual)).collect()
    }

    fn tell(&mut self, generation: u32, _: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        let genomes = self.members.iter().map(|member| &member.individual.genome);
        let means: Vec<f64> = fitnesses.payoffs.iter().map(|total| total / fitnesses.games as f64).collect();
        let metrics = self.surrogate.as_mut().map(|model| model.observe(genomes, &means)).unwrap_or_default();
        let mut ranked: Vec<(f64, Member)> = fitnesses.ranking.into_iter().zip(self.members.drain(..)).collect();
        let selection =
            Selection::rank(&mut ranked, self.keys.parents, self.run.seed, generation, |member| &member.individual);
        self.members = ranked.into_iter().map(|(_, member)| member).collect();
        Selection { extra_work: if metrics.is_empty() { 0 } else { Surrogate::WORK }, metrics, ..selection }
    }

    fn save(&self, bytes: &mut Vec<u8>, notes: &dyn Notes) {
        bytes.extend(self.born_so_far.to_le_bytes());
        bytes.extend((self.members.len() as u32).to_le_bytes());
        for parent in &self.members {
            parent.save(bytes);
            notes.save_note(parent.individual.id, bytes);
        }
        self.surrogate.iter().for_each(|surrogate| surrogate.save(bytes));
    }
}
