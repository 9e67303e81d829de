//! vivalaakam's genetic algorithm: a Swiss tournament ranks networks that score moves, the best breed by crossover and
//! mutation, and those who last enter a hall of fame.
//!
//! Stored runs are rebuilt with this arithmetic, so it is part of the stored format.

mod settings;
mod swiss;

use blondie_draughts::{Color, GameRecord, Opening, Position, Variant, with_variant};
use blondie_engine::{Genome, Random};

use crate::checkpoint::{self, Reader};
use crate::method::{Method, Selection};
use crate::{CheckpointError, Individual, IndividualId, PlannedGame, Standing};
pub(crate) use settings::{Keys, Settings};
use swiss::Swiss;

#[derive(Clone)]
struct Member {
    individual: Individual,
    /// The tournaments that it has survived.
    survived: u32,
}

pub(crate) struct Genetic {
    settings: Settings,
    seed: u64,
    born_so_far: u64,
    /// The founders or the survivors, best first. During a generation their children follow.
    population: Vec<Member>,
    /// Longest-lived first, and of those the youngest.
    hall: Vec<Member>,
    swiss: Swiss,
    /// The open round's.
    pairs: Vec<[usize; 2]>,
}

impl Genetic {
    /// The `models` are the first founders, and the others are random.
    pub fn new(settings: &Settings, seed: u64, models: &[Genome]) -> Self {
        let Settings { keys, arena } = settings;
        let founder = |index: usize| {
            let id = IndividualId(index as u64 + 1);
            let genome = models.get(index).cloned().unwrap_or_else(|| keys.founders.draw(arena, seed, id));
            Member {
                individual: Individual { step_size: keys.mutation.step, ..Individual::founder(id, genome) },
                survived: 0,
            }
        };
        let (population, (hall, swiss, pairs)) = ((0..keys.population.size).map(founder).collect(), Default::default());
        Self {
            settings: settings.clone(),
            seed,
            born_so_far: keys.population.size as u64,
            population,
            hall,
            swiss,
            pairs,
        }
    }

    pub fn restore(settings: &Settings, seed: u64, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let (Settings { keys, arena }, born_so_far) = (settings, reader.u64()?);
        let mut members = |most: usize| {
            let member = |reader: &mut Reader<'_>| {
                let (individual, second) = (reader.individual(&arena.architecture)?, reader.u64()?);
                let second_parent = (second != 0).then_some(IndividualId(second));
                Ok(Member {
                    individual: Individual { second_parent, step_size: keys.mutation.step, ..individual },
                    survived: reader.u32()?,
                })
            };
            let mut members: Vec<Member> =
                (0..reader.u32()?).map(|_| member(reader)).collect::<Result<_, CheckpointError>>()?;
            // A fork may ask for fewer.
            members.truncate(most);
            Ok(members)
        };
        let (population, hall, (swiss, pairs)) =
            (members(keys.population.size)?, members(keys.population.hall)?, Default::default());
        Ok(Self { settings: settings.clone(), seed, born_so_far, population, hall, swiss, pairs })
    }

    /// Fills the population. Each survivor in turn is a child's first parent, and a random other one its second.
    fn breed(&mut self, generation: u32) {
        let (Settings { keys, arena }, survivors) = (&self.settings, self.population.len());
        let [crossing, mutating] =
            [keys.crossover.chance, keys.mutation.chance].map(|chance| (chance * 65536.0) as u64);
        for first in (0..survivors).cycle().take(keys.population.size - survivors) {
            self.born_so_far += 1;
            let mut random = Random::new(self.seed, generation.into(), "crossover", self.born_so_far);
            let second = (first + 1 + random.below(survivors - 1)) % survivors;
            let [first, second] = [first, second].map(|place| &self.population[place].individual);
            let inherit = |(own, other): (f32, f32)| {
                // 16 bits decide the parent, 16 whether it mutates, and the top 24 the step.
                let bits = random.bits();
                let step = keys.mutation.step * (((bits as i64 >> 40) as f32 + 0.5) / (1 << 23) as f32);
                let weight = [own, other][usize::from(bits & 0xffff < crossing)]
                    + [0.0, step][usize::from(bits >> 16 & 0xffff < mutating)];
                weight.clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT)
            };
            let weights: Vec<f32> = first.genome.weights().zip(second.genome.weights()).map(inherit).collect();
            let individual = Individual {
                id: IndividualId(self.born_so_far),
                born: generation,
                parent: Some(first.id),
                second_parent: Some(second.id),
                genome: arena.genome(first.genome.king_value(), &weights),
                step_size: keys.mutation.step,
            };
            self.population.push(Member { individual, survived: 0 });
        }
    }

    /// Each pair's two games, one with each colour.
    fn games(&self, members: &[Member], pairs: &[[usize; 2]]) -> Vec<PlannedGame> {
        let arena = &self.settings.arena;
        let game = |places: [usize; 2]| {
            let [first, second] = places.map(|place| &members[place].individual);
            let sides = [
                (Some(first.id), &arena.contestant(&first.genome)),
                (Some(second.id), &arena.contestant(&second.genome)),
            ];
            arena.game(sides, Opening::default(), 0)
        };
        pairs.iter().flat_map(|&[one, other]| [[one, other], [other, one]]).map(game).collect()
    }

    /// What a game adds to its first player's score, and takes from the other's.
    fn worth<V: Variant>(&self, record: &GameRecord) -> f64 {
        let (start, worth) = (Position::<V>::start(), &self.settings.keys.worth);
        let end =
            start.decode(&record.moves).into_iter().flatten().fold(start, |position, played| position.after(played));
        let (pieces, kings) = ((end.pieces(Color::White) | end.pieces(Color::Black)).size(), end.kings().size());
        let points = worth.base
            + worth.man * f64::from(pieces - kings)
            + worth.king * f64::from(kings)
            + worth.ply * f64::from(record.plies);
        f64::from(record.outcome.sign()) * points.max(1.0)
    }

    /// Adds the games of [`Self::games`] to some scores.
    fn score(&self, scores: &mut [f64], pairs: &[[usize; 2]], records: &[GameRecord]) {
        for (&[one, other], [out, back]) in pairs.iter().zip(records.as_chunks().0) {
            let lead = with_variant!(self.settings.arena.architecture.variant(), V => self.worth::<V>(out) - self.worth::<V>(back));
            scores[one] += lead;
            scores[other] -= lead;
        }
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
        self.hall.truncate(self.settings.keys.population.hall);
    }

    /// The hall, or the survivors while that has no two, and every pair of them.
    fn finalists(&self) -> (&[Member], Vec<[usize; 2]>) {
        let members = if self.hall.len() < 2 { &self.population } else { &self.hall };
        (members, (0..members.len()).flat_map(|one| (one + 1..members.len()).map(move |other| [one, other])).collect())
    }
}

