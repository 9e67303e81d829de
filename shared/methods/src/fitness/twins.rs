//! The schemes that take candidates two by two, as an evolution strategy makes them, and give both twins like games from
//! random openings: against each other, against their neighbours in a circle, or against a past champion.

use std::collections::VecDeque;
use std::sync::Arc;

use blondie_draughts::GameRecord;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Candidate, Fitness, FitnessKeys, Fitnesses, GamesKeys, OpeningKey, Paid, PopulationSize};
use crate::checkpoint::{self, CheckpointError, Notes, Reader};
use crate::error::ConfigError;
use crate::individual::Individual;
use crate::method::SavedSize;
use crate::round::PlannedGame;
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
    #[serde(flatten)]
    openings: OpeningKey,
    /// Whether both games of a pair of twins start from one opening.
    #[serde(rename = "openings.paired")]
    #[schemars(extend("ignored_when" = ["openings.plies = 0"]))]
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
    fn check(&self, _: &RunSettings, size: PopulationSize) -> Result<(), ConfigError> {
        if size.candidates % 2 == 1 {
            let problem = format!("takes players two by two, and a generation has {}", size.candidates);
            return Err(ConfigError::value("fitness.opponents", problem));
        }
        self.games.check(size)
    }

    fn saved_size(&self, run: &RunSettings) -> Option<SavedSize> {
        Some(SavedSize::of("network.hidden", PAST_CHAMPIONS, &run.architecture, 2))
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
            let mut draw = || keys.openings.draw(run, &mut random);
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
        Some(self.keys.games.totals(candidates.len(), &self.paid, records))
    }

    fn remember(&mut self, generation: u32, champion: &Individual) {
        if generation.is_multiple_of(PAST_EVERY) {
            self.past.push_front(champion.clone());
            self.past.truncate(PAST_CHAMPIONS);
        }
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        checkpoint::write_individuals(bytes, self.past.iter());
    }

    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), CheckpointError> {
        self.past = reader.individuals(&self.run.architecture)?.into();
        Ok(())
    }
}
