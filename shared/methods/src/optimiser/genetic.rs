//! vivalaakam's genetic algorithm: the best breed by crossover and mutation, and those who last enter a hall of fame.

use std::sync::Arc;

use blondie_engine::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{FounderKeys, Optimiser, OptimiserKeys, Restored, SizeKey};
use crate::checkpoint::{self, CheckpointError, Notes, Reader};
use crate::closing::ClosingRound;
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, IndividualId};
use crate::method::{SavedSize, Selection};
use crate::settings::RunSettings;
use crate::surrogate::Screen;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    population: SizeKey,
    /// The share of the genetic algorithm's population that survives.
    #[serde(rename = "population.survivors")]
    #[schemars(range(min = 0, max = 1))]
    surviving: f64,
    /// How many of the longest-lived individuals the genetic algorithm keeps for its championship.
    #[serde(rename = "population.hall")]
    #[schemars(range(min = 2, max = 1000))]
    hall: usize,
    /// How many others each finalist meets, with both colours. With 0, each meets all.
    #[serde(rename = "championship.opponents")]
    #[schemars(range(max = 100), extend("before" = 0))]
    opponents: usize,
    #[serde(flatten)]
    founders: FounderKeys,
    /// The chance that a child's weight comes from its second parent.
    #[serde(rename = "crossover.chance")]
    #[schemars(range(min = 0, max = 1))]
    crossing: f64,
    /// The chance that the genetic algorithm then moves a weight by a uniform step.
    #[serde(rename = "mutation.chance")]
    #[schemars(range(min = 0, max = 1))]
    mutating: f64,
}

impl Keys {
    /// At least two, since a child has two parents.
    fn survivors(&self) -> usize {
        ((self.population.size as f64 * self.surviving).round() as usize).max(2)
    }
}

impl OptimiserKeys for Keys {
    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        let size = self.population.size;
        run.check_weights("population.size", size)?;
        run.check_weights("population.hall", self.hall)?;
        Ok(PopulationSize::new(size, self.survivors(), size))
    }

    fn saved_size(&self, run: &RunSettings) -> SavedSize {
        // The founders are all saved, and later only the survivors and the hall.
        let size = self.population.size;
        let key = if self.hall > size { "population.hall" } else { "population.size" };
        SavedSize::of(key, size.max(self.survivors() + self.hall), &run.architecture, 2)
    }

    fn most_models(&self) -> usize {
        self.population.size
    }

    /// The `models` are the first founders, and the others are random.
    fn found(&self, run: &Arc<RunSettings>, models: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        let founder = |place: usize| Member {
            individual: self.founders.founder(run, IndividualId(place as u64 + 1), models.get(place)),
            survived: 0,
        };
        let population = (0..self.population.size).map(founder).collect();
        let born_so_far = self.population.size as u64;
        Ok(Box::new(Genetic { keys: self.clone(), run: Arc::clone(run), born_so_far, population, hall: Vec::new() }))
    }

    fn restore(&self, run: &Arc<RunSettings>, reader: &mut Reader<'_>, notes: &mut dyn Notes) -> Restored {
        let born_so_far = reader.u64()?;
        let mut members = |most: usize| {
            let mut members = Vec::new();
            for _ in 0..reader.u32()? {
                let individual = reader.individual(&run.architecture)?;
                let second_parent = Some(IndividualId(reader.u64()?)).filter(|id| id.0 != 0);
                let individual = Individual { second_parent, step_size: self.founders.step, ..individual };
                members.push(Member { individual, survived: reader.u32()? });
            }
            // A fork may ask for fewer.
            members.truncate(most);
            Ok::<_, CheckpointError>(members)
        };
        let population = members(usize::MAX)?;
        let hall = members(self.hall)?;
        population.iter().try_for_each(|member| notes.restore_note(member.individual.id, reader))?;
        let population = population.into_iter().take(self.population.size).collect();
        Ok(Box::new(Genetic { keys: self.clone(), run: Arc::clone(run), born_so_far, population, hall }))
    }
}

#[derive(Clone)]
struct Member {
    individual: Individual,
    /// The generations that it has survived.
    survived: u32,
}

