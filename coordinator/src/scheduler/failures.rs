//! Leases that end without results.
//!
//! A worker that cannot do a batch gets no more of that round. The run fails only when no other worker is left for the round.

use std::sync::Arc;
use std::time::{Duration, Instant};

use blondie_proto::wire::panic::Cause;
use blondie_store::WorkerInfo;

use super::round::Fault;
use super::{Event, Lease, LeaseId, QueueId, RoundId, Scheduler, StreamId, round_of};
use crate::jobs::Priority;

/// How long a round that all workers have refused waits for another worker, such as one that is being restarted.
pub(super) const WAIT_FOR_ANOTHER: Duration = Duration::from_secs(10);

impl Scheduler {
    /// Ends a lease, and offers its jobs again.
    fn take_back(&mut self, stream: StreamId, lease: LeaseId) -> Option<(Arc<WorkerInfo>, Lease)> {
        let (worker, lease) = self.end_lease(stream, lease)?;
        if let Some(round) = round_of(&mut self.queues, &lease) {
            lease.jobs.iter().for_each(|&job| _ = round.take_back(job, worker.id, false, false));
        }
        Some((worker, lease))
    }

    /// Ends a lease that will have no results.
    pub fn abandoned(&mut self, stream: StreamId, lease: LeaseId, now: Instant) {
        self.take_back(stream, lease);
        self.dispatch(now);
    }

    pub(super) fn fail(&mut self, id: QueueId, fault: Fault) {
        if let Some(queue) = self.queues.remove(&id) {
            let _ = queue.events.send(Event::Failed(fault));
        }
    }

    /// Ends a lease whose worker has panicked, or whose model has failed or is not the run's.
    pub fn refused(&mut self, stream: StreamId, lease: LeaseId, cause: Cause, reason: &str, now: Instant) {
        let Some((worker, lease)) = self.take_back(stream, lease) else { return };
        let run = self.queues.get(&lease.queue).map(|queue| queue.model.run.clone());
        if let Some(round) = round_of(&mut self.queues, &lease) {
            let place = round.place_of(&lease.jobs);
            let name = &worker.name;
            let fault = match cause {
                Cause::Unspecified => Some(format!("the worker {name} panicked: {reason}")),
                Cause::ModelFailed => Some(format!("the model failed on the worker {name}:\n{reason}")),
                Cause::OtherModel => Some(format!("the worker {name} does not have the run's model: {reason}")),
                Cause::OtherRun => None,
            };
            let sentence = fault.map(|fault| format!("{place}: {fault}"));
            // What is wrong with a model goes to the script that waits for the run, or to that worker's own log.
            if let (Cause::Unspecified, Some(sentence)) = (cause, &sentence) {
                tracing::warn!(run, "{sentence}");
            }
            let is_of_the_model = cause == Cause::ModelFailed;
            round.refusals.add(stream, sentence.map(|sentence| Fault { is_of_the_model, sentence }));
        }
        self.end_stranded_rounds(now);
        self.dispatch(now);
    }

    /// Fails each run with a round that no worker is left for. A model's error does not wait, since its caller does.
    pub(super) fn end_stranded_rounds(&mut self, now: Instant) {
        let mut ended: Vec<(QueueId, RoundId, Fault)> = Vec::new();
        for (&queue_id, queue) in &mut self.queues {
            for (&round_id, round) in queue.rounds.iter_mut().filter(|(_, round)| round.refusals.worst.is_some()) {
                let has_a_worker = self.streams.iter().any(|(&id, stream)| round.can_go_to(id, &stream.abilities));
                let refusals = &mut round.refusals;
                refusals.stranded_since = (!has_a_worker).then(|| refusals.stranded_since.unwrap_or(now));
                let Some(since) = refusals.stranded_since else { continue };
                let is_due = |worst: &mut Fault| worst.is_of_the_model || now - since >= WAIT_FOR_ANOTHER;
                ended.extend(refusals.worst.take_if(is_due).map(|fault| (queue_id, round_id, fault)));
            }
        }
        for (queue_id, round_id, fault) in ended {
            let Some(queue) = self.queues.get_mut(&queue_id) else { continue };
            let round = queue.rounds.remove(&round_id);
            // A finished generation cannot be taken back, so failing for its curve would block the run for good.
            if fault.is_of_the_model && round.is_some_and(|round| round.terms.priority == Priority::Background) {
                let _ = queue.events.send(Event::GivenUp(round_id, fault.sentence));
            } else {
                self.fail(queue_id, fault);
            }
        }
    }
}
