//! One round in the scheduler: which of its games are wanted, who holds them, and when a result counts.

use std::collections::VecDeque;
use std::sync::Arc;

use blondie_engine::Abilities;
use blondie_methods::RunModel;
use blondie_store::{Purpose, WorkerId, WorkerInfo};

use super::deck::{Deck, Hand};
use super::refusals::Refusals;
use super::{JobId, Product, StreamId, Work};

/// After this many of its holders have died, a game is played alone, so that a further death can be laid at its door.
const DEATHS_TO_SUSPECT: u8 = 2;

/// After this many have died while playing it alone, the game is the cause. Chance kills do not come so often.
pub(super) const CRASHES_TO_FAIL: u8 = 8;

/// How far a worker looks for a second copy that it may play, which keeps a lease cheap when many are waiting.
const LOOK_AHEAD: usize = 1024;

/// A worker's word on a game.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub worker: Arc<WorkerInfo>,
    pub product: Product,
    /// Its share of its batch's CPU time.
    pub cpu_seconds: f64,
}

/// What has become of a game.
#[derive(Debug)]
pub(crate) enum Comparison {
    Accepted(Claim),
    /// Its claims differ, or there is no second worker to ask. The coordinator has to play it.
    Referred(Vec<Claim>),
}

#[derive(Default)]
struct Game {
    done: bool,
    audited: bool,
    /// Whether it is in [`Job::again`].
    queued: bool,
    /// Whether any of its holders has been late with it.
    was_late: bool,
    deaths: u8,
    crashes: u8,
    holders: Vec<WorkerId>,
    /// The first result of an audited game.
    claim: Option<Box<Claim>>,
}

impl Game {
    fn has_been_with(&self, worker: WorkerId) -> bool {
        self.holders.contains(&worker) || self.claim.as_ref().is_some_and(|claim| claim.worker.id == worker)
    }
}

/// A worker that could take some games.
#[derive(Clone, Copy)]
pub(super) struct Taker {
    pub worker: WorkerId,
    pub holds_nothing: bool,
    pub for_idle_thread: bool,
    /// Whether it may be too slow to wait for.
    pub is_in_doubt: bool,
}

/// What a job has for a worker.
pub(super) enum Offer {
    Games(Vec<usize>),
    /// A suspect, to be played with nothing else.
    Alone(usize),
    /// A suspect is next, so the worker has to finish what it holds first.
    Wait,
    Nothing,
}

pub(super) struct Job {
    pub work: Work,
    pub purpose: Purpose,
    /// What a worker has to know to be given any of its games.
    pub needs: Abilities,
    pub largest_batch: usize,
    pub refusals: Refusals,
    /// The endgame tables among its needs.
    tables: Abilities,
    games: Vec<Game>,
    /// Games that nobody has had yet.
    fresh: Deck,
    /// Games that want another worker: lost, overdue or audited ones. They go first.
    again: VecDeque<usize>,
    /// Games that a worker in doubt has. They go last, and only to threads that would idle.
    hedged: Vec<usize>,
    undecided: usize,
}

impl Job {
    /// `wanted` lists the games to play, each with whether it is audited.
    pub fn new(work: Work, purpose: Purpose, wanted: impl Iterator<Item = (usize, bool)>, model: &RunModel) -> Self {
        let mut games: Vec<Game> = (0..work.len()).map(|_| Game::default()).collect();
        let mut needs = work.needs();
        if needs.has_model() && model.fingerprint.is_some() {
            needs = needs | Abilities::FINGERPRINT;
        }
        let mut is_fresh = vec![false; work.len()];
        for (index, audited) in wanted {
            games[index].audited = audited && !needs.has_model();
            is_fresh[index] = true;
        }
        let fresh = Deck::new(is_fresh, work.players());
        Self {
            needs,
            refusals: Refusals::default(),
            tables: needs.tables(),
            largest_batch: work.largest_batch(),
            work,
            purpose,
            games,
            undecided: fresh.len(),
            fresh,
            again: VecDeque::new(),
            hedged: Vec::new(),
        }
    }

    /// Whether a stream with these abilities may be given its games.
    pub fn can_go_to(&self, stream: StreamId, abilities: Abilities) -> bool {
        abilities.cover(self.needs) && !self.refusals.include(stream)
    }

    /// Whether a coordinator with these abilities can play its games.
    pub fn can_be_refereed(&self, own: Abilities) -> bool {
        own.cover(self.tables)
    }

    /// Whether a game has one result, and waits for a second.
    pub fn awaits_an_audit(&self) -> bool {
        self.again.iter().any(|&index| self.games[index].claim.is_some())
    }

    pub fn is_decided(&self) -> bool {
        self.undecided == 0
    }

    /// How many games are waiting for a worker.
    pub fn waiting(&self) -> usize {
        self.fresh.len() + self.again.len() + self.hedged.len()
    }

    pub fn has_fresh_games(&self) -> bool {
        self.fresh.len() > 0
    }

