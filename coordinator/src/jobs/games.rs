//! Games as jobs.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use blondie_engine::{Abilities, Contestant, Engine, Fingerprint, Genome, Pairing};
use blondie_methods::Round;
use blondie_proto::wire::{self, to_worker};
use blondie_proto::{MAX_MESSAGE_BYTES, ShardSender};
use blondie_store::{Purpose, RunWrites};

use super::{Answer, Batch, Claim, GenomeKey, Jobs, Priority, Product, Terms};
use crate::metrics::Metrics;

/// Sending so many bytes costs the coordinator about as much as the rest of a game does.
const GENOME_BYTES_A_GAME: usize = 16 << 10;

#[derive(Debug)]
pub(crate) struct Games {
    pub round: Arc<Round>,
    pub purpose: Purpose,
}

fn sides(pairing: &Pairing) -> [&Contestant; 2] {
    [&pairing.first, &pairing.second]
}

fn genome_bytes(side: &Contestant) -> usize {
    side.sources().map(|genome| genome.as_bytes().len()).sum()
}

impl Games {
    fn pairings(&self, indices: &[usize]) -> impl ExactSizeIterator<Item = &Pairing> {
        indices.iter().map(|&index| &self.round.games[index].pairing)
    }

    /// As many games as have genomes that are sure to fit in one message, but at least one.
    fn largest_batch(&self) -> usize {
        let all = || self.round.games.iter().flat_map(|game| sides(&game.pairing));
        // A batch has each genome once, so the round's first player takes no more room with each game.
        let first = all().next();
        let largest = all().filter(|&side| Some(side) != first).map(genome_bytes).fold(0, usize::max);
        (MAX_MESSAGE_BYTES.saturating_sub(first.map_or(0, genome_bytes)) / (2 * largest + 64)).max(1)
    }

    /// Where one player plays all the games, every further worker has to be sent its genome.
    fn worthwhile_batch(&self) -> usize {
        let mut all = self.round.games.iter().flat_map(|game| sides(&game.pairing));
        let only = all.next().filter(|&first| all.all(|side| side == first));
        only.map_or(0, genome_bytes) / GENOME_BYTES_A_GAME
    }
}

impl Jobs for Games {
    fn generation(&self) -> u32 {
        self.round.generation
    }

    fn len(&self) -> usize {
        self.round.games.len()
    }

    fn name_of(&self, index: usize) -> String {
        format!("game {}", self.round.first_game as usize + index)
    }

    fn terms(&self, metrics: &Metrics) -> Terms {
        Terms {
            priority: match self.purpose {
                Purpose::Selection | Purpose::Match | Purpose::Closing => Priority::Normal,
                Purpose::Curve => Priority::Background,
            },
            needs: Abilities::for_games(self.round.games.iter().map(|game| &game.pairing)),
            largest_batch: self.largest_batch(),
            worthwhile_batch: self.worthwhile_batch(),
            games_a_job: 1,
            accepted: metrics.games.clone(),
            audited: metrics.audited_games.clone(),
        }
    }

    fn genome_pair(&self, index: usize) -> Option<[GenomeKey; 2]> {
        let key = |side: &Contestant| Some(GenomeKey::from_le_bytes(*side.sources().next()?.hash().0.first_chunk()?));
        let [first, second] = sides(&self.round.games[index].pairing);
        Some([key(first)?, key(second)?])
    }

    fn messages(&self, batch: &Batch, _: &mut ShardSender, _: &Metrics) -> Vec<to_worker::Message> {
        let mut message = wire::Batch::from_pairings(batch.id, self.pairings(&batch.indices), batch.announce);
        message.model = batch.model.as_ref().map(|model| wire::RunModel {
            run: model.run.clone(),
            fingerprint: model.fingerprint.as_ref().map(Fingerprint::to_bytes).unwrap_or_default(),
        });
        vec![to_worker::Message::Batch(message)]
    }

    fn genomes(&self, indices: &[usize]) -> Vec<&Genome> {
        self.pairings(indices).flat_map(sides).flat_map(Contestant::sources).collect()
    }

    fn check(&self, indices: &[usize], _: Vec<u8>, answer: &Answer) -> Result<Vec<Product>, String> {
        let Answer::Results(results) = answer else { return Err("no training of that batch gives them".into()) };
        let records = results.to_records(self.pairings(indices)).map_err(|error| error.to_string())?;
        Ok(records.into_iter().map(Product::Game).collect())
    }

    fn run(&self, index: usize, engine: &mut Engine, cancel: &AtomicBool) -> Result<Option<Product>, String> {
        let pairing = &self.round.games[index].pairing;
        let checked = pairing.check_tables();
        checked.map_err(|cause| format!("the coordinator cannot play a game that it has to audit: {cause}"))?;
        Ok(engine.play_unless(pairing, cancel).map(Product::Game))
    }

    fn fault(&self, claimed: &Product, truth: &Product) -> &'static str {
        let has_right_moves = matches!((claimed, truth), (Product::Game(a), Product::Game(b)) if a.moves == b.moves);
        if has_right_moves { "played wrong scores" } else { "played wrong moves" }
    }

    fn store_dispute(&self, writes: &mut RunWrites, index: usize, claim: &Claim, truth: &Product, reason: String) {
        if let (Product::Game(claimed), Product::Game(truth)) = (&claim.product, truth) {
            let game = (self.round.generation, self.round.first_game + index as u32);
            writes.dispute(game, &claim.worker, claimed, truth, reason);
        }
    }

    fn store(&self, writes: &mut RunWrites, index: usize, claim: &Claim) {
        if let Product::Game(record) = &claim.product {
            writes.game(&self.round, self.purpose, index, record, &claim.worker);
        }
    }
}
