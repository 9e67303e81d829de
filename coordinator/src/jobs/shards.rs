//! Shards of training as jobs. A batch is one shard.

use std::sync::atomic::AtomicBool;

use blondie_engine::{Engine, Genome};
use blondie_proto::ShardSender;
use blondie_proto::wire::to_worker;
use blondie_store::RunWrites;
use blondie_training::Shard;

use super::{Answer, Batch, Claim, Jobs, Priority, Product, Terms};
use crate::metrics::Metrics;

#[derive(Debug)]
pub(crate) struct Shards {
    pub generation: u32,
    pub shards: Vec<Shard>,
}

impl Jobs for Shards {
    fn generation(&self) -> u32 {
        self.generation
    }

    fn len(&self) -> usize {
        self.shards.len()
    }

    /// Messages use the word of the key `learn.pieces`.
    fn name_of(&self, index: usize) -> String {
        format!("piece {} of the training", index + 1)
    }

    fn terms(&self, metrics: &Metrics) -> Terms {
        Terms {
            priority: Priority::Urgent,
            needs: self.shards.first().map(Shard::needs).unwrap_or_default(),
            largest_batch: 1,
            worthwhile_batch: 1,
            games_a_job: 0,
            accepted: metrics.shards.clone(),
            audited: metrics.audited_shards.clone(),
        }
    }

    fn messages(&self, batch: &Batch, sender: &mut ShardSender, metrics: &Metrics) -> Vec<to_worker::Message> {
        let (messages, bytes) = sender.messages(batch.id, &self.shards[batch.indices[0]], batch.announce);
        metrics.shard_bytes.inc_by(bytes as u64);
        messages
    }

    fn genomes(&self, indices: &[usize]) -> Vec<&Genome> {
        self.shards[indices[0]].genome.iter().collect()
    }

    fn chunk_bytes(&self, indices: &[usize]) -> Option<usize> {
        Some(self.shards[indices[0]].result_bytes())
    }

    fn check(&self, indices: &[usize], result: Vec<u8>, answer: &Answer) -> Result<Vec<Product>, String> {
        let Answer::Trained(trained) = answer else { return Err("that batch is a piece of training".into()) };
        let shard = &self.shards[indices[0]];
        if !trained.hash.is_empty() && trained.hash != shard.hash_with(&result) {
            Err("the piece of training or its result was damaged on the way".into())
        } else if shard.admits(&result) {
            Ok(vec![Product::Shard(result.into())])
        } else {
            Err("no training of that batch gives them".into())
        }
    }

    fn run(&self, index: usize, engine: &mut Engine, cancel: &AtomicBool) -> Result<Option<Product>, String> {
        let result = self.shards[index].train(engine.kernel(), cancel).map_err(|error| error.to_string())?;
        Ok(result.map(Product::Shard))
    }

    fn fault(&self, _: &Product, _: &Product) -> &'static str {
        "gave wrong weights"
    }

    fn store_dispute(&self, writes: &mut RunWrites, _: usize, claim: &Claim, _: &Product, reason: String) {
        writes.shut_out(&claim.worker, reason);
    }

    /// A result is not stored: a resumed run has it worked out again.
    fn store(&self, _: &mut RunWrites, _: usize, _: &Claim) {}
}
