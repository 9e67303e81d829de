//! Hands out leases, and notices the overdue ones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use super::audits::are_several;
use super::round::{Offer, ScheduledRound, Taker};
use super::{
    Connected, Event, Lease, LeaseId, Order, Queue, QueueId, RoundId, Scheduler, Shortage, StreamId, Timing,
    able_threads, pace, round_of, shares,
};
use crate::jobs::{Batch, Priority};

/// Jobs in the background only fill idle threads until they are this many generations old. Then they go first, or a cluster
/// that is never idle would never do them.
const BACKGROUND_GRACE: u32 = 4;

/// A run's turn ends after so many seconds of work.
const LONGEST_TURN: f64 = 1.0;

/// Going through so many workers costs less than a batch's messages.
const FEW_WORKERS: usize = 16;

impl Connected {
    fn urgent_leases(&self) -> usize {
        self.leases.iter().filter(|lease| lease.priority == Priority::Urgent && lease.limit.is_none()).count()
    }

    fn has_room_for_urgent_job(&self) -> bool {
        self.urgent_leases() < 2 * self.free_threads() && self.takes_more()
    }

    fn takes_more(&self) -> bool {
        !self.is_stalled() && !self.leases.iter().any(|lease| lease.alone)
    }

    fn has_room(&self, batches_a_thread: usize) -> bool {
        let short = self.leases.iter().filter(|lease| lease.limit.is_none()).count();
        short < batches_a_thread * self.free_threads() && self.takes_more()
    }
}

impl Scheduler {
    /// Gives a batch to every idle thread, and then a second to fetch while it does the first.
    pub(super) fn dispatch(&mut self, now: Instant) {
        self.refer_stranded_audits();
        self.lease_urgent_jobs(now);
        for batches_a_thread in [1, 2] {
            if self.rounds().all(|(_, round)| round.waiting() == 0) {
                return;
            }
            let ready = self.streams.iter().filter(|(_, stream)| stream.has_room(batches_a_thread));
            for id in Vec::from_iter(ready.map(|(&id, _)| id)) {
                self.fill(id, batches_a_thread, now);
            }
        }
    }

    /// [`Self::dispatch`] when one worker has reported. While jobs wait that nobody has had, all others have all that they can
    /// take, so a large cluster is not gone through for each batch.
    pub(super) fn dispatch_after_report(&mut self, stream: StreamId, now: Instant) {
        let mut timings = self.queues.values().flat_map(|queue| &queue.timings);
        let is_simple = self.streams.len() > FEW_WORKERS && timings.all(|timing| timing.limit.is_none());
        if is_simple
            && self.streams.contains_key(&stream)
            && self.rounds().any(|(_, round)| round.terms.priority == Priority::Normal && round.fresh.left > 0)
        {
            self.lease_urgent_jobs(now);
            [1, 2].into_iter().for_each(|batches_a_thread| self.fill(stream, batches_a_thread, now));
        } else {
            self.dispatch(now);
        }
    }

