//! Hands out leases, and notices the overdue ones.

use std::collections::HashSet;
use std::time::Instant;

use blondie_engine::Abilities;
use blondie_store::Purpose;

use super::audits::are_several;
use super::job::{Job, Offer, Taker};
use super::{
    Connected, Event, JobId, Lease, LeaseId, Queue, QueueId, Scheduler, Shortage, StreamId, able_threads, job_of, pace,
    shares,
};

/// Curve games only fill idle threads until they are this many generations old. Then they go first, or a cluster
/// that is never idle would never play them.
const CURVE_GRACE: u32 = 4;

/// In seconds of play.
const LONGEST_TURN: f64 = 1.0;

/// Going through so many workers costs less than a batch's messages.
const FEW_WORKERS: usize = 16;

impl Connected {
    fn pieces(&self) -> usize {
        self.leases.iter().filter(|lease| lease.purpose == Purpose::Training && lease.limit.is_none()).count()
    }

    fn has_room_for_a_piece(&self) -> bool {
        self.pieces() < 2 * self.free_threads() && self.takes_more()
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
    /// Gives a batch to every idle thread, and then a second to fetch while it plays the first.
    pub(super) fn dispatch(&mut self, now: Instant) {
        self.refer_stranded_audits();
        self.deal_pieces(now);
        for batches_a_thread in [1, 2] {
            if !self.has_waiting_games() {
                return;
            }
            let ready: Vec<StreamId> = self
                .streams
                .iter()
                .filter(|(_, stream)| stream.has_room(batches_a_thread))
                .map(|(id, _)| *id)
                .collect();
            for id in ready {
                self.fill(id, batches_a_thread, now);
            }
        }
    }

    /// [`Self::dispatch`] when one worker has reported. While games wait that nobody has had, all others have all that they can
    /// take, so a large cluster is not gone through for each batch.
    pub(super) fn dispatch_after_report(&mut self, stream: StreamId, now: Instant) {
        let mut jobs = self.queues.values().flat_map(|queue| queue.jobs.values());
        let is_simple = self.streams.len() > FEW_WORKERS && self.queues.values().all(|queue| queue.limits.is_empty());
        if is_simple
            && self.streams.contains_key(&stream)
            && jobs
                .any(|job| job.purpose != Purpose::Curve && job.purpose != Purpose::Training && job.has_fresh_games())
        {
            self.deal_pieces(now);
            [1, 2].into_iter().for_each(|batches_a_thread| self.fill(stream, batches_a_thread, now));
        } else {
            self.dispatch(now);
        }
    }

    /// A run cannot go on without its pieces, so they wait for no room: each thread takes up to two, and does them next. They
    /// go to the workers that have the fewest, and of those to the quickest.
    fn deal_pieces(&mut self, now: Instant) {
        let has_pieces =
            |queue: &Queue| queue.jobs.values().any(|job| job.purpose == Purpose::Training && job.waiting() > 0);
        while let Some(queue) = self.queues.iter().find_map(|(&id, queue)| has_pieces(queue).then_some(id)) {
            let load = |stream: &Connected| {
                let pace = stream.paces.get(&(queue, Purpose::Training)).and_then(|pace| pace.0);
                (stream.pieces() as f64 / f64::from(stream.worker.threads), pace.unwrap_or(f64::MAX))
            };
            let ready = self.streams.iter().filter(|(_, stream)| stream.has_room_for_a_piece());
            let mut ready: Vec<_> = ready.map(|(&id, stream)| (load(stream), stream.has_room(1), id)).collect();
            ready.sort_by(|(a, ..), (b, ..)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            if !ready.into_iter().any(|(_, is_idle, id)| self.lease_to(id, true, is_idle, now)) {
                break;
            }
        }
    }

    fn has_waiting_games(&self) -> bool {
        self.queues.values().flat_map(|queue| queue.jobs.values()).any(|job| job.waiting() > 0)
    }

    fn fill(&mut self, id: StreamId, batches_a_thread: usize, now: Instant) {
        while self.streams[&id].has_room(batches_a_thread) && self.lease_to(id, false, batches_a_thread == 1, now) {}
    }

    /// The jobs with games waiting for this worker, most deserving first.
    fn candidates(&self, stream: StreamId, trains: bool, for_idle_thread: bool) -> Vec<(QueueId, JobId)> {
        let abilities = self.streams[&stream].abilities;
        let mut ranked = Vec::new();
        for (&queue_id, queue) in &self.queues {
            for (&job_id, job) in
                queue.jobs.iter().filter(|(_, job)| job.waiting() > 0 && job.can_go_to(stream, abilities))
            {
                let is_filler = job.purpose == Purpose::Curve && job.work.generation() + CURVE_GRACE > queue.generation;
                if (for_idle_thread || !is_filler) && (job.purpose == Purpose::Training) == trains {
                    ranked.push((is_filler, queue.turn, queue_id, job_id));
                }
            }
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        ranked.into_iter().map(|(.., queue, job)| (queue, job)).collect()
    }

    /// Leases one batch of games, or one piece if it `trains`, if there is one that this worker may have.
    fn lease_to(&mut self, stream_id: StreamId, trains: bool, for_idle_thread: bool, now: Instant) -> bool {
        let id = LeaseId(self.next_id());
        let candidates = self.candidates(stream_id, trains, for_idle_thread);
        let jobs = candidates.iter().map(|(queue, job)| &self.queues[queue].jobs[job]);
        let selection_waiting: usize = jobs.filter(|job| job.purpose != Purpose::Curve).map(Job::waiting).sum();
        for (queue_id, job_id) in candidates {
            let queue = &self.queues[&queue_id];
            // Where the coordinator cannot stand in for a slow worker's audits, that worker has to play them.
            let hedged = self.streams[&stream_id].is_in_doubt((queue_id, queue), queue.jobs[&job_id].purpose)
                && queue.jobs[&job_id].can_be_refereed(self.own_abilities);
            let limit = queue.limits.get(&queue.jobs[&job_id].purpose).copied();
            if limit.is_some_and(|limit| !shares::is_below(&self.streams, limit)) {
                continue;
            }
            let (Some(stream), Some(queue)) = (self.streams.get_mut(&stream_id), self.queues.get_mut(&queue_id)) else {
                break;
            };
            let Some(job) = queue.jobs.get_mut(&job_id) else { break };
            let purpose = job.purpose;
            let usual = queue.paces.get(&purpose).and_then(|pace| pace.0);
            let own = stream.paces.get(&(queue_id, purpose)).and_then(|pace| pace.0);
            // A worker that has not shown its pace may be a very slow one.
            let waiting = selection_waiting.max(job.waiting());
            let threads = able_threads(&self.threads, job.needs);
            let longest = pace::longest_batch(job.needs, queue.paces.contains_key(&Purpose::Training), threads);
            let size = pace::batch_size(own, longest, job.work.len(), waiting, threads).min(job.largest_batch);
            let taker = Taker {
                worker: stream.worker.id,
                holds_nothing: stream.leases.is_empty(),
                for_idle_thread,
                is_in_doubt: hedged,
            };
            let (games, alone) = match job.offer(taker, (job_id, stream.hands.entry(queue_id).or_default()), size) {
                Offer::Games(games) => (games, false),
                Offer::Alone(game) => (vec![game], true),
                Offer::Wait => break,
                Offer::Nothing => continue,
            };
            queue.served += games.len() as f64 * usual.unwrap_or(0.01);
            if queue.served > queue.turn + LONGEST_TURN {
                queue.turn = queue.served;
            }
            let model = job.needs.has_model().then(|| queue.model.clone());
            // If the stream has just ended, `leave` is about to free the lease.
            let _ = stream.orders.send(job.work.order(id, &games, model, alone));
            let queue = queue_id;
            let job = job_id;
            stream.leases.push(Lease {
                id,
                queue,
                job,
                purpose,
                games,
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

    /// Offers the games of overdue leases to other workers. Call it several times a second.
    pub fn tick(&mut self, now: Instant) {
        self.share_threads(now);
        let idle: HashSet<Abilities> =
            self.streams.values().filter(|stream| stream.leases.is_empty()).map(|stream| stream.abilities).collect();
        for stream in self.streams.values_mut() {
            // While another worker that could play them idles, a slow one is held to the usual pace, and an unknown pace is no excuse.
            let expected = |lease: &Lease| {
                let own = stream.paces.get(&(lease.queue, lease.purpose)).and_then(|pace| pace.0);
                let usual = self.queues.get(&lease.queue).and_then(|queue| queue.paces.get(&lease.purpose)?.0);
                let job = self.queues.get(&lease.queue).and_then(|queue| queue.jobs.get(&lease.job));
                let someone_idles = idle.iter().any(|abilities| job.is_none_or(|job| abilities.cover(job.needs)));
                let seconds = if someone_idles && lease.limit.is_none() { usual.or(Some(0.0)) } else { own.or(usual) };
                seconds.map(|seconds| seconds * lease.games.len() as f64)
            };
            // A lease may have had to wait for the longest of the others, but is not left behind a long game.
            let longest =
                stream.leases.iter().filter(|lease| lease.limit.is_none()).filter_map(expected).fold(0.0, f64::max);
            let mut blamed = HashSet::new();
            for lease in stream.leases.iter().filter(|lease| !lease.overdue) {
                let Some(seconds) = expected(lease) else { continue };
                let job = self.queues.get(&lease.queue).and_then(|queue| queue.jobs.get(&lease.job));
                let holders = job.map_or(1, |job| job.holders(lease.games[0]));
                if now - lease.issued > pace::patience(seconds + longest, holders) {
                    blamed.insert(lease.id);
                }
            }
            for lease in stream.leases.iter_mut().filter(|lease| blamed.contains(&lease.id)) {
                lease.overdue = true;
                if let Some(job) = job_of(&mut self.queues, lease) {
                    self.metrics
                        .reissued_games
                        .inc_by(lease.games.iter().filter(|&&game| job.stop_waiting_for(game)).count() as u64);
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
            let shortage_of = |job: &Job| {
                let able = || self.streams.iter().filter(|&(&id, stream)| job.can_go_to(id, stream.abilities));
                if able().next().is_none() {
                    return (!self.streams.is_empty()).then_some(Shortage::Worker(job.needs));
                }
                let is_unchecked = !job.can_be_refereed(self.own_abilities) && job.awaits_an_audit();
                (is_unchecked && !are_several(able().map(|(_, stream)| stream))).then_some(Shortage::Auditor)
            };
            let shortage = queue.jobs.values().find_map(shortage_of);
            if std::mem::replace(&mut queue.shortage, shortage) != shortage {
                let _ = queue.events.send(Event::Short(shortage));
            }
        }
    }
}