    /// Leases up to `size` games to a worker. It takes its own `id`, and the worker's `hand` for its run.
    pub fn offer(&mut self, taker: Taker, (id, hand): (JobId, &mut Hand), size: usize) -> Offer {
        let Taker { worker, holds_nothing, for_idle_thread, is_in_doubt } = taker;
        let mut taken = Vec::new();
        let mut place = 0;
        while taken.len() < size && place < self.again.len().min(LOOK_AHEAD) {
            let index = self.again[place];
            let game = &mut self.games[index];
            let passes =
                game.has_been_with(worker) || is_in_doubt && (game.claim.is_some() || !game.holders.is_empty());
            let suspect = game.deaths >= DEATHS_TO_SUSPECT;
            if !game.done && (passes || suspect && !taken.is_empty()) {
                place += 1;
                continue;
            }
            if !game.done && suspect && !holds_nothing {
                return Offer::Wait;
            }
            self.again.remove(place);
            game.queued = false;
            if !game.done {
                game.holders.push(worker);
                if suspect {
                    return Offer::Alone(index);
                }
                taken.push(index);
            }
        }
        while taken.len() < size
            && let Some(index) = self.fresh.deal(id, hand)
        {
            self.games[index].holders.push(worker);
            if self.games[index].audited {
                self.queue_again(index);
            }
            taken.push(index);
        }
        // In the planned order, games that share a player are next to each other.
        taken.sort_unstable();
        if is_in_doubt {
            self.hedged.extend(&taken);
        } else if taken.is_empty() && for_idle_thread {
            self.hedged.retain(|&index| !self.games[index].done);
            taken.extend(self.hedged.extract_if(.., |&mut index| !self.games[index].has_been_with(worker)).take(size));
            taken.iter().for_each(|&index| self.games[index].holders.push(worker));
        }
        if taken.is_empty() { Offer::Nothing } else { Offer::Games(taken) }
    }

    /// Offers an undecided game to one more worker, and says whether that is news.
    pub fn queue_again(&mut self, index: usize) -> bool {
        let game = &mut self.games[index];
        let news = !game.done && !game.queued;
        if news {
            game.queued = true;
            self.again.push_back(index);
        }
        news
    }

    /// [`Self::queue_again`] for a game whose holder is late, and is not waited for from now on.
    pub fn stop_waiting_for(&mut self, index: usize) -> bool {
        self.games[index].was_late = true;
        self.queue_again(index)
    }

    /// How many workers hold a game.
    pub fn holders(&self, index: usize) -> usize {
        self.games[index].holders.len()
    }

    fn release(&mut self, index: usize, worker: WorkerId) -> &mut Game {
        let game = &mut self.games[index];
        game.holders.retain(|&holder| holder != worker);
        game.holders.shrink_to_fit();
        game
    }

    /// Takes back a game from a worker that has left, or `died`, or died `playing_it_alone`. Says whether the game
    /// has now crashed too many.
    pub fn take_back(&mut self, index: usize, worker: WorkerId, died: bool, playing_it_alone: bool) -> bool {
        let game = self.release(index, worker);
        game.deaths = game.deaths.saturating_add(died.into());
        game.crashes = game.crashes.saturating_add((died && playing_it_alone).into());
        let fatal = !game.done && game.crashes >= CRASHES_TO_FAIL;
        self.queue_again(index);
        fatal
    }

    /// Takes a result. The first one decides a game, unless it is audited: then it takes two workers.
    pub fn report(&mut self, index: usize, claim: Claim) -> Option<Comparison> {
        let game = self.release(index, claim.worker.id);
        let verdict = match game.claim.take() {
            _ if game.done => return None,
            None if !game.audited => Comparison::Accepted(claim),
            Some(first) if first.worker.id != claim.worker.id => match first.product == claim.product {
                true => Comparison::Accepted(*first),
                false => Comparison::Referred(vec![*first, claim]),
            },
            _ => {
                game.claim = Some(Box::new(claim));
                if game.holders.is_empty() || game.was_late {
                    self.queue_again(index);
                }
                return None;
            }
        };
        game.done = true;
        self.undecided -= 1;
        Some(verdict)
    }

    pub fn audit(&mut self, index: usize) {
        self.games[index].audited = true;
    }

    pub fn is_audited(&self, index: usize) -> bool {
        self.games[index].audited
    }

    /// Gives up waiting for a second worker, for every game that has one result.
    pub fn refer_waiting(&mut self) -> Vec<(usize, Comparison)> {
        let mut referred = Vec::new();
        let mut still_waits = |&index: &usize| {
            let game = &mut self.games[index];
            if let Some(claim) = game.claim.take() {
                game.done = true;
                referred.push((index, Comparison::Referred(vec![*claim])));
            }
            !game.done
        };
        self.again.retain(&mut still_waits);
        self.hedged.retain(still_waits);
        self.undecided -= referred.len();
        referred
    }
}
