//! A hall of fame (Rosin and Belew, 1997). Some of each candidate's games are against champions from the whole run so far,
//! so that it does not pay to forget how to beat them. The others are against candidates drawn with replacement.

use std::sync::Arc;

use blondie_draughts::GameRecord;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Candidate, Fitness, FitnessKeys, Fitnesses, GamesKeys, OpeningKey, Paid, PopulationSize, other_place};
use crate::checkpoint::{self, CheckpointError, Notes, Reader};
use crate::error::ConfigError;
use crate::individual::Individual;
use crate::method::SavedSize;
use crate::presets;
use crate::round::PlannedGame;
use crate::settings::RunSettings;

pub(crate) const DEFAULTS: &[&str] = &["hall.share = 0.5\nhall.size = 64\nopenings.plies = 0", presets::BLONDIE_1999];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    games: GamesKeys,
    /// The share of `fitness.games` that is against the hall of fame, rounded up. The other games are against other
    /// candidates.
    #[serde(rename = "hall.share")]
    #[schemars(range(min = 0, max = 1))]
    share: f64,
    /// When the hall of fame passes this size, every second member leaves, and champions join half as often.
    #[serde(rename = "hall.size")]
    #[schemars(range(min = 2, max = 10_000), extend("ignored_when" = ["hall.share = 0.0"]))]
    size: usize,
    #[serde(flatten)]
    openings: OpeningKey,
}

impl FitnessKeys for Keys {
    fn check(&self, run: &RunSettings, size: PopulationSize) -> Result<(), ConfigError> {
        run.check_weights("hall.size", self.size)?;
        self.games.check(size)
    }

    fn saved_size(&self, run: &RunSettings) -> Option<SavedSize> {
        Some(SavedSize::of("hall.size", self.size, &run.architecture, 2))
    }

    fn start(&self, run: &Arc<RunSettings>, _: PopulationSize) -> Box<dyn Fitness> {
        Box::new(Hall { keys: self.clone(), run: Arc::clone(run), members: Vec::new(), stride: 1, paid: Vec::new() })
    }
}

struct Hall {
    keys: Keys,
    run: Arc<RunSettings>,
    /// The champions of generation 0 and of each multiple of the `stride`, oldest first.
    members: Vec<Individual>,
    stride: u32,
    paid: Vec<Paid>,
}

impl Hall {
    /// Lets every second member go while there are too many, so that the others stay evenly spread over the run.
    fn thin(&mut self) {
        while self.members.len() > self.keys.size {
            self.members = self.members.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }
}

impl Notes for Hall {}

impl Fitness for Hall {
    fn plan(&mut self, generation: u32, candidates: &[Candidate]) -> Vec<PlannedGame> {
        // A run that has no founders begins with its first candidate.
        if self.members.is_empty() {
            self.remember(0, &candidates[0].individual);
        }
        let Self { keys, run, members, paid, .. } = self;
        let mut random = run.random(generation, "hall", 0);
        // Everyone meets the same members, with the same colours and openings, so that luck in the draw favours nobody.
        let mut meetings: Vec<_> = members.iter().flat_map(|member| [(member, 0), (member, 1)]).collect();
        random.shuffle(&mut meetings);
        let in_hall = (keys.share * keys.games.each as f64).ceil() as usize;
        let meeting =
            |&(member, colour)| (Candidate::new(run, generation, member), colour, keys.openings.draw(run, &mut random));
        let meetings: Vec<_> = meetings.iter().cycle().take(in_hall).map(meeting).collect();

        let mut games = Vec::with_capacity(candidates.len() * keys.games.each);
        paid.clear();
        for (place, candidate) in candidates.iter().enumerate() {
            let mut play = |opponent: &Candidate, colour: usize, opening| {
                let mut sides = [(candidate.side(), Some(place)), (opponent.side(), None)];
                sides.rotate_left(colour);
                games.push(run.game(sides.map(|(side, _)| side), opening, 0));
                paid.push(sides.map(|(_, place)| place));
            };
            meetings.iter().for_each(|(member, colour, opening)| play(member, *colour, opening.clone()));
            for _ in in_hall..keys.games.each {
                let other = other_place(place, candidates.len(), &mut random);
                play(&candidates[other], 0, keys.openings.draw(run, &mut random));
            }
        }
        games
    }

    fn learn(&mut self, candidates: &[Candidate], records: &[GameRecord]) -> Option<Fitnesses> {
        Some(self.keys.games.totals(candidates.len(), &self.paid, records))
    }

    fn remember(&mut self, generation: u32, champion: &Individual) {
        if generation.is_multiple_of(self.stride) {
            self.members.push(champion.clone());
            self.thin();
        }
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.stride.to_le_bytes());
        checkpoint::write_individuals(bytes, self.members.iter());
    }

    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), CheckpointError> {
        self.stride = reader.u32()?;
        self.members = reader.individuals(&self.run.architecture)?;
        self.thin();
        Ok(())
    }
}
