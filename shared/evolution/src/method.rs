//! What every method of evolution provides, and the terms in which it does.

use std::fmt;
use std::sync::Arc;

use blondie_draughts::{GameRecord, Outcome};
use blondie_engine::{Genome, Pairing, Random};

use crate::{Fit, Report};

/// A method alternates [`Self::plan`] and [`Self::learn`]. Both depend on nothing but its state and their arguments.
pub(crate) trait Method: Send {
    /// The games of the next round of a generation.
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame>;

    /// Takes a record for each planned game, in order. After a generation's last round, it gives the selection.
    fn learn(&mut self, generation: u32, games: &[PlannedGame], records: &[GameRecord]) -> Option<Selection>;

    /// Appends the whole state, between two generations.
    fn save(&self, bytes: &mut Vec<u8>);

    /// The games that would name a champion if the run ended now, in a method that holds such games.
    fn championship(&self) -> Vec<PlannedGame> {
        Vec::new()
    }

    /// Takes a record for each of those, and gives their players, best first.
    fn crown(&self, _: &[GameRecord]) -> Vec<Standing> {
        Vec::new()
    }

    /// Why it has no more to play, in a method that comes to an end by itself.
    fn conclusion(&self) -> Option<String> {
        None
    }

    /// The most games that such a method still has to play.
    fn games_left(&self) -> Option<u64> {
        None
    }
}

/// How a generation ended.
#[derive(Default)]
pub(crate) struct Selection {
    /// Those that the generation began with.
    pub parents: Vec<Individual>,
    /// Best first.
    pub standings: Vec<Standing>,
    pub unranked: Vec<Individual>,
    pub champion: Option<Individual>,
    pub report: Option<Report>,
    pub fit: Option<Fit>,
}

impl Selection {
    /// Ranks some members by their fitness, and leaves only the `survivors` in the list, best first.
    pub fn rank<T>(
        members: &mut Vec<(f64, T)>,
        survivors: usize,
        seed: u64,
        generation: u32,
        individual: impl Fn(&T) -> &Individual,
    ) -> Self {
        // Equal fitness is common. Lots decide it, so that neither parents nor children are favoured.
        Random::new(seed, generation.into(), "lots", 0).shuffle(members);
        members.sort_by(|a, b| b.0.total_cmp(&a.0));
        let standing = |(place, (fitness, member)): (usize, &(f64, T))| Standing {
            individual: individual(member).clone(),
            fitness: *fitness,
            survived: place < survivors,
        };
        let standings: Vec<_> = members.iter().enumerate().map(standing).collect();
        members.truncate(survivors);
        Self { champion: standings.first().map(|best| best.individual.clone()), standings, ..Self::default() }
    }
}

/// Numbers the individuals of a run from 1, in order of birth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IndividualId(pub u64);

impl fmt::Display for IndividualId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A member of the population.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Individual {
    /// Its number, which with the run's seed and `born` keys the draws that made it.
    pub id: IndividualId,
    /// The generation that it first played in.
    pub born: u32,
    /// Whom it was mutated from. A founder has no parent.
    pub parent: Option<IndividualId>,
    /// Whom it was crossed with, in a method that crosses.
    pub second_parent: Option<IndividualId>,
    /// Its network.
    pub genome: Genome,
    /// The mean of its step sizes.
    pub step_size: f32,
}

impl Individual {
    pub(crate) fn founder(id: IndividualId, genome: Genome) -> Self {
        Self { id, born: 1, parent: None, second_parent: None, genome, step_size: 0.0 }
    }
}

/// How an individual did in one generation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Who.
    pub individual: Individual,
    /// What it was ranked by.
    pub fitness: f64,
    /// Whether it goes on to the next generation.
    pub survived: bool,
}

/// A game that a method wants played.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedGame {
    /// What a worker needs to play it.
    pub pairing: Pairing,
    /// The first and second player, where they are members of the population.
    pub individuals: [Option<IndividualId>; 2],
    /// In a match, what the first and second player are called.
    pub labels: Option<[Arc<str>; 2]>,
}

impl PlannedGame {
    /// How a game against a fixed opponent ended for the individual.
    pub(crate) fn outcome_for_individual(&self, record: &GameRecord) -> Outcome {
        if self.individuals[0].is_some() { record.outcome } else { record.outcome.reversed() }
    }
}

/// Games that can be played in any order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// The generation that they belong to, from 1.
    pub generation: u32,
    /// The number of the first. A generation's games count from 1, through its rounds and then its curves.
    pub first_game: u32,
    /// The games. Those that share a player are next to each other, so that a worker needs few genomes.
    pub games: Vec<PlannedGame>,
}

/// What a win, a draw and a loss are worth.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
pub(crate) struct Payoffs {
    win: f64,
    draw: f64,
    loss: f64,
}

impl Default for Payoffs {
    fn default() -> Self {
        Self { win: 1.0, draw: 0.0, loss: -1.0 }
    }
}

impl Payoffs {
    /// The total for some outcomes. It is made from their counts, so equal results tie exactly in any order.
    pub fn total(self, tally: Tally) -> f64 {
        f64::from(tally.wins) * self.win
            + f64::from(tally.draws) * self.draw
            + f64::from(tally.losses) * self.loss
            + 0.0
    }
}

/// One player's outcomes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

impl Tally {
    pub fn games(self) -> u32 {
        self.wins + self.draws + self.losses
    }

    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Win => self.wins += 1,
            Outcome::Draw => self.draws += 1,
            Outcome::Loss => self.losses += 1,
        }
    }
}
