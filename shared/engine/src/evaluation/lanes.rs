//! Lets many searches take turns on one thread, so that one call of a model judges the leaves of all of them.
//!
//! Each search runs in a lane, which is a coroutine with a stack of its own. A lane pauses when its search needs values.
//! The search is the same code as any other's, and knows nothing of that.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};

use super::leaves::{Leaves, Model, ModelFailed};
use crate::network::Genome;

/// Far above what the deepest search takes. Only the pages that are used cost memory.
const STACK_BYTES: usize = 1 << 20;

/// The leaves of so many genomes are kept while no search uses them. Each side of a game needs its own again at its next move.
const KEPT_GENOMES: usize = 16;

pub(super) type SharedLeaves = Rc<RefCell<Leaves>>;

/// The place of one search among those that take turns.
pub struct Lane<'a> {
    yielder: &'a Yielder<(), ()>,
    model: &'a dyn Model,
    /// The leaves of each genome, the one that was used last at the end.
    genomes: &'a RefCell<Vec<SharedLeaves>>,
    /// When the lane last went on, and its time before that.
    clock: Cell<(Instant, Duration)>,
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
        let genomes = &RefCell::new(Vec::new());
        let start = |task: F| {
            let body = move |yielder: &Yielder<(), ()>, ()| {
                task(&Lane { yielder, model, genomes, clock: Cell::new((Instant::now(), Duration::ZERO)) });
            };
            let stack = DefaultStack::new(STACK_BYTES).expect("there is memory for a stack");
            // SAFETY: the coroutine is ended or dropped in this function, before anything that it borrows.
            #[allow(unsafe_code)]
            unsafe {
                Coroutine::with_stack_unchecked(stack, body)
            }
        };
        let mut lanes = Vec::from_iter(tasks.into_iter().map(start));
        while !lanes.is_empty() {
            lanes.retain_mut(|lane| lane.resume(()).as_yield().is_some());
            genomes.borrow().iter().try_for_each(|leaves| leaves.borrow_mut().judge(model))?;
        }
        Ok(())
    }

    /// How long the lane has run, with its share of the model's time.
    pub fn time(&self) -> Duration {
        let (resumed, before) = self.clock.get();
        before + resumed.elapsed()
    }

    /// Waits for the model's next call, to which this lane has added so many boards.
    pub(super) fn pause(&self, leaves: &SharedLeaves, boards: usize) {
        let so_far = self.time();
        leaves.borrow_mut().expect_lane();
        self.yielder.suspend(());
        self.clock.set((Instant::now(), so_far + leaves.borrow().cost * boards as u32));
    }

    pub(super) fn leaves_of(&self, genome: Genome) -> SharedLeaves {
        let mut genomes = self.genomes.borrow_mut();
        let known = genomes.iter().rposition(|leaves| leaves.borrow().genome == genome);
        let leaves = known.map(|place| genomes.remove(place));
        let leaves = leaves.unwrap_or_else(|| Rc::new(Leaves::new(genome, self.model).into()));
        let oldest_unused = genomes.iter().position(|leaves| Rc::strong_count(leaves) == 1);
        if let Some(place) = oldest_unused.filter(|_| genomes.len() >= KEPT_GENOMES) {
            genomes.remove(place);
        }
        genomes.push(Rc::clone(&leaves));
        leaves
    }
}
