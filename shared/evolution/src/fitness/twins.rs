//! The schemes that take candidates two by two, as an evolution strategy makes them, and give both twins like games from
//! random openings: against each other, against their neighbours in a circle, or against a past champion.

use std::collections::VecDeque;
use std::sync::Arc;

use blondie_draughts::{GameRecord, Opening};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Candidate, Fitness, FitnessKeys, Fitnesses, GamesKeys, Paid, PopulationSize, count};
use crate::checkpoint::{self, CheckpointError, Notes, Reader};
use crate::error::ConfigError;
use crate::individual::Individual;
use crate::openings::random_opening;
use crate::presets;
use crate::round::{PlannedGame, Tally};
use crate::settings::RunSettings;

/// The past champions are the latest few of those from every so many generations.
const PAST_CHAMPIONS: usize = 8;
const PAST_EVERY: u32 = 25;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// The registry defines this key.
    #[serde(rename = "fitness.opponents")]
    #[schemars(skip)]
    opponents: Opponents,
    #[serde(flatten)]
    games: GamesKeys,
    #[serde(rename = "openings.plies")]
    #[schemars(range(max = Opening::MAX_PLIES))]
    plies: usize,
    #[serde(rename = "openings.paired")]
    paired: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Opponents {
    Twin,
    RoundRobin,
    PastChampions,
}

impl FitnessKeys for Keys {
    fn defaults() -> &'static str {
        presets::STRONG
    }

    fn check(&self, size: PopulationSize) -> Result<(), ConfigError> {
        if size.candidates % 2 == 1 {
            let problem = format!("takes players two by two, and a generation has {}", size.candidates);
            return Err(ConfigError::value("fitness.opponents", problem));
        }
        self.games.check(size)
    }

    fn start(&self, run: &Arc<RunSettings>, _: PopulationSize) -> Box<dyn Fitness> {
        Box::new(Twins { keys: self.clone(), run: Arc::clone(run), past: VecDeque::new(), paid: Vec::new() })
    }
}

struct Twins {
    keys: Keys,
    run: Arc<RunSettings>,
    /// Latest first. They are kept whoever the opponents are, so that a fork can turn to them.
    past: VecDeque<Individual>,
    paid: Vec<Paid>,
}

impl Notes for Twins {}

impl Fitness for Twins {
    fn plan(&mut self, generation: u32, candidates: &[Candidate]) -> Vec<PlannedGame> {
        // A run that has no founders begins with its first candidate.
        if self.past.is_empty() {
            self.remember(0, &candidates[0].individual);
        }
        let Self { keys, run, past, paid } = self;
        let mut random = run.random(generation, "games", 0);
        let mut games = Vec::new();
        let size = candidates.len();
        paid.clear();
        // A fork that asks for more parents has an odd one over while it grows. That one is twinned with the first.
        for (pair, turn) in (0..size.div_ceil(2)).flat_map(|pair| (0..keys.games.each).map(move |turn| (pair, turn))) {
            let mut draw = || random_opening(run.architecture.variant(), keys.plies, &mut random);
            let first = draw();
            let openings = [first.clone(), if keys.paired { first } else { draw() }];
            let champion = Candidate::new(run, generation, &past[random.below(past.len())]);
            let champion_starts = random.below(2) == 0;
            for (place, opening) in (2 * pair..size).zip(openings) {
                let places = match keys.opponents {
                    Opponents::Twin => [Some(place), Some((place ^ 1) % size)],
                    Opponents::RoundRobin => [Some(place), Some((place + 1 + turn % (size - 1)) % size)],
                    Opponents::PastChampions if champion_starts => [None, Some(place)],
                    Opponents::PastChampions => [Some(place), None],
                };
                let sides = places.map(|place| place.map_or(&champion, |place| &candidates[place]).side());
                games.push(run.game(sides, opening, 0));
                paid.push(places);
            }
        }
        games
    }

    fn learn(&mut self, candidates: &[Candidate], records: &[GameRecord]) -> Option<Fitnesses> {
        let mut tallies = vec![Tally::default(); candidates.len()];
        count(&mut tallies, &self.paid, records);
        Some(self.keys.games.totals(&tallies))
    }

    fn remember(&mut self, generation: u32, champion: &Individual) {
        if generation.is_multiple_of(PAST_EVERY) {
            self.past.push_front(champion.clone());
            self.past.truncate(PAST_CHAMPIONS);
        }
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend((self.past.len() as u32).to_le_bytes());
        self.past.iter().for_each(|past| checkpoint::write_individual(bytes, past));
    }

    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), CheckpointError> {
        self.past = (0..reader.u32()?).map(|_| reader.individual(&self.run.architecture)).collect::<Result<_, _>>()?;
        Ok(())
    }
}
