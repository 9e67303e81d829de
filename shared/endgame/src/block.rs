//! Solves a block: the positions that have the men on the same squares, with either side to move.
//!
//! Only a king's step stays inside a block. Every other move leads to a position whose value is known. From those, and from the
//! positions without a move, the values spread backwards along the kings' steps, one ply at a time.

use std::sync::atomic::{AtomicU8, Ordering};

use blondie_draughts::{Color, Family, Move, Position, SquareSet, Variant};

use crate::index::{Group, Material, locate, number_of};
use crate::{Tables, Value};

const SIDES: [Color; 2] = [Color::Black, Color::White];

/// The greatest byte of a value. A greater one is not passed on, and its slice is refused.
pub(crate) const LONGEST: u8 = 253;

/// In place of a count of steps: the position has a move that does not lose.
const SAFE: u8 = 254;
/// In place of a count of steps, where no step is legal: a capture is forced, the game is over, or two pieces share a square.
const CLOSED: u8 = 255;

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The byte of the position's value so far. A win can still get quicker, and what stays 0 is a draw.
    value: u8,
    /// The kings' steps that are not known to lose.
    open: u8,
    /// The byte of the slowest loss so far.
    slowest: u8,
}

/// The values of the positions outside a block.
pub(crate) struct Known<'a> {
    /// The slices that are solved.
    pub tables: &'a Tables,
    /// The material that is being solved, and its values so far for each side to move.
    pub material: Material,
    pub by_side: [&'a [AtomicU8]; 2],
}

impl Known<'_> {
    #[inline]
    fn byte<F: Family>(&self, position: &Position<F>) -> u8 {
        match locate(position) {
            (own, place) if own == self.material => self.by_side[0][place].load(Ordering::Relaxed),
            (own, place) if own == self.material.swapped() => self.by_side[1][place].load(Ordering::Relaxed),
            (own, place) => self.tables.byte(own, place),
        }
    }
}

/// What a position's moves out of the block say of it.
#[derive(Clone, Copy)]
struct Exits {
    quickest_win: u8,
    slowest: u8,
    can_draw: bool,
}

impl Exits {
    #[inline(always)]
    fn of<F: Family>(position: &Position<F>, moves: &[Move], known: &Known<'_>) -> Self {
        let mut own =
            Self { quickest_win: u8::MAX, slowest: Value::last_byte(position.movement().goal), can_draw: false };
        for &played in moves {
            match known.byte(&position.after(played)) {
                0 => own.can_draw = true,
                lost if lost % 2 == 1 => own.quickest_win = own.quickest_win.min(lost.saturating_add(1)),
                won => own.slowest = own.slowest.max(won.saturating_add(1)),
            }
        }
        own
    }

    /// The cell of the position, whose kings have so many steps, or none if no step is legal there.
    #[inline(always)]
    fn cell(self, steps: Option<u8>) -> Cell {
        let (value, open) = match (self.quickest_win, steps.unwrap_or(0)) {
            (u8::MAX, _) if self.can_draw => (0, SAFE),
            (u8::MAX, 0) => (self.slowest, 0),
            (u8::MAX, steps) => (0, steps),
            (win, _) => (win, SAFE),
        };
        Cell { value, open: steps.map_or(CLOSED, |_| open), slowest: self.slowest }
    }
}

/// The pieces of a block. `men` and `kings` are Black's and then White's.
#[derive(Clone, Copy)]
struct Pieces<'a> {
    variant: Variant,
    men: [SquareSet; 2],
    kings: [&'a Group; 2],
}

impl Pieces<'_> {
    /// The position with these numbers of both sets of kings, that of the side to move first.
    #[inline(always)]
    fn position<F: Family>(self, side: usize, own: usize, other: usize) -> Option<Position<F>> {
        let numbers = if side == 0 { [own, other] } else { [other, own] };
        Group::position(self.variant, self.men, self.kings, numbers, SIDES[side])
    }

    /// How many numbers each set of a side's kings has. The compiler sees that most rules keep no streaks.
    #[inline(always)]
    fn streaks<F: Family>(self, side: usize) -> usize {
        if F::of(self.variant).movement().kings.most_steps == 0 { 1 } else { self.kings[side].streaks }
    }
}

