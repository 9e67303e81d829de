//! Chellapilla and Fogel's method: each parent has a mutated child, all play a few games, and the better half lives.

mod member;
mod settings;

use std::collections::HashMap;

use blondie_draughts::{GameRecord, Opening};
use blondie_engine::{Genome, Random};

use crate::checkpoint::Reader;
use crate::method::{Method, Selection, Tally};
use crate::{CheckpointError, IndividualId, PlannedGame};
use member::Member;
pub(crate) use settings::{Keys, Settings};

pub(crate) struct Blondie {
    settings: Settings,
    seed: u64,
    born_so_far: u64,
    /// Best first.
    parents: Vec<Member>,
    /// Empty between generations.
    children: Vec<Member>,
}

impl Blondie {
    pub fn new(settings: &Settings, seed: u64, model: Option<&Genome>) -> Self {
        let born_so_far = settings.keys.population.parents as u64;
        let parents = (1..=born_so_far).map(|id| Member::founder(settings, seed, IndividualId(id), model)).collect();
        Self { settings: settings.clone(), seed, born_so_far, parents, children: Vec::new() }
    }

    pub fn restore(settings: &Settings, seed: u64, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let born_so_far = reader.u64()?;
        let mut parents: Vec<_> =
            (0..reader.u32()?).map(|_| Member::restore(settings, reader)).collect::<Result<_, _>>()?;
        // A fork may ask for fewer parents. One that asks for more grows to that number by keeping everyone.
        parents.truncate(settings.keys.population.parents);
        Ok(Self { settings: settings.clone(), seed, born_so_far, parents, children: Vec::new() })
    }
}

impl Method for Blondie {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        let Settings { keys, arena } = &self.settings;
        let breeders = self.parents.iter().flat_map(|parent| std::iter::repeat_n(parent, keys.population.children));
        self.children = breeders
            .zip(self.born_so_far + 1..)
            .map(|(parent, id)| parent.child(&self.settings, self.seed, generation, IndividualId(id)))
            .collect();

        let members = self.parents.iter().chain(&self.children).map(|member| &member.individual);
        let everyone: Vec<_> = members.map(|member| (Some(member.id), arena.contestant(&member.genome))).collect();
        let side = |index: usize| (everyone[index].0, &everyone[index].1);
        let mut random = Random::new(self.seed, generation.into(), "opponents", 0);
        let mut games = Vec::with_capacity(everyone.len() * keys.fitness.games);
        for index in 0..everyone.len() {
            for _ in 0..keys.fitness.games {
                let other = (index + 1 + random.below(everyone.len() - 1)) % everyone.len();
                games.push(arena.game([side(index), side(other)], Opening::default(), 0));
            }
        }
        games
    }

    fn learn(&mut self, generation: u32, games: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        let parents = self.parents.iter().map(|parent| parent.individual.clone()).collect();
        let Settings { keys, arena } = &self.settings;
        let mut tallies: HashMap<Option<IndividualId>, Tally> = HashMap::new();
        for (game, record) in games.iter().zip(records) {
            tallies.entry(game.individuals[0]).or_default().add(record.outcome);
            if keys.fitness.pay_both {
                tallies.entry(game.individuals[1]).or_default().add(record.outcome.reversed());
            }
        }
        self.born_so_far += self.children.len() as u64;
        let fitness = |member: &Member| arena.payoffs.total(tallies[&Some(member.individual.id)]);
        let mut ranked: Vec<(f64, Member)> =
            self.parents.drain(..).chain(self.children.drain(..)).map(|member| (fitness(&member), member)).collect();
        let selection =
            Selection::rank(&mut ranked, keys.population.parents, self.seed, generation, |member| &member.individual);
        self.parents = ranked.into_iter().map(|(_, member)| member).collect();
        Some(Selection { parents, ..selection })
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.born_so_far.to_le_bytes());
        bytes.extend((self.parents.len() as u32).to_le_bytes());
        self.parents.iter().for_each(|parent| parent.save(bytes));
    }
}
