//! Pairings to a batch message, and back.

use std::collections::{BTreeSet, HashMap};

use blondie_draughts::{DrawRules, FenError, Opening, OpeningError, Position, VariantError};
use blondie_engine::{Contestant, Genome, GenomeHash, Pairing, Perturbation, Player, PlayerError};

use crate::wire;

/// Why a batch cannot be played.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum BatchError {
    #[error(transparent)]
    Player(#[from] PlayerError),
    #[error(transparent)]
    Variant(#[from] VariantError),
    #[error(transparent)]
    Opening(#[from] OpeningError),
    #[error(transparent)]
    Start(#[from] FenError),
    #[error("the batch has no contestant {0}")]
    Contestant(u32),
}

impl wire::Contestant {
    fn hashes(&self) -> impl Iterator<Item = GenomeHash> {
        self.genome_hash.as_chunks().0.iter().copied().map(GenomeHash)
    }
}

impl wire::Batch {
    /// A batch that lists each contestant once.
    pub fn from_pairings<'a>(id: u64, pairings: impl IntoIterator<Item = &'a Pairing>, announce: bool) -> Self {
        let pairings = pairings.into_iter();
        let mut contestants = Vec::new();
        let mut places = HashMap::with_capacity(2 * pairings.size_hint().0);
        let mut names: Vec<(Player, String)> = Vec::new();
        let mut place = |contestant: &Contestant| {
            let player = contestant.player();
            let name = names.iter().position(|(known, _)| *known == player).unwrap_or_else(|| {
                names.push((player, player.to_string()));
                names.len() - 1
            });
            let mut hashes = contestant.genomes().map(Genome::hash);
            *places.entry((name, hashes.next(), hashes.next())).or_insert_with(|| {
                let perturbation = contestant.base_and_noise().and_then(|(_, perturbation)| perturbation);
                let encode = |Perturbation { seed, step, mirrored }| wire::Perturbation { seed, step, mirrored };
                contestants.push(wire::Contestant {
                    player: names[name].1.clone(),
                    genome_hash: contestant.sources().flat_map(|source| source.hash().0).collect(),
                    perturbation: perturbation.map(encode),
                });
                contestants.len() as u32 - 1
            })
        };
        let pairings = pairings.map(|pairing| wire::Pairing {
            first: place(&pairing.first),
            second: place(&pairing.second),
            variant: pairing.variant.portable().into(),
            move_limit: pairing.draw_rules().move_limit,
            seed: pairing.seed,
            opening: pairing.opening.indices().into(),
            start: pairing.opening.fen().unwrap_or_default().into(),
            rules: pairing.own_draw_rules.map(|rules| wire::DrawRules {
                repetitions: rules.repetitions,
                king_moves: rules.king_moves,
                adjourns: rules.adjourns,
            }),
            scored: pairing.scored,
        });
        Self { id, pairings: pairings.collect(), contestants, announce, model: None }
    }

    /// The genomes that a worker needs for the batch, each once.
    pub fn hashes(&self) -> BTreeSet<GenomeHash> {
        self.contestants.iter().flat_map(wire::Contestant::hashes).collect()
    }

    /// The pairings, with their genomes taken from `genomes`.
    pub fn to_pairings(&self, genomes: &HashMap<GenomeHash, Genome>) -> Result<Vec<Pairing>, BatchError> {
        // Most contestants of a batch play in one way.
        let mut latest: Option<(&str, Player)> = None;
        let read = |place: usize| {
            let listed = &self.contestants[place];
            let known = latest.filter(|(name, _)| *name == listed.player).map(|(_, player)| player);
            let (_, player) = *latest.insert((&listed.player, known.map_or_else(|| listed.player.parse(), Ok)?));
            let own: Vec<Genome> = listed.hashes().filter_map(|hash| genomes.get(&hash).cloned()).collect();
            let base = Contestant::with_genomes(player, &own)?;
            base.player().check_storable()?;
            let Some(wire::Perturbation { seed, step, mirrored }) = listed.perturbation else { return Ok(base) };
            Ok::<_, PlayerError>(base.perturbed(Perturbation { seed, step, mirrored }))
        };
        let contestants = (0..self.contestants.len()).map(read).collect::<Result<Vec<_>, _>>()?;
        let at = |index: u32| contestants.get(index as usize).cloned().ok_or(BatchError::Contestant(index));
        let read = |game: &wire::Pairing| {
            let mut pairing =
                Pairing::new(game.variant.parse()?, game.move_limit, at(game.first)?, at(game.second)?, game.seed);
            pairing.opening = match &*game.start {
                "" if game.opening.is_empty() => Opening::default(),
                "" => Opening::new(pairing.variant, &game.opening)?,
                fen => Opening::from_position(Position::from_fen(pairing.variant, fen)?, &game.opening)?,
            };
            pairing.own_draw_rules = game.rules.map(|rules| {
                DrawRules::with_limits(game.move_limit, rules.repetitions, rules.king_moves).adjourning(rules.adjourns)
            });
            pairing.scored = game.scored;
            Ok(pairing)
        };
        self.pairings.iter().map(read).collect()
    }
}
