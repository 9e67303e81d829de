//! One round in the scheduler: which of its jobs are wanted, who holds them, and when a result counts.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use blondie_engine::{Abilities, RunModel};
use blondie_store::WorkerId;

use super::fresh::{FreshJobs, WorkerGenomes};
use super::{RoundId, StreamId};
use crate::jobs::{Claim, Jobs, Terms};
use crate::metrics::Metrics;

/// After this many of its holders have died, a job is done alone, so that a further death shows it to be the cause.
const DEATHS_TO_SUSPECT: u8 = 2;

/// After this many workers have died while doing a job alone, the job is the cause. Chance kills do not come so often.
pub(super) const CRASHES_TO_FAIL: u8 = 8;

/// How far a worker looks for a second copy that it may do, which keeps a lease cheap when many are waiting.
const LOOK_AHEAD: usize = 1024;

/// What has become of a job.
#[derive(Debug)]
pub(crate) enum Comparison {
    Accepted(Claim),
    /// The claims differ, or there is no second worker to ask. The coordinator has to do it.
    Referred(Vec<Claim>),
}

#[derive(Default)]
struct JobState {
    done: bool,
    audited: bool,
    /// Whether the job is in [`ScheduledRound::again`].
    queued: bool,
    /// Whether any of the job's holders has been late with it.
    was_late: bool,
    deaths: u8,
    crashes: u8,
    holders: Vec<WorkerId>,
    /// The first result of an audited job.
    claim: Option<Box<Claim>>,
}

impl JobState {
    fn has_been_with(&self, worker: WorkerId) -> bool {
        self.holders.contains(&worker) || self.claim.as_ref().is_some_and(|claim| claim.worker.id == worker)
    }
}

/// A worker that could take some jobs.
#[derive(Clone, Copy)]
pub(super) struct Taker {
    pub worker: WorkerId,
    pub holds_nothing: bool,
    pub for_idle_thread: bool,
    /// Whether the worker may be too slow to wait for.
    pub is_in_doubt: bool,
}

/// What a round has for a worker.
pub(super) enum Offer {
    Jobs(Vec<usize>),
    /// A suspect, to be done with nothing else.
    Alone(usize),
    /// A suspect is next, so the worker has to finish what it holds first.
    Wait,
    Nothing,
}

/// The workers that have refused a round.
#[derive(Default)]
pub(super) struct Refusals {
    streams: Vec<StreamId>,
    /// What the run fails with, unless another worker does the round.
    pub worst: Option<Fault>,
    /// Since when no worker has been left.
    pub stranded_since: Option<Instant>,
}

/// Why a run fails.
#[derive(Debug)]
pub(crate) struct Fault {
    pub is_of_the_model: bool,
    pub sentence: String,
}

impl Refusals {
    /// A model's first error is kept before any other fault.
    pub fn add(&mut self, stream: StreamId, fault: Option<Fault>) {
        self.streams.push(stream);
        let earlier = self.worst.take();
        self.worst = if earlier.as_ref().is_some_and(|own| own.is_of_the_model) { earlier } else { fault.or(earlier) };
    }
}

pub(super) struct ScheduledRound {
    pub jobs: Arc<dyn Jobs>,
    pub terms: Terms,
    pub has_model: bool,
    pub refusals: Refusals,
    /// The endgame tables among the round's needs.
    tables: Abilities,
    states: Vec<JobState>,
    /// Jobs that nobody has had yet.
    pub fresh: FreshJobs,
    /// Jobs that want another worker: lost, overdue or audited ones. They go first.
    again: VecDeque<usize>,
    /// Jobs that a worker in doubt has. They go last, and only to threads that would idle.
    hedged: Vec<usize>,
    pub undecided: usize,
}

impl ScheduledRound {
    /// `wanted` lists the jobs to do, each with whether it is audited.
    pub fn new(
        jobs: Arc<dyn Jobs>,
        wanted: impl Iterator<Item = (usize, bool)>,
        model: &RunModel,
        metrics: &Metrics,
    ) -> Self {
        let mut states: Vec<JobState> = (0..jobs.len()).map(|_| JobState::default()).collect();
        let mut terms = jobs.terms(metrics);
        let has_model = terms.needs.has_model();
        if has_model && model.fingerprint.is_some() {
            terms.needs.add_fingerprint();
        }
        let mut is_fresh = vec![false; jobs.len()];
        for (index, audited) in wanted {
            // A model's arithmetic may differ between machines.
            states[index].audited = audited && !has_model;
            is_fresh[index] = true;
        }
        let fresh = FreshJobs::new(is_fresh, (0..jobs.len()).map(|index| jobs.genome_pair(index)));
        Self {
            refusals: Refusals::default(),
            tables: terms.needs.tables(),
            jobs,
            terms,
            has_model,
            states,
            undecided: fresh.left,
            fresh,
            again: VecDeque::new(),
            hedged: Vec::new(),
        }
    }

    /// Such as `generation 3, the batch from game 17`.
    pub fn place_of(&self, batch: &[usize]) -> String {
        let prefix = if batch.len() == 1 { "" } else { "the batch from " };
        format!("generation {}, {prefix}{}", self.jobs.generation(), self.jobs.name_of(batch[0]))
    }

    /// Whether a stream with these abilities may be given the round's jobs.
    pub fn can_go_to(&self, stream: StreamId, abilities: &Abilities) -> bool {
        abilities.cover(&self.terms.needs) && !self.refusals.streams.contains(&stream)
    }

