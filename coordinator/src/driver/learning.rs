//! Learns from a round of games, with any training that workers do after it.

use std::sync::Arc;

use blondie_draughts::GameRecord;
use blondie_methods::{Generation, Planner, Round};
use blondie_runs::Replay;

use super::{Driver, Halt};
use crate::jobs::{Product, Shards};

impl Driver {
    /// Gives the generation if `round` was its last.
    pub(super) fn learn(
        &mut self,
        replay: &mut Replay,
        round: &Round,
        records: &[GameRecord],
    ) -> Result<Option<Generation>, Halt> {
        let evolution = match &mut replay.planner {
            Planner::Evolution(evolution) => evolution,
            Planner::Match(contest) => return Ok(Some(self.timed(|| contest.learn(round, records)))),
        };
        let mut finished = self.timed(|| evolution.take_games(round, records));
        while let Some(shards) = self.timed(|| evolution.plan_training()) {
            let products = vec![None; shards.len()];
            let id = self.open_round(Arc::new(Shards { generation: round.generation, shards }), products, None);
            let results = self.finish_round(id, Product::into_trained)?;
            finished = self.timed(|| evolution.take_training(&results));
        }
        Ok(replay.follow(finished)?)
    }
}
