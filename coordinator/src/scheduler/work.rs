//! The two kinds of work, games and training. Each game or piece is a pure function of its input, so the scheduler
//! leases, reissues and audits them alike, and calls either a game.

use std::sync::Arc;

use blondie_draughts::GameRecord;
use blondie_engine::Abilities;
use blondie_methods::{Piece, Round};
use blondie_proto::MAX_MESSAGE_BYTES;
use bytes::Bytes;

use super::{LeaseId, Order};

#[derive(Clone)]
pub(crate) enum Work {
    Games(Arc<Round>),
    Training { generation: u32, pieces: Arc<[Piece]> },
}

/// What a game or a piece has come to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Product {
    Game(GameRecord),
    Trained(Bytes),
}

impl Work {
    pub fn generation(&self) -> u32 {
        match self {
            Self::Games(round) => round.generation,
            Self::Training { generation, .. } => *generation,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Games(round) => round.games.len(),
            Self::Training { pieces, .. } => pieces.len(),
        }
    }

    /// Such as `game 17`.
    pub fn name_of(&self, index: usize) -> String {
        match self {
            Self::Games(round) => format!("game {}", round.first_game as usize + index),
            Self::Training { .. } => format!("piece {} of the training", index + 1),
        }
    }

    /// What a worker has to know to be given any of it.
    pub(super) fn needs(&self) -> Abilities {
        match self {
            Self::Games(round) => round.games.iter().map(|game| game.pairing.needs()).collect(),
            Self::Training { .. } => Abilities::TRAINING,
        }
    }

    /// For games, as many as have genomes that are sure to fit in one message, but at least one.
    pub(super) fn largest_batch(&self) -> usize {
        let Self::Games(round) = self else { return 1 };
        let sides = round.games.iter().flat_map(|game| [&game.pairing.first, &game.pairing.second]);
        let largest = sides.map(|side| side.genomes().map(|genome| genome.as_bytes().len()).sum()).fold(0, usize::max);
        let first = round.games.first().map(|game| &game.pairing.first);
        let is_one_player =
            round.games.iter().all(|game| [Some(&game.pairing.first), Some(&game.pairing.second)] == [first; 2]);
        if is_one_player { usize::MAX } else { (MAX_MESSAGE_BYTES / (2 * largest + 64)).max(1) }
    }

    pub(super) fn order(&self, lease: LeaseId, indices: &[usize], announce: bool) -> Order {
        match self {
            Self::Games(round) => {
                let pairings = indices.iter().map(|&index| round.games[index].pairing.clone()).collect();
                Order::Play { lease, pairings, announce }
            }
            Self::Training { pieces, .. } => Order::Train { lease, piece: pieces[indices[0]].clone(), announce },
        }
    }
}