/// One thread's memory, which serves block after block.
#[derive(Default)]
pub(crate) struct Block {
    /// For each side to move, by the number of its kings' set and then that of the other's.
    cells: [Vec<Cell>; 2],
    /// By the byte of their value, the cells that have still to pass it on. The lowest bit is the side.
    due: Vec<Vec<u32>>,
    /// The byte of the greatest value that has been due.
    last_due: u8,
    /// One position's moves out of the block.
    exits: Vec<Move>,
    /// That position's steps of kings, for each streak of the side to move.
    steps: Vec<Option<u8>>,
}

impl Block {
    /// The bytes that solving takes for each cell, at most.
    pub const BYTES_A_CELL: usize = size_of::<Cell>() + 2 * size_of::<u32>();

    /// The bytes of the positions with one side to move, in the order of its slice.
    pub fn values(&self, side: usize) -> impl Iterator<Item = u8> {
        self.cells[side].iter().map(|cell| cell.value)
    }

    /// `men` and `kings` are Black's and then White's.
    pub fn solve<F: Family>(&mut self, men: [SquareSet; 2], kings: [&Group; 2], known: &Known<'_>) {
        let pieces = Pieces { variant: known.tables.variant(), men, kings };
        self.last_due = 0;
        for side in 0..2 {
            self.cells[side].clear();
            self.cells[side].resize(kings[0].len() * kings[1].len(), Cell { open: CLOSED, ..Cell::default() });
            for own in (0..kings[side].len()).step_by(pieces.streaks::<F>(side)) {
                for other in (0..kings[1 - side].len()).step_by(pieces.streaks::<F>(1 - side)) {
                    self.first_look::<F>(pieces, side, [own, other], known);
                }
            }
        }
        let mut value = 1;
        while value <= self.last_due {
            while let Some(entry) = self.due.get_mut(usize::from(value)).and_then(Vec::pop) {
                let (side, place) = (entry as usize & 1, entry >> 1);
                // The cell may have been found to win more quickly since.
                if self.cells[side][place as usize].value == value {
                    let others = kings[1 - side].len() as u32;
                    self.step_back::<F>(pieces, side, [place / others, place % others].map(|own| own as usize), value);
                }
            }
            value += 1;
        }
    }

    /// Fills in the cells of one placing of the kings, with every streak, from the moves out of the block. Those moves are the
    /// same for all streaks, and each of them ends the streak of the side to move.
    #[inline(always)]
    fn first_look<F: Family>(&mut self, pieces: Pieces<'_>, side: usize, [own, other]: [usize; 2], known: &Known<'_>) {
        let Some(position) = pieces.position::<F>(side, own, other) else { return };
        let with_streaks = |own: usize, other: usize| {
            position.with_streak_numbers(if side == 0 { [own, other] } else { [other, own] })
        };
        self.exits.clear();
        let can_capture = position.can_capture();
        if can_capture {
            position.append_captures(&mut self.exits);
        }
        let is_closed = can_capture && position.movement().captures.compulsory || position.is_won_by_crowning();
        let mut steps = 0;
        if !is_closed {
            let is_by_king = |step: Move| position.kings().contains(step.from());
            position.for_each_step(|step| if is_by_king(step) { steps += 1 } else { self.exits.push(step) });
        }
        self.steps.clear();
        self.steps.resize(pieces.streaks::<F>(side), (!is_closed).then_some(steps));
        // A king at the end of its streak has no step.
        let most = usize::from(position.movement().kings.most_steps);
        if most > 0 && !is_closed {
            for resting in (most..self.steps.len()).step_by(most) {
                let mut steps = 0;
                with_streaks(resting, 0)
                    .for_each_step(|step| steps += u8::from(position.kings().contains(step.from())));
                self.steps[resting] = Some(steps);
            }
        }
        let others = pieces.kings[1 - side].len();
        for other_streak in 0..pieces.streaks::<F>(1 - side) {
            let exits = Exits::of(&with_streaks(0, other_streak), &self.exits, known);
            // A step leads here only if the other side has a king, and with any streak that its rules keep.
            let has_way_in = others > 1 && (other_streak > 0 || pieces.streaks::<F>(1 - side) == 1);
            for own_streak in 0..pieces.streaks::<F>(side) {
                let place = (own + own_streak) * others + other + other_streak;
                let cell = exits.cell(self.steps[own_streak]);
                self.cells[side][place] = cell;
                if cell.value > 0 && has_way_in {
                    self.schedule(side, place, cell.value);
                }
            }
        }
    }

