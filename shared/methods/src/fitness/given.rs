//! The scheme of a run whose games another program chooses, with each generation's candidates.
//!
//! A candidate's fitness is the mean of 1, 0 and −1 over its games. All get the same openings, each with both colours.

use std::sync::Arc;

use blondie_draughts::GameRecord;
use blondie_engine::Contestant;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Candidate, Fitness, FitnessKeys, Fitnesses, OpeningKey, Paid, PopulationSize, count};
use crate::checkpoint::Notes;
use crate::error::{ConfigError, InputError};
use crate::input::{Input, Opponents, Schedule};
use crate::round::{PlannedGame, Tally};
use crate::settings::RunSettings;

/// For one candidate or pairing.
const MOST_GAMES: u32 = 10_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    openings: OpeningKey,
}

impl FitnessKeys for Keys {
    fn check(&self, _: &RunSettings, size: PopulationSize) -> Result<(), ConfigError> {
        let problem = "can be given only if `optimiser.kind` is outside";
        if size.is_given { Ok(()) } else { Err(ConfigError::value("fitness.opponents", problem)) }
    }

    fn start(&self, run: &Arc<RunSettings>, _: PopulationSize) -> Box<dyn Fitness> {
        let schedule = Schedule { opponents: Opponents::EachOther, games: 0 };
        Box::new(Given { keys: self.clone(), run: Arc::clone(run), schedule, paid: Vec::new() })
    }
}

struct Given {
    keys: Keys,
    run: Arc<RunSettings>,
    schedule: Schedule,
    paid: Vec<Paid>,
}

impl Given {
    fn check(&self, candidates: usize, schedule: &Schedule) -> Result<(), String> {
        if candidates == 0 {
            return Err("there are no candidates".into());
        } else if !(1..=MOST_GAMES).contains(&schedule.games) {
            return Err(format!("`games` must be from 1 to {MOST_GAMES}"));
        } else if schedule.total_games(candidates) > RunSettings::MAX_GAMES {
            return Err(format!("a generation has at most {} games", RunSettings::MAX_GAMES));
        }
        match &schedule.opponents {
            Opponents::EachOther if candidates < 2 => Err("one candidate cannot play others; name an opponent".into()),
            Opponents::EachOther => Ok(()),
            Opponents::Fixed(opponents) if !(1..=Input::MAX_CANDIDATES).contains(&opponents.len()) => {
                Err(format!("a generation has 1 to {} fixed opponents", Input::MAX_CANDIDATES))
            }
            Opponents::Fixed(opponents) => opponents.iter().try_for_each(|opponent| self.check_opponent(opponent)),
            Opponents::Listed(pairings) if pairings.is_empty() => Err("there are no pairings".into()),
            Opponents::Listed(pairings) => {
                let is_wrong = |&[a, b]: &[u32; 2]| a == b || a.max(b) as usize >= candidates;
                let Some(place) = pairings.iter().position(is_wrong) else { return Ok(()) };
                let last = candidates - 1;
                Err(format!("pairing {place} is {:?}, not two different candidates from 0 to {last}", pairings[place]))
            }
        }
    }

    fn check_opponent(&self, opponent: &Contestant) -> Result<(), String> {
        let architecture = &self.run.architecture;
        if opponent.variant().is_some_and(|own| own != architecture.variant()) {
            Err("the opponent plays on another board".into())
        } else if opponent.model().is_some_and(|own| Some(own) != architecture.model()) {
            Err("the opponent has a model that is not the run's".into())
        } else {
            opponent.player().check_storable().map_err(|error| error.to_string())
        }
    }

    /// The games of one candidate or pairing.
    fn series_length(&self) -> usize {
        let opponents = if let Opponents::Fixed(opponents) = &self.schedule.opponents { opponents.len() } else { 1 };
        opponents * self.schedule.games as usize
    }

    /// Each game's players, and its number among those of its candidate or pairing.
    fn places(&self, generation: u32, candidates: usize) -> Vec<(Paid, usize)> {
        let games = self.series_length();
        let turns = |series: usize| (0..series).flat_map(move |series| (0..games).map(move |turn| (series, turn)));
        let ordered = |[a, b]: Paid, swaps: usize| if swaps.is_multiple_of(2) { [a, b] } else { [b, a] };
        match &self.schedule.opponents {
            // With an odd number of games, the generations take turns at the colour of the last.
            Opponents::Fixed(_) => turns(candidates)
                .map(|(place, turn)| (ordered([Some(place), None], turn + generation as usize + 1), turn))
                .collect(),
            Opponents::Listed(pairings) => turns(pairings.len())
                .map(|(series, turn)| (ordered(pairings[series].map(|place| Some(place as usize)), turn), turn))
                .collect(),
            // In a shuffled circle, each meets its neighbours on both sides, then the next, and so on.
            Opponents::EachOther => {
                let mut circle: Vec<usize> = (0..candidates).collect();
                self.run.random(generation, "opponents", 0).shuffle(&mut circle);
                let game = |(seat, turn): (usize, usize)| {
                    let distance = 1 + turn / 2 % (candidates - 1);
                    let other = if turn % 2 == 0 { seat + distance } else { seat + candidates - distance };
                    ([Some(circle[seat]), Some(circle[other % candidates])], turn)
                };
                turns(candidates).map(game).collect()
            }
        }
    }
}

impl Notes for Given {}

impl Fitness for Given {
    fn give(&mut self, candidates: usize, schedule: Option<Schedule>, _: PopulationSize) -> Result<(), InputError> {
        let schedule = schedule.ok_or_else(|| InputError::Unfit("the candidates come without their games".into()))?;
        self.check(candidates, &schedule).map_err(InputError::Unfit)?;
        self.schedule = schedule;
        Ok(())
    }

    fn plan(&mut self, generation: u32, candidates: &[Candidate]) -> Vec<PlannedGame> {
        let mut random = self.run.random(generation, "games", 0);
        let mut draw = |_| (self.keys.openings.draw(&self.run, &mut random), [random.bits(), random.bits()]);
        let starts: Vec<_> = (0..self.series_length().div_ceil(2)).map(&mut draw).collect();
        let side = |place: Option<usize>, turn: usize| match (place, &self.schedule.opponents) {
            (None, Opponents::Fixed(opponents)) => (None, &opponents[turn / self.schedule.games as usize]),
            (place, _) => candidates[place.unwrap_or_default()].side(),
        };
        let game = |(places, turn): (Paid, usize)| {
            let (opening, seeds) = &starts[turn / 2];
            (places, self.run.game(places.map(|place| side(place, turn)), opening.clone(), seeds[turn % 2]))
        };
        let games;
        (self.paid, games) = self.places(generation, candidates.len()).into_iter().map(game).unzip();
        games
    }

    fn learn(&mut self, candidates: &[Candidate], records: &[GameRecord]) -> Option<Fitnesses> {
        let mut tallies = vec![Tally::default(); candidates.len()];
        count(&mut tallies, &self.paid, records);
        // One that is in no pairing gets NaN.
        let mean = |tally: &Tally| (f64::from(tally.wins) - f64::from(tally.losses)) / f64::from(tally.games());
        let payoffs: Vec<f64> = tallies.iter().map(mean).collect();
        Some(Fitnesses { ranking: payoffs.clone(), payoffs, games: 1 })
    }
}
