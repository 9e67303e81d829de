//! Keeps threads for runs of short jobs beside a run of long ones.
//!
//! Taking turns is not enough, since a turn cannot be shorter than a job. So a run of long jobs gets a limit on its
//! threads for as long as far lighter runs are at work, and the jobs that it has beyond that are called off.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use super::pace::LONGEST_BATCH;
use super::{Connected, Lease, Order, QueueId, Scheduler, Shortage, StreamId};
use crate::jobs::Priority;

/// A run is far lighter if its jobs are this many times shorter.
const LIGHTER: f64 = 8.0;

/// A run keeps its share through a pause between two rounds that is no longer than this.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// A job of fewer seconds is waited for, and not called off.
const WORTH_CALLING_OFF: f64 = 0.5;

impl Connected {
    /// The worker's threads that no limited lease has.
    pub(super) fn free_threads(&self) -> usize {
        (self.worker.threads as usize).saturating_sub(self.leases.iter().filter(|lease| lease.limit.is_some()).count())
    }
}

/// Whether one more lease fits under a limit. It counts the leases of all runs whose limit is no higher.
pub(super) fn is_below(streams: &BTreeMap<StreamId, Connected>, limit: usize) -> bool {
    let leases = streams.values().flat_map(|stream| &stream.leases);
    leases.filter(|lease| lease.limit.is_some_and(|own| own <= limit)).count() < limit
}

impl Scheduler {
    pub(super) fn share_threads(&mut self, now: Instant) {
        let lengths = self.job_lengths(now);
        self.set_limits(&lengths, now);
        self.call_off_surplus(&lengths);
    }

    /// The seconds that each kind of job takes. Until one has ended, that is how long one has been in play.
    fn job_lengths(&mut self, now: Instant) -> HashMap<(QueueId, Priority), f64> {
        for stream in self.streams.values_mut() {
            for lease in stream.leases.iter_mut().take(stream.worker.threads as usize) {
                let seconds = (now - *lease.in_play_since.get_or_insert(now)).as_secs_f64();
                if let Some(queue) = self.queues.get_mut(&lease.queue) {
                    let longest = queue.timing_mut(lease.priority).longest_in_play.get_or_insert_default();
                    *longest = longest.max(seconds);
                }
            }
        }
        let mut lengths = HashMap::new();
        for (&id, queue) in &self.queues {
            for (priority, timing) in Priority::ALL.into_iter().zip(&queue.timings) {
                lengths.extend(timing.pace.0.or(timing.longest_in_play).map(|seconds| ((id, priority), seconds)));
            }
        }
        lengths
    }

    /// The lighter runs keep their equal shares of the threads, rounded down, but at least one and never all.
    fn set_limits(&mut self, lengths: &HashMap<(QueueId, Priority), f64>, now: Instant) {
        let mut at_work = Vec::new();
        for (&id, queue) in &mut self.queues {
            if !queue.rounds.is_empty() {
                queue.last_at_work = Some(now);
            }
            let has_workers = !matches!(queue.shortage, Some(Shortage::Worker(_)));
            if has_workers && queue.last_at_work.is_some_and(|last| now - last <= LONGEST_PAUSE) {
                at_work.push((id, lengths.get(&(id, Priority::Normal)).copied().unwrap_or_default()));
            }
            queue.timings.iter_mut().for_each(|timing| timing.limit = None);
        }
        let threads: usize = self.threads.values().sum();
        for (&(id, priority), &length) in lengths.iter().filter(|&(_, &length)| length > LONGEST_BATCH && threads > 1) {
            let lighter = at_work.iter().filter(|&&(other, theirs)| other != id && theirs * LIGHTER < length).count();
            if let Some(queue) = self.queues.get_mut(&id).filter(|_| lighter > 0) {
                queue.timing_mut(priority).limit =
                    Some(threads - (threads * lighter / at_work.len()).clamp(1, threads - 1));
            }
        }
        for lease in self.streams.values_mut().flat_map(|stream| &mut stream.leases) {
            lease.limit = self.queues.get(&lease.queue).and_then(|queue| queue.timing(lease.priority).limit);
        }
    }

    /// The oldest leases stay, so that a run of long jobs always gets on.
    fn call_off_surplus(&mut self, lengths: &HashMap<(QueueId, Priority), f64>) {
        let mut limited: Vec<(usize, bool, &mut Lease, &_)> = Vec::new();
        for Connected { leases, worker, orders, .. } in self.streams.values_mut() {
            let own =
                leases.iter_mut().filter(|lease| !lease.called_off).filter_map(|lease| Some((lease.limit?, lease)));
            for (place, (limit, lease)) in own.enumerate() {
                limited.push((limit, place < worker.threads as usize, lease, &*orders));
            }
        }
        limited.sort_by_key(|(limit, _, lease, _)| (*limit, lease.id));
        let mut kept = 0;
        for (limit, has_thread, lease, orders) in limited {
            let is_long = lengths.get(&(lease.queue, lease.priority)).is_some_and(|&length| length > WORTH_CALLING_OFF);
            if has_thread && kept < limit {
                kept += 1;
            } else if is_long {
                lease.called_off = true;
                let _ = orders.send(Order::Cancel(lease.id));
            }
        }
    }
}
