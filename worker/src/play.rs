//! What a worker's thread does its jobs on.

use std::sync::atomic::AtomicBool;

use blondie_draughts::GameRecord;
use blondie_engine::{Abilities, Engine, Pairing, RunModel};
use blondie_proto::wire::panic::Cause;
use blondie_training::{Malformed, Shard};
use bytes::Bytes;

/// What a worker's thread plays its games on: an [`Engine`], or a stand-in for tests and benchmarks.
pub trait Play: Send + 'static {
    /// The name of the kernel, for the record.
    fn kernel_name(&self) -> &'static str;

    /// What the thread can do. The coordinator gives it no other jobs.
    fn abilities(&self) -> Abilities {
        Abilities::all()
    }

    /// A record for each pairing, in order. It may give `None` once `abandoned` is set.
    fn play_batch(&mut self, pairings: &[Pairing], abandoned: &AtomicBool) -> Option<Vec<GameRecord>>;

    /// [`Self::play_batch`] for games in which a user's model plays.
    fn play_for_model(
        &mut self,
        _: &RunModel,
        _: &[Pairing],
        _: &AtomicBool,
    ) -> Result<Option<Vec<GameRecord>>, Refusal> {
        Err(Refusal { cause: Cause::OtherModel, reason: "it has no models".into() })
    }

    /// See [`Shard::train`].
    fn train(&mut self, shard: &Shard, abandoned: &AtomicBool) -> Result<Option<Bytes>, Malformed>;
}

/// Why a worker cannot do a batch.
pub struct Refusal {
    pub(crate) cause: Cause,
    pub(crate) reason: String,
}

impl Refusal {
    pub(crate) fn panic(reason: &str) -> Self {
        Self { cause: Cause::Unspecified, reason: reason.into() }
    }
}

impl Play for Engine {
    fn kernel_name(&self) -> &'static str {
        self.kernel().name()
    }

    /// Opponents are drawn with replacement, so some pairings come twice. Those are played once.
    fn play_batch(&mut self, pairings: &[Pairing], abandoned: &AtomicBool) -> Option<Vec<GameRecord>> {
        let mut records: Vec<GameRecord> = Vec::with_capacity(pairings.len());
        for (index, pairing) in pairings.iter().enumerate() {
            let twin = pairings[..index].iter().position(|earlier| earlier == pairing);
            records.push(twin.map(|twin| records[twin].clone()).or_else(|| self.play_unless(pairing, abandoned))?);
        }
        Some(records)
    }

    fn train(&mut self, shard: &Shard, abandoned: &AtomicBool) -> Result<Option<Bytes>, Malformed> {
        shard.train(self.kernel(), abandoned)
    }
}
