//! Settles an audit that the workers could not, by doing the job here.

use std::time::Instant;

use blondie_engine::Engine;
use blondie_store::{WorkerInfo, lock};

use super::{Driver, Halt};
use crate::jobs::{Claim, Jobs, Product};
use crate::scheduler::Comparison;

impl Driver {
    /// The claim that counts. Each worker that made a wrong one is shut out.
    pub(super) fn settle(&mut self, jobs: &dyn Jobs, index: usize, comparison: Comparison) -> Result<Claim, Halt> {
        let claims = match comparison {
            Comparison::Accepted(claim) => return Ok(claim),
            Comparison::Referred(claims) => claims,
        };
        let kernel = self.shared.kernel;
        let engine = self.referee.get_or_insert_with(|| Engine::new(kernel));
        let truth = jobs.run(index, engine, &self.cancel).map_err(Halt::Failed)?.ok_or(Halt::Cancelled)?;
        let (right, wrong): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| claim.product == truth);
        wrong.iter().for_each(|claim| self.shut_out(jobs, index, claim, &truth));
        let coordinator = || WorkerInfo::new("coordinator".into(), kernel.name().into(), 1);
        let own = || Claim { worker: coordinator(), product: truth, cpu_seconds: 0.0 };
        Ok(right.into_iter().next().unwrap_or_else(own))
    }

    fn shut_out(&self, jobs: &dyn Jobs, index: usize, claim: &Claim, truth: &Product) {
        let fault = jobs.fault(&claim.product, truth);
        let generation = jobs.generation();
        let reason =
            format!("it {fault} in run {:?}, generation {generation}, {}", self.run.name(), jobs.name_of(index));
        tracing::error!(worker = claim.worker.name, "shutting out a worker: {reason}");
        self.shared.metrics.disputes.inc();
        lock(&self.shared.scheduler).shut_out(claim.worker.id, &reason, Instant::now());
        self.write(|writes| jobs.store_dispute(writes, index, claim, truth, reason));
    }
}