fn individuals(members: &[Member]) -> Vec<Individual> {
    members.iter().map(|member| member.individual.clone()).collect()
}

struct Genetic {
    keys: Keys,
    run: Arc<RunSettings>,
    born_so_far: u64,
    /// The founders or the survivors, best first. During a generation their children follow.
    population: Vec<Member>,
    /// Longest-lived first, and of those the youngest.
    hall: Vec<Member>,
}

impl Genetic {
    /// A generation's child by the number of its draw. Each survivor in turn is a first parent, and a random other one the
    /// second.
    fn child(&self, generation: u32, number: usize) -> Individual {
        let keys = &self.keys;
        let survivors = self.population.len();
        let [crossing, mutating] = [keys.crossing, keys.mutating].map(|chance| (chance * 65536.0) as u64);
        let id = IndividualId(self.born_so_far + 1 + number as u64);
        let mut random = self.run.random(generation, "crossover", id.0);
        let first = number % survivors;
        let second = (first + 1 + random.below(survivors - 1)) % survivors;
        let [first, second] = [first, second].map(|place| &self.population[place].individual);
        let inherit = |(own, other): (f32, f32)| {
            // 16 bits decide the parent, 16 whether it mutates, and the top 24 the step.
            let bits = random.bits();
            let step = keys.founders.step * (((bits as i64 >> 40) as f32 + 0.5) / (1 << 23) as f32);
            let weight = [own, other][usize::from(bits & 0xffff < crossing)]
                + [0.0, step][usize::from(bits >> 16 & 0xffff < mutating)];
            weight.clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT)
        };
        let weights: Vec<f32> = first.genome.weights().zip(second.genome.weights()).map(inherit).collect();
        let genome = self.run.genome(first.genome.king_value(), &weights);
        Individual { second_parent: Some(second.id), ..first.child(id, generation, genome) }
    }

    fn admit_survivors(&mut self) {
        for member in &mut self.population {
            member.survived += 1;
            if member.survived > 1 {
                self.hall.retain(|known| known.individual.id != member.individual.id);
                self.hall.push(member.clone());
            }
        }
        self.hall.sort_by_key(|member| std::cmp::Reverse((member.survived, member.individual.id)));
        self.hall.truncate(self.keys.hall);
    }
}

impl Optimiser for Genetic {
    fn parents(&self) -> Vec<Individual> {
        individuals(&self.population)
    }

    fn ask(&mut self, generation: u32, screen: &mut Screen) -> Vec<Candidate> {
        let places = self.keys.population.size - self.population.len();
        let draw = |number| self.child(generation, number);
        for child in screen.pick(generation, places, draw, |child| [child.genome.weights().collect()]) {
            self.born_so_far += 1;
            let individual = Individual { id: IndividualId(self.born_so_far), ..child };
            self.population.push(Member { individual, survived: 0 });
        }
        self.population.iter().map(|member| Candidate::new(&self.run, generation, &member.individual)).collect()
    }

    fn tell(&mut self, generation: u32, _: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        let mut ranked: Vec<(f64, Member)> = fitnesses.ranking.into_iter().zip(self.population.drain(..)).collect();
        let selection =
            Selection::rank(&mut ranked, self.keys.survivors(), self.run.seed, generation, |member| &member.individual);
        self.population = ranked.into_iter().map(|(_, member)| member).collect();
        self.admit_survivors();
        selection
    }

    fn save(&self, bytes: &mut Vec<u8>, notes: &dyn Notes) {
        bytes.extend(self.born_so_far.to_le_bytes());
        for members in [&self.population, &self.hall] {
            bytes.extend((members.len() as u32).to_le_bytes());
            for Member { individual, survived } in members {
                checkpoint::write_individual(bytes, individual);
                bytes.extend(individual.second_parent.map_or(0, |parent| parent.0).to_le_bytes());
                bytes.extend(survived.to_le_bytes());
            }
        }
        self.population.iter().for_each(|member| notes.save_note(member.individual.id, bytes));
    }

    /// The hall, or the survivors while that has no two.
    fn closing_round(&self) -> ClosingRound {
        let finalists = individuals(if self.hall.len() < 2 { &self.population } else { &self.hall });
        ClosingRound { finalists, opponents: self.keys.opponents }
    }
}
