//! Settles an audit that the workers could not, by doing the game or the piece here.

use std::time::Instant;

use blondie_engine::Engine;
use blondie_store::{WorkerInfo, lock};

use super::{Driver, Halt};
use crate::scheduler::{Claim, Comparison, Product, Work};

impl Driver {
    /// The claim that counts. Each worker that made a wrong one is shut out.
    pub(super) fn settle(&mut self, work: &Work, index: usize, comparison: Comparison) -> Result<Claim, Halt> {
        let claims = match comparison {
            Comparison::Accepted(claim) => return Ok(claim),
            Comparison::Referred(claims) => claims,
        };
        let kernel = self.shared.kernel;
        let truth = match work {
            Work::Games(round) => {
                let pairing = &round.games[index].pairing;
                let unsettled = |cause| format!("the coordinator cannot play a game that it has to audit: {cause}");
                pairing.check_tables().map_err(|cause| Halt::Failed(unsettled(cause)))?;
                self.referee
                    .get_or_insert_with(|| Engine::new(kernel))
                    .play_unless(pairing, &self.cancel)
                    .map(Product::Game)
            }
            Work::Training { pieces, .. } => {
                let trained = pieces[index].train(kernel, &self.cancel);
                trained.map_err(|error| Halt::Failed(error.to_string()))?.map(Product::Trained)
            }
        };
        let truth = truth.ok_or(Halt::Cancelled)?;
        let (right, wrong): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| claim.product == truth);
        wrong.iter().for_each(|claim| self.shut_out(work, index, claim, &truth));
        let own = || Claim {
            worker: WorkerInfo::new("coordinator".into(), kernel.name().into(), 1),
            product: truth,
            cpu_seconds: 0.0,
        };
        Ok(right.into_iter().next().unwrap_or_else(own))
    }

    fn shut_out(&self, work: &Work, index: usize, Claim { worker, product, .. }: &Claim, truth: &Product) {
        let game = match (work, product, truth) {
            (Work::Games(round), Product::Game(claimed), Product::Game(truth)) => {
                Some((round.first_game + index as u32, claimed, truth))
            }
            _ => None,
        };
        let what = match game {
            Some((_, claimed, truth)) if claimed.moves == truth.moves => "played wrong scores",
            Some(_) => "played wrong moves",
            None => "gave wrong weights",
        };
        let generation = work.generation();
        let reason =
            format!("it {what} in run {:?}, generation {generation}, {}", self.run.name(), work.name_of(index));
        tracing::error!(worker = worker.name, "shutting out a worker: {reason}");
        self.shared.metrics.disputes.inc();
        lock(&self.shared.scheduler).shut_out(worker.id, &reason, Instant::now());
        self.write(|writes| match game {
            Some((game, claimed, truth)) => writes.dispute((generation, game), worker, claimed, truth, reason),
            None => writes.shut_out(worker, reason),
        });
    }
}
