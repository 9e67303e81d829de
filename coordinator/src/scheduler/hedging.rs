//! Keeps a very slow worker from holding up a round.
//!
//! The scheduler does not wait for a new or very slow worker, which it calls in doubt. Such a worker still gets jobs, but they
//! stay on offer to workers that have run out of others, and it audits none.

use std::collections::HashMap;

use super::pace::SLACK;
use super::{Connected, Queue, QueueId, Scheduler};
use crate::jobs::Priority;

impl Connected {
    pub(super) fn is_in_doubt(&self, (id, queue): (QueueId, &Queue), priority: Priority) -> bool {
        let slowest = queue.timing(priority).slowest_trusted;
        slowest.is_some_and(|slowest| self.pace(id, priority).is_none_or(|own| own > slowest))
    }
}

impl Scheduler {
    /// Sets the bar by the mean pace of the threads that are answering, in which each counts by the jobs that it does. So at
    /// least one of them is trusted.
    pub(super) fn set_trusted_paces(&mut self) {
        let mut totals: HashMap<(QueueId, Priority), [f64; 2]> = HashMap::new();
        for stream in self.streams.values().filter(|stream| !stream.is_stalled()) {
            for (&kind, seconds) in stream.paces.iter().filter_map(|(kind, pace)| Some((kind, pace.0?))) {
                let [threads, jobs_a_second] = totals.entry(kind).or_default();
                *threads += f64::from(stream.worker.threads);
                *jobs_a_second += f64::from(stream.worker.threads) / seconds;
            }
        }
        for (&id, queue) in &mut self.queues {
            for priority in Priority::ALL {
                let total = totals.get(&(id, priority));
                queue.timing_mut(priority).slowest_trusted =
                    total.map(|[threads, jobs_a_second]| SLACK * threads / jobs_a_second);
            }
        }
    }
}