    /// Passes a cell's value back along each step of a king that leads to it. A king's step can be taken back by a step.
    #[inline(always)]
    fn step_back<F: Family>(&mut self, pieces: Pieces<'_>, side: usize, [own, other]: [usize; 2], value: u8) {
        let streaks = pieces.streaks::<F>(1 - side);
        let streak = other % streaks;
        if streaks > 1 && streak == 0 {
            return;
        }
        let Some(before) = pieces.position::<F>(1 - side, other - streak, own) else { return };
        let most = usize::from(before.movement().kings.most_steps).max(1);
        // A group has its sets as Black's.
        let as_black = |set: SquareSet| if side == 1 { set } else { set.turned(before.board()) };
        let kings = pieces.kings[1 - side].sets[0][other];
        let movers = match streak {
            0 => kings,
            _ => kings.into_iter().nth((streak - 1) / most).map(SquareSet::from).unwrap_or_default(),
        };
        let (movers, steps_in_a_row) = (as_black(movers), streak.saturating_sub(1) % most + 1);
        let width = pieces.kings[side].len();
        before.for_each_step(|step| {
            if !movers.contains(step.from()) {
                return;
            }
            let [left, reached] = [step.from(), step.to()].map(|square| as_black(square.into()));
            let set = (kings - left) | reached;
            let first = number_of(before.board(), set).1 * streaks;
            let mut tell = |streak: usize| self.pass_back(1 - side, (first + streak) * width + own, value);
            if streaks == 1 {
                return tell(0);
            }
            // The numbers after this one are the streaks of the king that has moved.
            let of_mover = most * (set.bits() & (reached.bits() - 1)).count_ones() as usize;
            if steps_in_a_row > 1 {
                tell(of_mover + steps_in_a_row - 1);
            } else {
                (0..=of_mover).chain(of_mover + most + 1..streaks).for_each(tell);
            }
        });
    }

    /// Tells a cell that one of its steps leads to a position of this value.
    #[inline(always)]
    fn pass_back(&mut self, side: usize, place: usize, reached: u8) {
        let cell = &mut self.cells[side][place];
        if reached % 2 == 1 {
            if cell.open == CLOSED || (cell.value != 0 && cell.value <= reached + 1) {
                return;
            }
            (cell.value, cell.open) = (reached + 1, SAFE);
        } else {
            if cell.open >= SAFE {
                return;
            }
            cell.open -= 1;
            if cell.open > 0 {
                return;
            }
            cell.value = cell.slowest.max(reached + 1);
        }
        let value = cell.value;
        self.schedule(side, place, value);
    }

    #[inline(always)]
    fn schedule(&mut self, side: usize, place: usize, value: u8) {
        if value > LONGEST {
            return;
        }
        if self.due.len() <= usize::from(value) {
            self.due.resize_with(usize::from(value) + 1, Vec::new);
        }
        self.due[usize::from(value)].push((place << 1 | side) as u32);
        self.last_due = self.last_due.max(value);
    }
}
