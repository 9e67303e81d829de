//! Chellapilla and Fogel's method: each parent has a mutated child, all play a few games, and the better half lives.

mod member;
mod settings;

use std::collections::HashMap;

use blondie_draughts::GameRecord;
use blondie_engine::{Contestant, Pairing, Random};

use crate::checkpoint::Reader;
use crate::method::{Method, Selection, Tally};
use crate::{CheckpointError, Curve, IndividualId, PlannedGame, Round, Standing};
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
    pub fn new(settings: &Settings, seed: u64) -> Self {
        let born_so_far = settings.keys.population.parents as u64;
        let parents = (1..=born_so_far).map(|id| Member::founder(settings, seed, IndividualId(id))).collect();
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

    /// A game between members, or against the curve's opponent where there is none.
    fn game(&self, sides: [Option<&Member>; 2], seed: u64) -> PlannedGame {
        let Settings { keys, architecture, search, opponent } = &self.settings;
        let [first, second] = sides.map(|side| match side {
            Some(member) => Contestant::network(member.individual.genome.clone(), *search),
            None => opponent.clone(),
        });
        PlannedGame {
            pairing: Pairing::new(architecture.variant(), keys.game.move_limit, first, second, seed),
            individuals: sides.map(|side| side.map(|member| member.individual.id)),
        }
    }

    /// The parents that began this generation play the fixed opponent, colours alternating.
    fn curve(&self, generation: u32) -> Option<Curve> {
        let keys = &self.settings.keys;
        if keys.curve.games == 0 || !(generation == 1 || generation.is_multiple_of(keys.curve.every)) {
            return None;
        }
        let mut seeds = Random::new(self.seed, generation.into(), "curve", 0);
        let players = self.parents.iter().flat_map(|parent| std::iter::repeat_n(Some(parent), keys.curve.games));
        let games = players.enumerate().map(|(index, parent)| {
            self.game(if index % 2 == 0 { [parent, None] } else { [None, parent] }, seeds.bits())
        });
        let round = Round { generation, first_game: 0, games: games.collect() };
        Some(Curve { opponent: self.settings.opponent.player().kind(), round, payoffs: keys.fitness.payoffs })
    }
}

impl Method for Blondie {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        let keys = &self.settings.keys;
        let breeders = self.parents.iter().flat_map(|parent| std::iter::repeat_n(parent, keys.population.children));
        self.children = breeders
            .zip(self.born_so_far + 1..)
            .map(|(parent, id)| parent.child(&self.settings, self.seed, generation, IndividualId(id)))
            .collect();

        let everyone: Vec<&Member> = self.parents.iter().chain(&self.children).collect();
        let mut random = Random::new(self.seed, generation.into(), "opponents", 0);
        let mut games = Vec::with_capacity(everyone.len() * keys.fitness.games);
        for (index, &member) in everyone.iter().enumerate() {
            for _ in 0..keys.fitness.games {
                let other = (index + 1 + random.below(everyone.len() - 1)) % everyone.len();
                games.push(self.game([Some(member), Some(everyone[other])], 0));
            }
        }
        games
    }

    fn learn(&mut self, generation: u32, games: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        let curves = self.curve(generation).into_iter().collect();
        let keys = &self.settings.keys;
        let mut tallies: HashMap<Option<IndividualId>, Tally> = HashMap::new();
        for (game, record) in games.iter().zip(records) {
            tallies.entry(game.individuals[0]).or_default().add(record.outcome);
            if keys.fitness.pay_both {
                tallies.entry(game.individuals[1]).or_default().add(record.outcome.reversed());
            }
        }
        self.born_so_far += self.children.len() as u64;
        let fitness = |member: &Member| keys.fitness.payoffs.total(tallies[&Some(member.individual.id)]);
        let mut ranked: Vec<(f64, Member)> =
            self.parents.drain(..).chain(self.children.drain(..)).map(|member| (fitness(&member), member)).collect();
        // Equal totals are common. Lots decide them, so that neither parents nor children are favoured.
        Random::new(self.seed, generation.into(), "lots", 0).shuffle(&mut ranked);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

        let standing = |(place, (fitness, member)): (usize, &(f64, Member))| Standing {
            individual: member.individual.clone(),
            fitness: *fitness,
            survived: place < keys.population.parents,
        };
        let standings: Vec<_> = ranked.iter().enumerate().map(standing).collect();
        self.parents = ranked.into_iter().take(keys.population.parents).map(|(_, member)| member).collect();
        Some(Selection { champion: standings[0].individual.clone(), standings, curves })
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.born_so_far.to_le_bytes());
        bytes.extend((self.parents.len() as u32).to_le_bytes());
        self.parents.iter().for_each(|parent| parent.save(bytes));
    }
}
