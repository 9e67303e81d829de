//! The two kinds of job, games and shards of training, as a worker's thread does them.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use blondie_engine::{Pairing, RunModel};
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;
use blondie_training::Shard;

use crate::play::{Play, Refusal};

/// The messages with a batch's results, or `None` if the batch was abandoned.
type Answer = Result<Option<Vec<Message>>, Refusal>;

/// The jobs of one batch.
pub(crate) trait Jobs: Send {
    /// Whether a run cannot go on without these jobs.
    fn are_urgent(&self) -> bool;

    fn run(&self, engine: &mut dyn Play, batch: u64, abandoned: &AtomicBool) -> Answer;
}

pub(crate) struct Games {
    pub pairings: Vec<Pairing>,
    /// The run's model, which counts only if a pairing has a model.
    pub model: RunModel,
}

impl Jobs for Games {
    fn are_urgent(&self) -> bool {
        false
    }

    fn run(&self, engine: &mut dyn Play, batch: u64, abandoned: &AtomicBool) -> Answer {
        let began = Instant::now();
        let records = match self.pairings.iter().any(Pairing::has_model) {
            true => engine.play_for_model(&self.model, &self.pairings, abandoned)?,
            false => engine.play_batch(&self.pairings, abandoned),
        };
        Ok(records.map(|records| vec![Message::Results(wire::Results::from_records(batch, records, began.elapsed()))]))
    }
}

impl Jobs for Shard {
    fn are_urgent(&self) -> bool {
        true
    }

    fn run(&self, engine: &mut dyn Play, batch: u64, abandoned: &AtomicBool) -> Answer {
        let began = Instant::now();
        let result =
            engine.train(self, abandoned).map_err(|_| Refusal::panic("it cannot read that piece of training"))?;
        Ok(result.map(|result| {
            let hash = self.hash_with(&result).into();
            let trained = wire::Trained { batch, microseconds: began.elapsed().as_micros() as u64, hash };
            wire::Chunk::cut(batch, &result).map(Message::Chunk).chain([Message::Trained(trained)]).collect()
        }))
    }
}
