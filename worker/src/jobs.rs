//! The two kinds of job, games and shards of training, as a worker's thread does them.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use blondie_engine::{Pairing, RunModel};
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;
use blondie_training::Shard;

use crate::play::{Play, Refusal};

/// The jobs of one batch.
pub(crate) enum Jobs {
    /// Games, and the run's model, which counts only if a pairing has a model.
    Games(Vec<Pairing>, RunModel),
    Shard(Shard),
}

/// The messages with a batch's results, or `None` if the batch was abandoned.
type Answer = Result<Option<Vec<Message>>, Refusal>;

impl Jobs {
    /// Whether a run cannot go on without these jobs.
    pub fn are_urgent(&self) -> bool {
        match self {
            Self::Games(..) => false,
            Self::Shard(_) => true,
        }
    }

    pub fn run(&self, engine: &mut dyn Play, batch: u64, abandoned: &AtomicBool) -> Answer {
        let began = Instant::now();
        match self {
            Self::Games(pairings, model) => {
                let records = match pairings.iter().any(Pairing::has_model) {
                    true => engine.play_for_model(model, pairings, abandoned)?,
                    false => engine.play_batch(pairings, abandoned),
                };
                let results = records.map(|records| wire::Results::from_records(batch, records, began.elapsed()));
                Ok(results.map(|results| vec![Message::Results(results)]))
            }
            Self::Shard(shard) => {
                let unreadable = |_| Refusal::panic("it cannot read that piece of training");
                let Some(result) = engine.train(shard, abandoned).map_err(unreadable)? else { return Ok(None) };
                let hash = shard.hash_with(&result).into();
                let trained = wire::Trained { batch, microseconds: began.elapsed().as_micros() as u64, hash };
                let chunks = wire::Chunk::cut(batch, &result).map(Message::Chunk);
                Ok(Some(chunks.chain([Message::Trained(trained)]).collect()))
            }
        }
    }
}