impl Method for Genetic {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        if self.swiss.rounds == 0 {
            self.breed(generation);
            self.swiss = Swiss::new(self.population.len());
        }
        self.pairs = self.swiss.pair(&mut Random::new(self.seed, generation.into(), "swiss", self.swiss.rounds.into()));
        self.games(&self.population, &self.pairs)
    }

    fn learn(&mut self, generation: u32, _: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        let mut scores = std::mem::take(&mut self.swiss.scores);
        self.score(&mut scores, &self.pairs, records);
        if self.swiss.rounds < self.settings.keys.rounds() {
            self.swiss.scores = scores;
            return None;
        }
        self.swiss = Swiss::default();
        let began = self
            .population
            .iter()
            .filter(|member| member.individual.parent.is_none() || member.individual.born < generation);
        let parents = began.map(|member| member.individual.clone()).collect();
        let mut ranked: Vec<(f64, Member)> = scores.into_iter().zip(self.population.drain(..)).collect();
        let selection = Selection::rank(&mut ranked, self.settings.keys.survivors(), self.seed, generation, |member| {
            &member.individual
        });
        self.population = ranked.into_iter().map(|(_, member)| member).collect();
        self.admit_survivors();
        Some(Selection { parents, ..selection })
    }

    fn championship(&self) -> Vec<PlannedGame> {
        let (members, pairs) = self.finalists();
        self.games(members, &pairs)
    }

    fn crown(&self, records: &[GameRecord]) -> Vec<Standing> {
        let (members, pairs) = self.finalists();
        let mut scores = vec![0.0; members.len()];
        self.score(&mut scores, &pairs, records);
        let standing = |(member, fitness): (&Member, f64)| Standing {
            individual: member.individual.clone(),
            fitness,
            survived: true,
        };
        let mut standings: Vec<Standing> = members.iter().zip(scores).map(standing).collect();
        standings.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        standings
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.born_so_far.to_le_bytes());
        for members in [&self.population, &self.hall] {
            bytes.extend((members.len() as u32).to_le_bytes());
            for Member { individual, survived } in members {
                checkpoint::write_individual(bytes, individual);
                bytes.extend(individual.second_parent.map_or(0, |parent| parent.0).to_le_bytes());
                bytes.extend(survived.to_le_bytes());
            }
        }
    }
}
