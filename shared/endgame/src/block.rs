//! Solves a block: the positions that have the men on the same squares, with either side to move.
//!
//! Only a king's step stays inside a block. Every other move leads to a position whose value is known. From those, and from the
//! positions without a move, the values spread backwards along the kings' steps, one ply at a time.

use std::sync::atomic::{AtomicU8, Ordering};

use blondie_draughts::{Color, Family, Move, Position, SquareSet};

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

/// One thread's memory, which serves block after block.
#[derive(Default)]
pub(crate) struct Block {
    /// For each side to move, by the number of its kings' set and then that of the other's.
    cells: [Vec<Cell>; 2],
    /// By the byte of their value, the cells that have still to pass it on. The lowest bit is the side.
    due: Vec<Vec<u32>>,
    captures: Vec<Move>,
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
        // The numbers of both sets of kings, that of the side to move first.
        let position = |side: usize, own: usize, other: usize| {
            let numbers = if side == 0 { [own, other] } else { [other, own] };
            Group::position::<F>(known.tables.variant(), men, kings, numbers, SIDES[side])
        };
        let mut last = 0;
        for side in 0..2 {
            self.cells[side].clear();
            self.cells[side].reserve(kings[0].len() * kings[1].len());
            for own in 0..kings[side].len() {
                for other in 0..kings[1 - side].len() {
                    let empty = Cell { open: CLOSED, ..Cell::default() };
                    let cell = position(side, own, other).map_or(empty, |position| self.first_look(&position, known));
                    if cell.value > 0 && kings[1 - side].len() > 1 {
                        last = last.max(self.schedule(side, self.cells[side].len(), cell.value));
                    }
                    self.cells[side].push(cell);
                }
            }
        }
        let mut value = 1;
        while value <= last {
            while let Some(entry) = self.due.get_mut(usize::from(value)).and_then(Vec::pop) {
                let side = entry as usize & 1;
                let place = entry as usize >> 1;
                let others = kings[!entry as usize & 1].len();
                // The cell has been found to win more quickly since.
                if self.cells[side][place].value != value {
                    continue;
                }
                let own = (place as u32 / others as u32) as usize;
                let other = (place as u32 % others as u32) as usize;
                // A king's step can be taken back by a step.
                let Some(before) = position(1 - side, other, own) else { continue };
                let movers = before.pieces(before.turn()) & before.kings();
                let streaks = kings[1 - side].streaks;
                before.with_streak_numbers([0; 2]).for_each_step(|step| {
                    if movers.contains(step.from()) {
                        let set = (movers - step.from().into()) | step.to().into();
                        let (_, number) =
                            number_of(before.board(), if side == 1 { set } else { set.turned(before.board()) });
                        let leads_here = |earlier: Position<F>| {
                            earlier.allows_quiet(step.reversed())
                                && earlier.after(step.reversed()).streak_number(before.turn()) == other % streaks
                        };
                        for number in number * streaks..(number + 1) * streaks {
                            if streaks == 1 || position(1 - side, number, own).is_some_and(leads_here) {
                                last = last.max(self.pass_back(1 - side, number * kings[side].len() + own, value));
                            }
                        }
                    }
                });
            }
            value += 1;
        }
    }

    /// What a position's moves out of the block say of it.
    #[inline(always)]
    fn first_look<F: Family>(&mut self, position: &Position<F>, known: &Known<'_>) -> Cell {
        let mut quickest_win = u8::MAX;
        let mut slowest = Value::last_byte(position.movement().goal);
        let mut can_draw = false;
        let mut open = 0;
        let mut leave = |played: Move| match known.byte(&position.after(played)) {
            0 => can_draw = true,
            lost if lost % 2 == 1 => quickest_win = quickest_win.min(lost.saturating_add(1)),
            won => slowest = slowest.max(won.saturating_add(1)),
        };
        let can_capture = position.can_capture();
        let is_closed = can_capture && position.movement().captures.compulsory || position.is_won_by_crowning();
        if can_capture {
            self.captures.clear();
            position.append_captures(&mut self.captures);
            self.captures.iter().copied().for_each(&mut leave);
        }
        if !is_closed {
            position.for_each_step(|step| if position.kings().contains(step.from()) { open += 1 } else { leave(step) });
        }
        let (value, open) = match quickest_win {
            u8::MAX if can_draw => (0, SAFE),
            u8::MAX => (if open == 0 { slowest } else { 0 }, open),
            win => (win, SAFE),
        };
        Cell { value, open: if is_closed { CLOSED } else { open }, slowest }
    }

    /// Tells a cell that one of its steps leads to a position of this value. Gives its own, if that is news, and else 0.
    #[inline(always)]
    fn pass_back(&mut self, side: usize, place: usize, reached: u8) -> u8 {
        let cell = &mut self.cells[side][place];
        if reached % 2 == 1 {
            if cell.open == CLOSED || (cell.value != 0 && cell.value <= reached + 1) {
                return 0;
            }
            (cell.value, cell.open) = (reached + 1, SAFE);
        } else {
            if cell.open >= SAFE {
                return 0;
            }
            cell.open -= 1;
            if cell.open > 0 {
                return 0;
            }
            cell.value = cell.slowest.max(reached + 1);
        }
        let value = cell.value;
        self.schedule(side, place, value)
    }

    #[inline(always)]
    fn schedule(&mut self, side: usize, place: usize, value: u8) -> u8 {
        if value > LONGEST {
            return 0;
        }
        if self.due.len() <= usize::from(value) {
            self.due.resize_with(usize::from(value) + 1, Vec::new);
        }
        self.due[usize::from(value)].push((place << 1 | side) as u32);
        value
    }
}
