//! Keeps a very slow worker from holding up a round.
//!
//! A worker is in doubt while it has not shown its pace, and if that is far below the others'. It still plays, but nobody waits
//! for it: its games stay on offer to workers that have run out of others, and it audits none.

use std::collections::HashMap;

use blondie_store::Purpose;

use super::pace::SLACK;
use super::{Connected, Queue, QueueId, Scheduler};

impl Connected {
    pub(super) fn is_in_doubt(&self, (id, queue): (QueueId, &Queue), purpose: Purpose) -> bool {
        queue.slowest_trusted.get(&purpose).is_some_and(|&slowest| {
            self.paces.get(&(id, purpose)).and_then(|pace| pace.0).is_none_or(|own| own > slowest)
        })
    }
}

impl Scheduler {
    /// Sets the bar by the mean pace of the threads that are answering, in which each counts by the games that it plays. So at
    /// least one of them is trusted.
    pub(super) fn set_trusted_paces(&mut self) {
        let mut totals: HashMap<(QueueId, Purpose), [f64; 2]> = HashMap::new();
        for stream in self.streams.values().filter(|stream| !stream.is_stalled()) {
            for (&kind, seconds) in stream.paces.iter().filter_map(|(kind, pace)| Some((kind, pace.0?))) {
                let [threads, games_a_second] = totals.entry(kind).or_default();
                *threads += f64::from(stream.worker.threads);
                *games_a_second += f64::from(stream.worker.threads) / seconds;
            }
        }
        self.queues.values_mut().for_each(|queue| queue.slowest_trusted.clear());
        for ((id, purpose), [threads, games_a_second]) in totals {
            self.queues
                .entry(id)
                .and_modify(|queue| _ = queue.slowest_trusted.insert(purpose, SLACK * threads / games_a_second));
        }
    }
}