    /// A run cannot go on without its urgent jobs, so they wait for no room: each thread takes up to two, and does them next. They
    /// go to the workers that have the fewest, and of those to the quickest.
    fn lease_urgent_jobs(&mut self, now: Instant) {
        let has_urgent_jobs = |queue: &Queue| {
            queue.rounds.values().any(|round| round.terms.priority == Priority::Urgent && round.waiting() > 0)
        };
        while let Some(queue) = self.queues.iter().find_map(|(&id, queue)| has_urgent_jobs(queue).then_some(id)) {
            let load = |stream: &Connected| {
                let pace = stream.pace(queue, Priority::Urgent);
                (stream.urgent_leases() as f64 / f64::from(stream.worker.threads), pace.unwrap_or(f64::MAX))
            };
            let ready = self.streams.iter().filter(|(_, stream)| stream.has_room_for_urgent_job());
            let mut ready: Vec<_> = ready.map(|(&id, stream)| (load(stream), stream.has_room(1), id)).collect();
            ready.sort_by(|(a, ..), (b, ..)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            if !ready.into_iter().any(|(_, is_idle, id)| self.lease_to(id, true, is_idle, now)) {
                break;
            }
        }
    }

    fn fill(&mut self, id: StreamId, batches_a_thread: usize, now: Instant) {
        while self.streams[&id].has_room(batches_a_thread) && self.lease_to(id, false, batches_a_thread == 1, now) {}
    }

    /// The rounds with jobs waiting for this worker, most deserving first.
    fn candidates(&self, stream: StreamId, urgent: bool, for_idle_thread: bool) -> Vec<(QueueId, RoundId)> {
        let abilities = &self.streams[&stream].abilities;
        let mut ranked = Vec::new();
        for (&queue_id, queue) in &self.queues {
            let with_jobs = queue.rounds.iter().filter(|(_, round)| round.waiting() > 0);
            for (&round_id, round) in with_jobs.filter(|(_, round)| round.can_go_to(stream, abilities)) {
                let is_filler = round.terms.priority == Priority::Background
                    && round.jobs.generation() + BACKGROUND_GRACE > queue.generation;
                if (for_idle_thread || !is_filler) && (round.terms.priority == Priority::Urgent) == urgent {
                    ranked.push((is_filler, queue.turn, queue_id, round_id));
                }
            }
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        ranked.into_iter().map(|(.., queue, round)| (queue, round)).collect()
    }

    /// Leases one batch, of `urgent` jobs or of others, if there is one that this worker may have.
    fn lease_to(&mut self, stream_id: StreamId, urgent: bool, for_idle_thread: bool, now: Instant) -> bool {
        let id = LeaseId(self.next_id());
        let candidates = self.candidates(stream_id, urgent, for_idle_thread);
        let rounds = candidates.iter().map(|(queue, round)| &self.queues[queue].rounds[round]);
        let foreground_waiting: usize =
            rounds.filter(|round| round.terms.priority != Priority::Background).map(ScheduledRound::waiting).sum();
        for (queue_id, round_id) in candidates {
            let queue = &self.queues[&queue_id];
            let round = &queue.rounds[&round_id];
            let priority = round.terms.priority;
            // Where the coordinator cannot stand in for a slow worker's audits, that worker has to do them.
            let hedged = self.streams[&stream_id].is_in_doubt((queue_id, queue), priority)
                && round.can_be_refereed(&self.own_abilities);
            let Timing { limit, pace: usual, .. } = *queue.timing(priority);
            let has_urgent_jobs = queue.timing(Priority::Urgent).pace.0.is_some();
            if limit.is_some_and(|limit| !shares::is_below(&self.streams, limit)) {
                continue;
            }
            let (Some(stream), Some(queue)) = (self.streams.get_mut(&stream_id), self.queues.get_mut(&queue_id)) else {
                break;
            };
            let Some(round) = queue.rounds.get_mut(&round_id) else { break };
            let waiting = foreground_waiting.max(round.waiting());
            let threads = able_threads(&self.threads, &round.terms.needs);
            let longest = pace::longest_batch(round.has_model, has_urgent_jobs, threads);
            // A worker that has not shown its pace may be a very slow one.
            let own = stream.pace(queue_id, priority);
            let share = round.jobs.len().div_ceil(threads).max(round.terms.worthwhile_batch);
            let size = pace::batch_size(own, longest, share, waiting, threads).min(round.terms.largest_batch);
            let holds_nothing = stream.leases.is_empty();
            let taker = Taker { worker: stream.worker.id, holds_nothing, for_idle_thread, is_in_doubt: hedged };
            let genomes = stream.genomes.entry(queue_id).or_default();
            let (jobs, alone) = match round.offer(taker, (round_id, genomes), size) {
                Offer::Jobs(jobs) => (jobs, false),
                Offer::Alone(job) => (vec![job], true),
                Offer::Wait => break,
                Offer::Nothing => continue,
            };
            queue.served += jobs.len() as f64 * usual.0.unwrap_or(0.01);
            if queue.served > queue.turn + LONGEST_TURN {
                queue.turn = queue.served;
            }
            let model = round.has_model.then(|| queue.model.clone());
            let batch =
                Batch { id: id.0, jobs: Arc::clone(&round.jobs), indices: jobs.clone(), model, announce: alone };
            // If the stream has just ended, `leave` is about to free the lease.
            let _ = stream.orders.send(Order::Batch(batch));
            stream.leases.push(Lease {
                id,
                queue: queue_id,
                round: round_id,
                priority,
                games: round.terms.games_a_job * jobs.len() as u64,
                jobs,
                issued: now,
                alone,
                hedged,
                started: false,
                overdue: false,
                in_play_since: None,
                limit,
                called_off: false,
            });
            self.metrics.batches.inc();
            return true;
        }
        false
    }

    /// Offers the jobs of overdue leases to other workers. Call it several times a second.
    pub fn tick(&mut self, now: Instant) {
        self.share_threads(now);
        let idle: Vec<&Connected> = self.streams.values().filter(|stream| stream.leases.is_empty()).collect();
        let has_idle_worker = !idle.is_empty();
        let can_take = |round: &ScheduledRound| idle.iter().any(|stream| stream.abilities.cover(&round.terms.needs));
        let has_idle_taker: HashMap<RoundId, bool> = self.rounds().map(|(&id, round)| (id, can_take(round))).collect();
        for stream in self.streams.values_mut() {
            // While another worker that could do them idles, a slow one is held to the usual pace, and an unknown pace is no excuse.
            let expected = |lease: &Lease| {
                let own = stream.pace(lease.queue, lease.priority);
                let usual = self.queues.get(&lease.queue).and_then(|queue| queue.timing(lease.priority).pace.0);
                let someone_idles = has_idle_taker.get(&lease.round).copied().unwrap_or(has_idle_worker);
                let seconds = if someone_idles && lease.limit.is_none() { usual.or(Some(0.0)) } else { own.or(usual) };
                seconds.map(|seconds| seconds * lease.jobs.len() as f64)
            };
            // A lease may have had to wait for the longest of the others, but is not left behind a long job.
            let longest =
                stream.leases.iter().filter(|lease| lease.limit.is_none()).filter_map(expected).fold(0.0, f64::max);
            let is_late = |lease: &Lease| {
                let round = self.queues.get(&lease.queue).and_then(|queue| queue.rounds.get(&lease.round));
                let holders = round.map_or(1, |round| round.holders(lease.jobs[0]));
                expected(lease).is_some_and(|seconds| now - lease.issued > pace::patience(seconds + longest, holders))
            };
            let late = stream.leases.iter().filter(|lease| !lease.overdue && is_late(lease));
            let blamed: HashSet<LeaseId> = late.map(|lease| lease.id).collect();
            for lease in stream.leases.iter_mut().filter(|lease| blamed.contains(&lease.id)) {
                lease.overdue = true;
                if let Some(round) = round_of(&mut self.queues, lease) {
                    let reissued = lease.jobs.iter().filter(|&&job| round.stop_waiting_for(job)).count();
                    self.metrics.reissued_games.inc_by(reissued as u64);
                }
            }
        }
        self.set_trusted_paces();
        self.end_stranded_rounds(now);
        self.report_shortages();
        self.dispatch(now);
    }

    fn report_shortages(&mut self) {
        for queue in self.queues.values_mut() {
            let shortage_of = |round: &ScheduledRound| {
                let able = || self.streams.iter().filter(|&(&id, stream)| round.can_go_to(id, &stream.abilities));
                if able().next().is_none() {
                    return (!self.streams.is_empty()).then_some(Shortage::Worker(round.terms.needs.clone()));
                }
                let is_unchecked = !round.can_be_refereed(&self.own_abilities) && round.awaits_an_audit();
                (is_unchecked && !are_several(able().map(|(_, stream)| stream))).then_some(Shortage::Auditor)
            };
            let shortage = queue.rounds.values().find_map(shortage_of);
            if queue.shortage != shortage {
                queue.shortage.clone_from(&shortage);
                let _ = queue.events.send(Event::Short(shortage));
            }
        }
    }
}
