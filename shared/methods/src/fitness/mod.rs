//! Fitness schemes: who plays whom in a generation, and what the results are worth.
//!
//! Stored runs are rebuilt with their draws and arithmetic, so those are part of the stored format.

mod belief;
pub(crate) mod fixed;
pub(crate) mod given;
pub(crate) mod hall;
pub(crate) mod random;
pub(crate) mod swiss;
pub(crate) mod twins;

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use blondie_draughts::{GameRecord, Opening};
use blondie_engine::{Contestant, Random};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::checkpoint::{CheckpointError, Notes, Reader};
use crate::error::{ConfigError, InputError};
use crate::individual::Individual;
use crate::input::Schedule;
use crate::method::SavedSize;
use crate::openings::random_opening;
use crate::round::{PlannedGame, Tally};
use crate::settings::{Payoffs, RunSettings, Side};

/// An individual that plays for its fitness.
pub(crate) struct Candidate {
    pub individual: Individual,
    pub contestant: Contestant,
}

impl Candidate {
    pub fn new(run: &RunSettings, generation: u32, individual: &Individual) -> Self {
        Self { individual: individual.clone(), contestant: run.contestant_in(generation, &individual.genome) }
    }

    fn side(&self) -> Side<'_> {
        (Some(self.individual.id), &self.contestant)
    }
}

/// How many individuals a generation has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PopulationSize {
    /// The individuals that play for their fitness.
    pub candidates: usize,
    /// The individuals that go on to the next generation.
    pub survivors: usize,
    /// The most that a generation begins with.
    pub parents: usize,
    /// Whether the candidates come from another program.
    pub is_given: bool,
}

impl PopulationSize {
    pub fn new(candidates: usize, survivors: usize, parents: usize) -> Self {
        Self { candidates, survivors, parents, is_given: false }
    }
}

/// What a generation's games have shown of each candidate, in the candidates' order.
pub(crate) struct Fitnesses {
    /// What the candidates are ranked by, on the scheme's own scale.
    pub ranking: Vec<f64>,
    /// Each fitness as a total of payoffs, for an optimiser that does arithmetic with them.
    pub payoffs: Vec<f64>,
    /// The games that each of those totals stands for.
    pub games: usize,
}

/// The keys of a fitness scheme.
pub(crate) trait FitnessKeys: Debug + Send + Sync + RefUnwindSafe {
    /// Refuses a population that the scheme cannot pair.
    fn check(&self, run: &RunSettings, size: PopulationSize) -> Result<(), ConfigError>;

    /// The most that [`Fitness::save`] writes, if the scheme keeps networks.
    fn saved_size(&self, _run: &RunSettings) -> Option<SavedSize> {
        None
    }

    /// The scheme before any game.
    fn start(&self, run: &Arc<RunSettings>, size: PopulationSize) -> Box<dyn Fitness>;
}

/// Gives candidates their fitness, in one or more rounds.
pub(crate) trait Fitness: Notes + Send {
    /// Hears how many `candidates` another program has given for the next generation, and takes any games that came with them.
    fn give(&mut self, candidates: usize, schedule: Option<Schedule>, size: PopulationSize) -> Result<(), InputError> {
        let wanted = size.candidates;
        let problem = match schedule {
            Some(_) => "the run chooses its games itself: `fitness.opponents` is not given".into(),
            None if candidates == wanted => return Ok(()),
            None => format!("there are {candidates} candidates, and `population.size` is {wanted}"),
        };
        Err(InputError::Unfit(problem))
    }

    /// The games of the generation's next round.
    fn plan(&mut self, generation: u32, candidates: &[Candidate]) -> Vec<PlannedGame>;

    /// Takes a record for each planned game. After the last round, it gives the fitnesses.
    fn learn(&mut self, candidates: &[Candidate], records: &[GameRecord]) -> Option<Fitnesses>;

    /// Hears of each generation's champion, and of the first founder as that of generation 0.
    fn remember(&mut self, _generation: u32, _champion: &Individual) {}

    /// What a player gains on its opponent by two games, of which it began the first.
    fn lead(&self, [out, back]: &[GameRecord; 2]) -> f64 {
        f64::from(out.outcome.sign() - back.outcome.sign())
    }

    /// Appends what the scheme keeps from one generation to the next, beside its [`Notes`].
    fn save(&self, _bytes: &mut Vec<u8>) {}

    fn restore(&mut self, _reader: &mut Reader<'_>) -> Result<(), CheckpointError> {
        Ok(())
    }
}

/// The keys of a scheme in which everyone has so many games, each with a payoff.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct GamesKeys {
    /// The games of each candidate in a generation.
    #[serde(rename = "fitness.games")]
    #[schemars(range(min = 1, max = 10_000))]
    each: usize,
    #[serde(flatten)]
    payoffs: Payoffs,
}

impl GamesKeys {
    fn check(&self, size: PopulationSize) -> Result<(), ConfigError> {
        RunSettings::check_games("fitness.games", size.candidates, self.each)
    }

    /// Each of so many candidates' total payoff in one round, as its fitness.
    fn totals(&self, candidates: usize, paid: &[Paid], records: &[GameRecord]) -> Fitnesses {
        let mut tallies = vec![Tally::default(); candidates];
        count(&mut tallies, paid, records);
        let payoffs: Vec<f64> = tallies.iter().map(|&tally| self.payoffs.total(tally)).collect();
        Fitnesses { ranking: payoffs.clone(), payoffs, games: self.each }
    }
}

/// The key of a scheme whose games may start from random openings.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct OpeningKey {
    /// The random plies before each selection game.
    #[serde(rename = "openings.plies")]
    #[schemars(range(max = Opening::MAX_PLIES))]
    plies: usize,
}

impl OpeningKey {
    fn draw(&self, run: &RunSettings, random: &mut Random) -> Opening {
        random_opening(run.architecture.variant(), self.plies, random)
    }
}

/// Any place among `count` but `own`.
fn other_place(own: usize, count: usize, random: &mut Random) -> usize {
    (own + 1 + random.below(count - 1)) % count
}

/// For each side of a game, the place of the candidate that is paid for it, if one is.
type Paid = [Option<usize>; 2];

/// Adds the outcomes of a round's games to the tallies of those who are paid for them.
fn count(tallies: &mut [Tally], paid: &[Paid], records: &[GameRecord]) {
    for (places, record) in paid.iter().zip(records) {
        for (place, outcome) in places.iter().zip([record.outcome, record.outcome.reversed()]) {
            place.iter().for_each(|&place| tallies[place].add(outcome));
        }
    }
}
