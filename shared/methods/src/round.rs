//! The games that a method asks for, and the count of their outcomes.

use std::sync::Arc;

use blondie_draughts::Outcome;
use blondie_engine::Pairing;

use crate::individual::IndividualId;

/// A game that a method wants played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedGame {
    /// What a worker needs to play the game.
    pub pairing: Pairing,
    /// The first and second player, where they are members of the population.
    pub individuals: [Option<IndividualId>; 2],
    /// In a match, what the first and second player are called.
    pub labels: Option<[Arc<str>; 2]>,
}

/// Games that can be played in any order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Round {
    /// The generation that the games belong to, from 1.
    pub generation: u32,
    /// The number of the first game. A generation's games count from 1, through its rounds and then its curves.
    pub first_game: u32,
    /// The games. Those that share a player are next to each other, so that a worker needs few genomes.
    pub games: Vec<PlannedGame>,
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
