//! The two kinds of work, games and training. Each game or piece is a pure function of its input, so the scheduler
//! leases, reissues and audits them alike, and calls either a game.

use std::sync::Arc;

use blondie_draughts::GameRecord;
use blondie_engine::{Abilities, Contestant, Pairing};
use blondie_methods::{Piece, Round, RunModel};
use blondie_proto::MAX_MESSAGE_BYTES;
use bytes::Bytes;

use super::deck::GenomeKey;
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

    /// Such as `generation 3, the batch from game 17`.
    pub(super) fn place_of(&self, batch: &[usize]) -> String {
        let prefix = if batch.len() == 1 { "" } else { "the batch from " };
        format!("generation {}, {prefix}{}", self.generation(), self.name_of(batch[0]))
    }

    fn pairings(&self) -> impl Iterator<Item = &Pairing> {
        let games = if let Self::Games(round) = self { &round.games[..] } else { &[] };
        games.iter().map(|game| &game.pairing)
    }

    /// For each game, the genomes that a worker needs for its two players, if both have one.
    pub(super) fn players(&self) -> impl Iterator<Item = Option<[GenomeKey; 2]>> {
        let key = |side: &Contestant| Some(GenomeKey::from_le_bytes(*side.sources().next()?.hash().0.first_chunk()?));
        self.pairings().map(move |pairing| Some([key(&pairing.first)?, key(&pairing.second)?]))
    }

    /// What a worker has to know to be given any of it.
    pub(super) fn needs(&self) -> Abilities {
        match self {
            Self::Games(_) => self.pairings().map(Pairing::needs).collect(),
            Self::Training { pieces, .. } => {
                pieces.iter().filter_map(Piece::variant).map(Abilities::for_training).collect()
            }
        }
    }

    /// For games, as many as have genomes that are sure to fit in one message, but at least one.
    pub(super) fn largest_batch(&self) -> usize {
        if matches!(self, Self::Training { .. }) {
            return 1;
        }
        let sides = || self.pairings().flat_map(|pairing| [&pairing.first, &pairing.second]);
        let bytes = |side: &Contestant| side.sources().map(|genome| genome.as_bytes().len()).sum::<usize>();
        // A batch has each genome once, so the round's first player takes no more room with each game.
        let first = sides().next();
        let largest = sides().filter(|&side| Some(side) != first).map(bytes).fold(0, usize::max);
        (MAX_MESSAGE_BYTES.saturating_sub(first.map_or(0, bytes)) / (2 * largest + 64)).max(1)
    }

    pub(super) fn order(
        &self,
        lease: LeaseId,
        indices: &[usize],
        model: Option<Arc<RunModel>>,
        announce: bool,
    ) -> Order {
        match self {
            Self::Games(round) => {
                let pairings = indices.iter().map(|&index| round.games[index].pairing.clone()).collect();
                Order::Play { lease, pairings, model, announce }
            }
            Self::Training { pieces, .. } => Order::Train { lease, piece: pieces[indices[0]].clone(), announce },
        }
    }
}
