//! The boards that a user's model has judged or is about to judge, for all the searches that share its weights.

use std::time::{Duration, Instant};

use blondie_draughts::{Color, Family, Position};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::network::Genome;

/// The values of earlier calls are forgotten once there are so many. A table of more would leave the CPU's cache.
const MOST_KEPT: usize = 2500;

/// So many lanes fill a call with the leaves that they need.
const MANY_LANES: usize = 48;

/// A subtree has several times the boards that its search needs. It pays if a call costs as much as so many boards. The first call
/// has no subtree and the next ones do, which shows that.
const BOARDS_A_CALL_COSTS: u32 = 8;
const TRIAL_CALLS: u32 = 4;

/// Judges positions by arithmetic that is not the engine's, such as a function in the user's program.
pub trait Model: Send + Sync {
    /// Fills in what each of some boards is worth to its side to move, by the weights of a `genome` of the kind
    /// [`crate::Kind::Model`]. The boards are [`Position::append_cells`] of each in turn, and no value may be beyond
    /// [`crate::Lane::MAX_VALUE`]. It keeps the cause of a failure for its owner.
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed>;

    /// Whether the model wants each board from the side of the player who searches, whoever is to move there.
    fn judges_for_searcher(&self, _genome: &Genome) -> bool {
        false
    }
}

/// A [`Model`] could not judge some boards, which has ended all its lanes.
#[derive(Debug, PartialEq, Eq)]
pub struct ModelFailed;

/// A board's number among all that one genome has been asked for.
#[derive(Clone, Copy, Default)]
pub(super) struct Ticket(u32);

/// A board and its side to move, whole.
#[derive(Clone, Copy)]
pub(super) struct Key {
    white: u64,
    black: u64,
    kings: u64,
}

impl Key {
    #[inline(always)]
    pub fn of<F: Family>(position: &Position<F>) -> Self {
        let [white, black] = [Color::White, Color::Black].map(|side| position.pieces(side).bits());
        // No square has the highest bit.
        Self { white, black, kings: position.kings().bits() | u64::from(position.turn() == Color::White) << 63 }
    }

    #[inline(always)]
    pub fn hash(self) -> u64 {
        let mixed = u128::from(self.white ^ 0x9e37_79b9_7f4a_7c15) * u128::from(self.black ^ 0xd1b5_4a32_d192_ed03);
        let folded = mixed as u64 ^ (mixed >> 64) as u64 ^ self.kings;
        folded.wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(26)
    }

    /// Equality in registers. A derived one would read the key back from memory as a vector, and stall.
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        self.white == other.white && self.black == other.black && self.kings == other.kings
    }
}

/// One genome's boards.
pub(super) struct Leaves {
    pub genome: Genome,
    pub is_for_searcher: bool,
    tickets: HashTable<(Key, Ticket)>,
    /// The values from the ticket `first` on.
    values: Vec<f32>,
    first: u32,
    /// The boards of the next call, whose tickets follow those of the `values`.
    waiting: Vec<i8>,
    next: u32,
    /// How many lanes wait for the next call, and how many have shared the latest.
    lanes_waiting: usize,
    lanes_sharing: usize,
    /// The latest call's time for each board.
    pub cost: Duration,
    calls: u32,
    /// The least time of a call so far, and the least time for each board.
    least_times: (Duration, Duration),
}

impl Leaves {
    pub fn new(genome: Genome, model: &dyn Model) -> Self {
        Self {
            is_for_searcher: model.judges_for_searcher(&genome),
            genome,
            tickets: HashTable::new(),
            values: Vec::new(),
            first: 0,
            waiting: Vec::new(),
            next: 0,
            lanes_waiting: 0,
            lanes_sharing: 1,
            cost: Duration::ZERO,
            calls: 0,
            least_times: (Duration::MAX, Duration::MAX),
        }
    }

    /// Puts a board into the next call, unless it has a ticket already. The searcher is White.
    #[inline(always)]
    pub fn ask<F: Family>(&mut self, leaf: &Position<F>) -> Ticket {
        let leaf = if self.is_for_searcher { leaf.with_turn(Color::White) } else { *leaf };
        let key = Key::of(&leaf);
        match self.tickets.entry(key.hash(), |(known, _)| known.is(key), |(known, _)| known.hash()) {
            Entry::Occupied(known) => known.get().1,
            Entry::Vacant(slot) => {
                leaf.append_cells(&mut self.waiting);
                let ticket = Ticket(self.next);
                self.next = self.next.wrapping_add(1);
                slot.insert((key, ticket));
                ticket
            }
        }
    }

    /// Whether a lane should add a subtree to the next call, and not only the leaves that it needs.
    pub fn wants_subtrees(&self) -> bool {
        let (quickest_call, cheapest_board) = self.least_times;
        let pays = self.calls < TRIAL_CALLS || quickest_call > BOARDS_A_CALL_COSTS * cheapest_board;
        self.lanes_sharing < MANY_LANES && self.calls > 0 && pays
    }

    /// A board's value, once it has been judged. It is there until the call after that.
    pub fn value(&self, ticket: Ticket) -> Option<f32> {
        self.values.get(ticket.0.wrapping_sub(self.first) as usize).copied()
    }

    /// How many boards the next call has so far.
    pub fn boards_waiting(&self) -> usize {
        self.next.wrapping_sub(self.first) as usize - self.values.len()
    }

    /// Counts one more lane that waits for the next call.
    pub fn expect_lane(&mut self) {
        self.lanes_waiting += 1;
    }

    /// Has the model judge the boards that wait, if there are any.
    pub fn judge(&mut self, model: &dyn Model) -> Result<(), ModelFailed> {
        let count = self.boards_waiting();
        if count == 0 {
            return Ok(());
        }
        if self.values.len() > MOST_KEPT {
            let first = self.next.wrapping_sub(count as u32);
            // Removing entries one by one would leave marks that slow the table down.
            let kept =
                Vec::from_iter(self.tickets.drain().filter(|(_, ticket)| ticket.0.wrapping_sub(first) < count as u32));
            kept.into_iter()
                .for_each(|entry| _ = self.tickets.insert_unique(entry.0.hash(), entry, |(key, _)| key.hash()));
            self.values.clear();
            self.first = first;
        }
        let known = self.values.len();
        self.values.resize(known + count, 0.0);
        let began = Instant::now();
        model.judge(&self.genome, &self.waiting, &mut self.values[known..])?;
        let time = began.elapsed();
        self.cost = time / count as u32;
        self.least_times = (self.least_times.0.min(time), self.least_times.1.min(self.cost));
        self.calls = self.calls.saturating_add(1);
        self.lanes_sharing = std::mem::take(&mut self.lanes_waiting).max(1);
        self.waiting.clear();
        Ok(())
    }
}
