//! The moves where kings step one square, and men capture only forwards.

use crate::square::shift;
use crate::{Color, Family, Move, Position, Square, SquareSet};

/// A jump can only take pieces off the edge, and only from one of two interleaved sets of at most 16 squares.
const LONGEST_JUMP: usize = 16;

#[inline(always)]
fn steppers<F: Family>(position: &Position<F>, direction: i8) -> u64 {
    position.able(direction) & shift(position.empty(), -direction)
}

/// The pieces that could be jumped in one direction if the square behind were empty.
#[inline(always)]
fn threatened<F: Family>(position: &Position<F>, direction: i8) -> u64 {
    let reached = shift(position.able(direction), direction) & position.waiter;
    if position.movement().men.take_kings {
        reached
    } else {
        reached & (!position.kings | shift(position.kings, direction))
    }
}

#[inline(always)]
fn jumpers<F: Family>(position: &Position<F>) -> u64 {
    position.diagonals().iter().fold(0, |found, &direction| {
        let victims = position.waiter & shift(position.empty(), -direction);
        let may_take = if position.movement().men.take_kings {
            u64::MAX
        } else {
            position.kings | !shift(position.kings, -direction)
        };
        found | position.able(direction) & shift(victims, -direction) & may_take
    })
}

/// One piece's jump in progress.
struct Jump<'a, C> {
    from: Square,
    directions: &'a [i8],
    opponents: u64,
    empty: u64,
    path: [Square; LONGEST_JUMP],
    visit: &'a mut C,
}

impl<C: FnMut(Move, &[Square])> Jump<'_, C> {
    /// A jump is played to its end. A man that reaches the far row has no forward jump left, so crowning ends it.
    fn go_on(&mut self, at: Square, captured: u64, hops: usize) {
        let mut ended = true;
        for &direction in self.directions {
            let victim = shift(at.bit(), direction) & self.opponents & !captured;
            if shift(victim, direction) & self.empty != 0 {
                ended = false;
                self.path[hops] = Square(at.0.wrapping_add_signed(2 * direction));
                self.go_on(self.path[hops], captured | victim, hops + 1);
            }
        }
        if ended {
            (self.visit)(Move::new(self.from, at, captured), &self.path[..hops]);
        }
    }
}

#[inline(always)]
pub(super) fn can_capture<F: Family>(position: &Position<F>) -> bool {
    jumpers(position) != 0
}

#[inline(always)]
pub(super) fn allows_step<F: Family>(position: &Position<F>, step: Move) -> bool {
    let direction = step.to().0 as i8 - step.from().0 as i8;
    (position.able(direction) & step.from().bit() != 0)
        & (position.empty() & step.to().bit() != 0)
        & (direction.unsigned_abs().wrapping_sub(position.diagonals()[2] as u8) < 2)
}

#[inline(always)]
pub(super) fn steps<F: Family>(position: &Position<F>, mut visit: impl FnMut(Move)) {
    for direction in position.diagonals() {
        for from in SquareSet(steppers(position, direction)) {
            visit(Move::new(from, Square(from.0.wrapping_add_signed(direction)), 0));
        }
    }
}

#[inline(always)]
pub(super) fn count_steps<F: Family>(position: &Position<F>) -> u32 {
    position.diagonals().iter().map(|&direction| steppers(position, direction).count_ones()).sum()
}

#[inline(always)]
pub(super) fn sole_capture<F: Family>(position: &Position<F>) -> Option<Move> {
    let mut from = 0;
    let mut to = 0;
    let mut victim = 0;
    let mut routes = 0;
    for direction in position.diagonals() {
        let victims = threatened(position, direction) & shift(position.empty(), -direction);
        (from, to, victim) = (from | shift(victims, -direction), to | shift(victims, direction), victim | victims);
        routes += u32::from(victims != 0);
    }
    // A man that was just crowned stops, so the piece goes on as what it was.
    let kings = if position.kings & from != 0 { to } else { 0 };
    let mut landed = *position;
    (landed.mover, landed.waiter, landed.kings) = (position.mover | to, position.waiter & !victim, kings);
    let alone = (routes == 1) & (victim & victim.wrapping_sub(1) == 0) & (jumpers(&landed) & to == 0);
    alone.then(|| Move::new(Square(from.trailing_zeros() as u8), Square(to.trailing_zeros() as u8), victim))
}

#[inline]
pub(super) fn captures<F: Family>(position: &Position<F>, mut visit: impl FnMut(Move, &[Square])) {
    let diagonals = position.diagonals();
    for from in SquareSet(jumpers(position)) {
        let is_king = position.kings & from.bit() != 0;
        let directions = match position.turn {
            _ if is_king => &diagonals[..],
            Color::White => &diagonals[..2],
            Color::Black => &diagonals[2..],
        };
        // The jumper has left its square, so a king may circle back to it.
        let empty = position.empty() | from.bit();
        let path = [from; LONGEST_JUMP];
        let opponents = if is_king || position.movement().men.take_kings {
            position.waiter
        } else {
            position.waiter & !position.kings
        };
        Jump { from, directions, opponents, empty, path, visit: &mut visit }.go_on(from, 0, 0);
    }
}
