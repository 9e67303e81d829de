//! Lets many searches take turns on one thread, so that one call of a model judges the leaves of all of them.
//!
//! Each search runs in a lane, which is a coroutine with a stack of its own. A lane pauses when its search needs values.
//! The search is the same code as any other's, and knows nothing of that.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use blondie_draughts::{Color, Family, Move, Position};
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};

use super::{Batch, Judge, Score};
use crate::network::{Genome, ONE};

/// Far above what the deepest search takes. Only the pages that are used cost memory.
const STACK_BYTES: usize = 1 << 20;

/// Judges positions by arithmetic that is not the engine's, such as a function in the user's program.
pub trait Model: Send + Sync {
    /// Fills in what each of some boards is worth to its side to move, by the weights of a `genome` of the kind
    /// [`crate::Kind::Model`]. The boards are [`Position::append_cells`] of each in turn, and no value may be beyond
    /// [`Lane::MAX_VALUE`]. It keeps the cause of a failure for its owner.
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed>;
}

/// A [`Model`] could not judge some boards, which has ended all its lanes.
#[derive(Debug, PartialEq, Eq)]
pub struct ModelFailed;

/// What a paused lane waits for.
#[derive(Default)]
struct Leaves {
    genome: Option<Genome>,
    boards: Vec<i8>,
    values: Vec<f32>,
    /// The lane's share of the time of the call that has judged its boards.
    cost: Duration,
}

/// The place of one search among those that take turns.
pub struct Lane<'a> {
    yielder: &'a Yielder<(), ()>,
    leaves: &'a RefCell<Leaves>,
    /// When the lane last went on, and its time before that.
    clock: RefCell<(Instant, Duration)>,
}

impl Lane<'_> {
    /// The largest value of a board, and the negative of the smallest. Scores count in steps of 2⁻¹⁸.
    pub const MAX_VALUE: f32 = 7000.0;

    /// Does some tasks on this thread, each in a lane, until all have ended. If the model fails, the tasks that have not
    /// ended are dropped where they have paused.
    pub fn run_all<F: FnOnce(&Lane<'_>)>(
        tasks: impl IntoIterator<Item = F>,
        model: &dyn Model,
    ) -> Result<(), ModelFailed> {
        let tasks = Vec::from_iter(tasks);
        let all_leaves: Vec<RefCell<Leaves>> = tasks.iter().map(|_| RefCell::default()).collect();
        let start = |(task, leaves): (F, _)| {
            let body = move |yielder: &Yielder<(), ()>, ()| {
                task(&Lane { yielder, leaves, clock: RefCell::new((Instant::now(), Duration::ZERO)) });
            };
            let stack = DefaultStack::new(STACK_BYTES).expect("there is memory for a stack");
            // SAFETY: the coroutine is ended or dropped in this function, before anything that it borrows.
            #[allow(unsafe_code)]
            (unsafe { Coroutine::with_stack_unchecked(stack, body) }, leaves)
        };
        let mut lanes: Vec<_> = tasks.into_iter().zip(&all_leaves).map(start).collect();
        let mut batch = Leaves::default();
        while !lanes.is_empty() {
            lanes.retain_mut(|(lane, _)| lane.resume(()).as_yield().is_some());
            let network = |leaves: &RefCell<Leaves>| leaves.borrow().genome.as_ref().map(Genome::hash);
            lanes.sort_by_key(|(_, leaves)| network(leaves));
            for group in lanes.chunk_by(|(_, one), (_, next)| network(one) == network(next)) {
                batch.judge(group.iter().map(|(_, leaves)| *leaves), model)?;
            }
        }
        Ok(())
    }

    /// How long the lane has run, with its share of the model's time.
    pub fn time(&self) -> Duration {
        let (resumed, before) = *self.clock.borrow();
        before + resumed.elapsed()
    }

    fn pause(&self) {
        let so_far = self.time();
        self.yielder.suspend(());
        self.clock.replace((Instant::now(), so_far + self.leaves.borrow().cost));
    }

    /// A judge that has this lane pause for the model's values.
    pub(crate) fn judge_by(&self, genome: &Genome) -> Pausing<'_> {
        self.leaves.borrow_mut().genome = Some(genome.clone());
        Pausing(self)
    }
}

impl Leaves {
    /// Gathers the leaves of some lanes that share a network, and hands each lane its values.
    fn judge<'a>(
        &mut self,
        group: impl Iterator<Item = &'a RefCell<Self>> + Clone,
        model: &dyn Model,
    ) -> Result<(), ModelFailed> {
        self.boards.clear();
        self.values.clear();
        for own in group.clone().map(RefCell::borrow) {
            self.boards.extend_from_slice(&own.boards);
            self.values.extend_from_slice(&own.values);
        }
        let genome = group.clone().find_map(|own| own.borrow().genome.clone()).ok_or(ModelFailed)?;
        let began = Instant::now();
        model.judge(&genome, &self.boards, &mut self.values)?;
        let each = began.elapsed() / self.values.len() as u32;
        let mut values = self.values.iter();
        for mut own in group.map(RefCell::borrow_mut) {
            own.values.iter_mut().zip(&mut values).for_each(|(slot, value)| *slot = *value);
            own.cost = each * own.values.len() as u32;
        }
        Ok(())
    }
}

/// The judge of a search in a lane.
pub(crate) struct Pausing<'a>(&'a Lane<'a>);

impl Judge for Pausing<'_> {
    const CACHED: bool = true;
    const IS_SLOW: bool = true;

    fn start(&mut self, _: &Position) {}

    fn descend<F: Family>(&mut self, _: usize, _: &Position<F>, _: Move) {}

    #[inline(never)]
    fn judge<F: Family>(&mut self, _: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]) {
        let Batch { moves, reply } = batch;
        let mut leaves = self.0.leaves.borrow_mut();
        leaves.boards.clear();
        leaves.values.resize(moves.len(), 0.0);
        for child in moves.iter().map(|&played| position.after(played)) {
            reply.map_or(child, |reply| child.after(reply)).append_cells(&mut leaves.boards);
        }
        drop(leaves);
        self.0.pause();
        let for_white = if (position.turn() == Color::White) == reply.is_some() { ONE } else { -ONE };
        for (score, value) in scores.iter_mut().zip(&self.0.leaves.borrow().values) {
            *score = (value.clamp(-Lane::MAX_VALUE, Lane::MAX_VALUE) * for_white) as Score;
        }
    }
}
