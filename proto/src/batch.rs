//! Pairings to a batch message, and back.

use std::collections::{BTreeSet, HashMap};

use blondie_draughts::{Opening, OpeningError, UnknownVariant};
use blondie_engine::{Contestant, Genome, GenomeHash, Pairing, Perturbation, PlayerError};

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
    /// A pairing's opening is not legal.
    #[error(transparent)]
    Opening(#[from] OpeningError),
    /// A pairing names a contestant that is not listed.
    #[error("the batch has no contestant {0}")]
    Contestant(u32),
}

impl v1::Contestant {
    fn hashes(&self) -> impl Iterator<Item = GenomeHash> {
        self.genome_hash.as_chunks().0.iter().copied().map(GenomeHash)
    }
}

impl v1::Batch {
    /// A batch that lists each contestant once.
    pub fn from_pairings(id: u64, pairings: &[Pairing], announce: bool) -> Self {
        let (mut contestants, mut places) = (Vec::new(), HashMap::new());
        let mut place = |contestant: &Contestant| {
            let (player, hash) = (contestant.player(), contestant.genomes().map(Genome::hash).collect::<Vec<_>>());
            *places.entry((player, hash)).or_insert_with(|| {
                let perturbation = contestant.recipe().and_then(|(_, perturbation)| perturbation);
                let encode = |Perturbation { seed, step, mirrored }| v1::Perturbation { seed, step, mirrored };
                contestants.push(v1::Contestant {
                    player: player.to_string(),
                    genome_hash: contestant.sources().flat_map(|source| source.hash().0).collect(),
                    perturbation: perturbation.map(encode),
                });
                contestants.len() as u32 - 1
            })
        };
        let pairings = pairings.iter().map(|pairing| v1::Pairing {
            first: place(&pairing.first),
            second: place(&pairing.second),
            variant: pairing.variant.to_string(),
            move_limit: pairing.move_limit,
            seed: pairing.seed,
            opening: pairing.opening.indices().into(),
        });
        Self { id, pairings: pairings.collect(), contestants, announce }
    }

    /// The genomes that a worker needs for it, each once.
    pub fn hashes(&self) -> BTreeSet<GenomeHash> {
        self.contestants.iter().flat_map(v1::Contestant::hashes).collect()
    }

    /// The pairings, with their genomes taken from `genomes`.
    pub fn to_pairings(&self, genomes: &HashMap<GenomeHash, Genome>) -> Result<Vec<Pairing>, BatchError> {
        let read = |listed: &v1::Contestant| {
            let own: Vec<Genome> = listed.hashes().filter_map(|hash| genomes.get(&hash).cloned()).collect();
            let base = Contestant::with_genomes(listed.player.parse()?, &own)?;
            Ok::<_, PlayerError>(match listed.perturbation {
                Some(v1::Perturbation { seed, step, mirrored }) => {
                    base.perturbed(Perturbation { seed, step, mirrored })
                }
                None => base,
            })
        };
        let contestants = self.contestants.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let at = |index: u32| contestants.get(index as usize).cloned().ok_or(BatchError::Contestant(index));
        let read = |game: &v1::Pairing| {
            let pairing =
                Pairing::new(game.variant.parse()?, game.move_limit, at(game.first)?, at(game.second)?, game.seed);
            let opening = Opening::new(pairing.variant, &game.opening)?;
            Ok(pairing.with_opening(opening))
        };
        self.pairings.iter().map(read).collect()
    }
}
