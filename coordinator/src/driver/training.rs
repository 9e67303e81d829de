//! Has workers do the training that follows from a round of games.

use std::time::Instant;

use blondie_draughts::GameRecord;
use blondie_methods::{Generation, Round};
use blondie_runs::Replay;
use blondie_store::{Purpose, lock};
use bytes::Bytes;

use super::{Driver, Halt};
use crate::scheduler::{Comparison, JobId, Product, Work};

/// A round of training with results still to come in. They are not stored: a resumed run has them worked out again.
pub(super) struct OpenTraining {
    pub job: JobId,
    work: Work,
    results: Vec<Option<Bytes>>,
}

impl Driver {
    /// Gives the generation if that was its last round.
    pub(super) fn learn(
        &mut self,
        replay: &mut Replay,
        round: &Round,
        records: &[GameRecord],
    ) -> Result<Option<Generation>, Halt> {
        let mut finished = self.timed(|| replay.evolution.take_games(round, records));
        while let Some(pieces) = self.timed(|| replay.evolution.plan_training()) {
            let results = self.train(Work::Training { generation: round.generation, pieces: pieces.into() })?;
            finished = self.timed(|| replay.evolution.take_training(&results));
        }
        Ok(replay.follow(finished)?)
    }

    fn train(&mut self, work: Work) -> Result<Vec<Bytes>, Halt> {
        let all = Vec::from_iter(0..work.len());
        let job =
            lock(&self.shared.scheduler).submit(self.queue, work.clone(), Purpose::Training, &all, Instant::now());
        self.training = Some(OpenTraining { job, work, results: vec![None; all.len()] });
        loop {
            match self.training.take_if(|open| open.results.iter().all(Option::is_some)) {
                Some(open) => return Ok(open.results.into_iter().flatten().collect()),
                None => self.take_event()?,
            }
        }
    }

    pub(super) fn take_pieces(
        &mut self,
        mut open: OpenTraining,
        compared: Vec<(usize, Comparison)>,
    ) -> Result<(), Halt> {
        for (index, comparison) in compared {
            let claim = self.settle(&open.work, index, comparison)?;
            self.cpu_seconds += claim.cpu_seconds;
            if let Product::Trained(result) = claim.product {
                open.results[index] = Some(result);
            }
        }
        self.training = Some(open);
        Ok(())
    }
}
