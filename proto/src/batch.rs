//! Pairings to a batch message, and back.

use std::collections::HashMap;

use blondie_draughts::UnknownVariant;
use blondie_engine::{Contestant, Genome, GenomeHash, Pairing, PlayerError};

use crate::v1;

/// Why a batch cannot be played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// A contestant is not a player that this release has, or lacks its genome.
    #[error(transparent)]
    Player(#[from] PlayerError),
    /// The board is not one that this release has.
    #[error(transparent)]
    Variant(#[from] UnknownVariant),
    /// A pairing names a contestant that is not listed.
    #[error("the batch has no contestant {0}")]
    Contestant(u32),
}

impl v1::Contestant {
    /// The hash of its genome, if it has one.
    pub fn hash(&self) -> Option<GenomeHash> {
        self.genome_hash[..].try_into().ok().map(GenomeHash)
    }
}

impl v1::Batch {
    /// A batch that lists each contestant once.
    pub fn from_pairings(id: u64, pairings: &[Pairing], announce: bool) -> Self {
        let (mut contestants, mut places) = (Vec::new(), HashMap::new());
        let mut place = |contestant: &Contestant| {
            let (player, hash) = (contestant.player(), contestant.genome().map(Genome::hash));
            *places.entry((player, hash)).or_insert_with(|| {
                let genome_hash = hash.map(|hash| hash.0.into()).unwrap_or_default();
                contestants.push(v1::Contestant { player: player.to_string(), genome_hash });
                contestants.len() as u32 - 1
            })
        };
        let pairings = pairings.iter().map(|pairing| v1::Pairing {
            first: place(&pairing.first),
            second: place(&pairing.second),
            variant: pairing.variant.to_string(),
            move_limit: pairing.move_limit,
            seed: pairing.seed,
        });
        Self { id, pairings: pairings.collect(), contestants, announce }
    }

    /// The pairings, with their genomes taken from `genomes`.
    pub fn to_pairings(&self, genomes: &HashMap<GenomeHash, Genome>) -> Result<Vec<Pairing>, BatchError> {
        let read = |listed: &v1::Contestant| {
            Contestant::new(listed.player.parse()?, listed.hash().and_then(|hash| genomes.get(&hash)).cloned())
        };
        let contestants = self.contestants.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let at = |index: u32| contestants.get(index as usize).cloned().ok_or(BatchError::Contestant(index));
        let read = |game: &v1::Pairing| {
            Ok(Pairing::new(game.variant.parse()?, game.move_limit, at(game.first)?, at(game.second)?, game.seed))
        };
        self.pairings.iter().map(read).collect()
    }
}