    /// Whether a coordinator with these abilities can do the round's jobs.
    pub fn can_be_refereed(&self, own: &Abilities) -> bool {
        own.cover(&self.tables)
    }

    /// Whether a job has one result, and waits for a second.
    pub fn awaits_an_audit(&self) -> bool {
        self.again.iter().any(|&index| self.states[index].claim.is_some())
    }

    /// How many jobs are waiting for a worker.
    pub fn waiting(&self) -> usize {
        self.fresh.left + self.again.len() + self.hedged.len()
    }

    /// Leases up to `size` jobs to a worker. `id` is the round's own, and `held` has the worker's genomes of the round's run.
    pub fn offer(&mut self, taker: Taker, (id, held): (RoundId, &mut WorkerGenomes), size: usize) -> Offer {
        let Taker { worker, holds_nothing, for_idle_thread, is_in_doubt } = taker;
        let mut taken = Vec::new();
        let mut place = 0;
        while taken.len() < size && place < self.again.len().min(LOOK_AHEAD) {
            let index = self.again[place];
            let job = &mut self.states[index];
            let passes = job.has_been_with(worker) || is_in_doubt && (job.claim.is_some() || !job.holders.is_empty());
            let suspect = job.deaths >= DEATHS_TO_SUSPECT;
            if !job.done && (passes || suspect && !taken.is_empty()) {
                place += 1;
                continue;
            }
            if !job.done && suspect && !holds_nothing {
                return Offer::Wait;
            }
            self.again.remove(place);
            job.queued = false;
            if !job.done {
                job.holders.push(worker);
                if suspect {
                    return Offer::Alone(index);
                }
                taken.push(index);
            }
        }
        while taken.len() < size
            && let Some(index) = self.fresh.take(id, held)
        {
            self.states[index].holders.push(worker);
            if self.states[index].audited {
                self.queue_again(index);
            }
            taken.push(index);
        }
        // In the planned order, jobs that share a player are next to each other.
        taken.sort_unstable();
        if is_in_doubt {
            self.hedged.extend(&taken);
        } else if taken.is_empty() && for_idle_thread {
            self.hedged.retain(|&index| !self.states[index].done);
            taken.extend(self.hedged.extract_if(.., |&mut index| !self.states[index].has_been_with(worker)).take(size));
            taken.iter().for_each(|&index| self.states[index].holders.push(worker));
        }
        if taken.is_empty() { Offer::Nothing } else { Offer::Jobs(taken) }
    }

    /// Offers an undecided job to one more worker, and says whether that is news.
    pub fn queue_again(&mut self, index: usize) -> bool {
        let job = &mut self.states[index];
        let news = !job.done && !job.queued;
        if news {
            job.queued = true;
            self.again.push_back(index);
        }
        news
    }

    /// [`Self::queue_again`] for a job whose holder is late, and is not waited for from now on.
    pub fn stop_waiting_for(&mut self, index: usize) -> bool {
        self.states[index].was_late = true;
        self.queue_again(index)
    }

    /// How many workers hold a job.
    pub fn holders(&self, index: usize) -> usize {
        self.states[index].holders.len()
    }

    fn release(&mut self, index: usize, worker: WorkerId) -> &mut JobState {
        let job = &mut self.states[index];
        job.holders.retain(|&holder| holder != worker);
        job.holders.shrink_to_fit();
        job
    }

    /// Takes back a job from a worker that has left, or `died`, or died `doing_it_alone`. Says whether the job
    /// has now crashed too many.
    pub fn take_back(&mut self, index: usize, worker: WorkerId, died: bool, doing_it_alone: bool) -> bool {
        let job = self.release(index, worker);
        job.deaths = job.deaths.saturating_add(died.into());
        job.crashes = job.crashes.saturating_add((died && doing_it_alone).into());
        let fatal = !job.done && job.crashes >= CRASHES_TO_FAIL;
        self.queue_again(index);
        fatal
    }

    /// Takes a result. The first one decides a job, unless it is audited: then it takes two workers.
    pub fn report(&mut self, index: usize, claim: Claim) -> Option<Comparison> {
        let job = self.release(index, claim.worker.id);
        let verdict = match job.claim.take() {
            _ if job.done => return None,
            None if !job.audited => Comparison::Accepted(claim),
            Some(first) if first.worker.id != claim.worker.id => match first.product == claim.product {
                true => Comparison::Accepted(*first),
                false => Comparison::Referred(vec![*first, claim]),
            },
            _ => {
                job.claim = Some(Box::new(claim));
                if job.holders.is_empty() || job.was_late {
                    self.queue_again(index);
                }
                return None;
            }
        };
        job.done = true;
        self.undecided -= 1;
        Some(verdict)
    }

    pub fn audit(&mut self, index: usize) {
        self.states[index].audited = true;
    }

    pub fn is_audited(&self, index: usize) -> bool {
        self.states[index].audited
    }

    /// Gives up waiting for a second worker, for every job that has one result.
    pub fn refer_waiting(&mut self) -> Vec<(usize, Comparison)> {
        let mut referred = Vec::new();
        let mut still_waits = |&index: &usize| {
            let job = &mut self.states[index];
            if let Some(claim) = job.claim.take() {
                job.done = true;
                referred.push((index, Comparison::Referred(vec![*claim])));
            }
            !job.done
        };
        self.again.retain(&mut still_waits);
        self.hedged.retain(still_waits);
        self.undecided -= referred.len();
        referred
    }
}
