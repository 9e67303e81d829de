//! The moves where kings fly, and men capture backwards too.

use crate::rules::{Crowning, Movement};
use crate::square::shift;
use crate::{Color, Family, Move, Position, Square, SquareSet};

/// A capture has fewer victims than the largest board has squares.
const LONGEST_JUMP: usize = 50;

impl Movement {
    /// The directions in which pieces capture, as bit offsets. Along a row or a column, the next square is two cells away.
    #[inline(always)]
    fn directions(&self) -> impl Iterator<Item = i8> + use<> {
        let [a, b, c, d] = self.board.diagonals;
        [a, b, c, d, -1, 1, a + b, c + d].into_iter().take(if self.captures.straight { 8 } else { 4 })
    }

    /// The squares that have a neighbour before them in one direction. Only along a row does no unused bit say so.
    #[inline(always)]
    fn entered(&self, direction: i8) -> u64 {
        match direction {
            1 if self.captures.straight => !self.board.row_ends[0],
            -1 if self.captures.straight => !self.board.row_ends[1],
            _ => u64::MAX,
        }
    }

    /// The neighbours of some squares in one direction.
    #[inline(always)]
    fn next(&self, squares: u64, direction: i8) -> u64 {
        shift(squares, direction) & self.entered(direction)
    }

    /// Some pieces, and the empty squares that they can fly to in one direction.
    #[inline(always)]
    fn flight(&self, pieces: u64, empty: u64, direction: i8) -> u64 {
        let mut reached = pieces;
        let mut open = empty & self.entered(direction);
        for distance in [1, 2, 4] {
            reached |= shift(reached, distance * direction) & open;
            open &= shift(open, distance * direction);
        }
        // Only the diagonals of 10x10 are longer than eight squares.
        if self.board.side > 8 && (!self.captures.straight || direction.abs() < 8) {
            reached |= shift(reached, 8 * direction) & open;
        }
        reached
    }
}

/// The pieces that those on `pieces` could take from next door.
#[inline(always)]
fn victims<F: Family>(position: &Position<F>, pieces: u64, direction: i8) -> u64 {
    position.movement().next(pieces, direction)
        & position.waiter
        & position.movement().next(position.empty(), -direction)
}

fn square_of(bit: u64) -> Square {
    Square(bit.trailing_zeros() as u8)
}

/// One piece's capture in progress. Its victims stay on the board until it ends, and none is jumped twice.
struct Jump<'a, F, C> {
    from: Square,
    opponents: u64,
    empty: u64,
    far_row: u64,
    path: [Square; LONGEST_JUMP],
    visit: &'a mut C,
    rules: F,
}

impl<F: Family, C: FnMut(Move, &[Square])> Jump<'_, F, C> {
    fn end(&mut self, at: u64, captured: u64, hops: usize) {
        self.path[hops - 1] = square_of(at);
        (self.visit)(Move::new(self.from, square_of(at), captured), &self.path[..hops]);
    }

    fn as_man(&mut self, at: u64, captured: u64, hops: usize) {
        let rules = self.rules.movement();
        let mut ended = true;
        for direction in rules.directions() {
            let victim = rules.next(at, direction) & self.opponents & !captured;
            let landing = rules.next(victim, direction) & self.empty;
            if rules.men.crowning == Crowning::InPassing && at & self.far_row != 0 {
                ended &= !self.as_king(at, direction, captured, hops);
            } else if landing != 0 {
                ended = false;
                self.path[hops] = square_of(landing);
                self.as_man(landing, captured | victim, hops + 1);
            }
        }
        if ended {
            self.end(at, captured, hops);
        }
    }

    /// Takes the first piece in one direction, if it can, and goes on from there. Says whether it could.
    fn as_king(&mut self, at: u64, direction: i8, captured: u64, hops: usize) -> bool {
        let rules = self.rules.movement();
        let victim = rules.next(rules.flight(at, self.empty, direction), direction) & self.opponents & !captured;
        let behind = rules.next(victim, direction) & self.empty;
        if behind == 0 {
            return false;
        }
        let captured = captured | victim;
        let hops = hops + 1;
        let landings = rules.flight(behind, self.empty, direction);
        // Going straight on is one path, wherever the king is said to touch down.
        self.path[hops - 1] = square_of(behind);
        let mut goes_on = self.as_king(behind, direction, captured, hops);
        for landing in SquareSet(landings) {
            for turn in rules.directions().filter(|turn| turn.abs() != direction.abs()) {
                self.path[hops - 1] = landing;
                goes_on |= self.as_king(landing.bit(), turn, captured, hops);
            }
        }
        if !goes_on {
            SquareSet(landings).for_each(|landing| self.end(landing.bit(), captured, hops));
        }
        true
    }
}

#[inline(always)]
pub(super) fn can_capture<F: Family>(position: &Position<F>) -> bool {
    let kings = position.mover & position.kings;
    let mut by_neighbour = 0;
    for direction in position.movement().directions() {
        by_neighbour |= victims(position, position.mover, direction);
    }
    by_neighbour != 0 || kings != 0 && can_capture_from_afar(position, kings)
}

#[inline]
fn can_capture_from_afar<F: Family>(position: &Position<F>, kings: u64) -> bool {
    position.rules.movement().directions().any(|direction| {
        victims(position, position.movement().flight(kings, position.empty(), direction), direction) != 0
    })
}

#[inline(always)]
pub(super) fn allows_step<F: Family>(position: &Position<F>, step: Move) -> bool {
    let from = step.from().bit();
    let to = step.to().bit();
    let offset = step.to().0 as i8 - step.from().0 as i8;
    if position.kings & position.mover & !position.resting_king() & from != 0 {
        return position
            .board()
            .diagonals
            .iter()
            .any(|&direction| position.movement().flight(from, position.empty(), direction) & !from & to != 0);
    }
    (position.able(offset) & from != 0)
        & (position.empty() & to != 0)
        & (offset.unsigned_abs().wrapping_sub(position.board().side as u8 / 2) < 2)
}

#[inline(always)]
pub(super) fn steps<F: Family>(position: &Position<F>, mut visit: impl FnMut(Move)) {
    let empty = position.empty();
    for direction in position.board().diagonals {
        for from in SquareSet(position.able(direction) & shift(empty, -direction)) {
            let mut to = Square(from.0.wrapping_add_signed(direction));
            visit(Move::new(from, to, 0));
            while shift(to.bit(), direction) & empty != 0 && position.kings & from.bit() != 0 {
                to = Square(to.0.wrapping_add_signed(direction));
                visit(Move::new(from, to, 0));
            }
        }
    }
}

#[inline(always)]
pub(super) fn count_steps<F: Family>(position: &Position<F>) -> u32 {
    let kings = position.mover & position.kings;
    let empty = position.empty();
    let count = |direction| {
        let flown = position.movement().flight(kings & !position.resting_king(), empty, direction);
        (shift(position.able(direction) | flown, direction) & empty).count_ones()
    };
    let of_men = |direction| (shift(position.mover, direction) & empty).count_ones();
    let [a, b, c, d] = position.board().diagonals;
    match (kings, position.turn) {
        (0, Color::White) => of_men(a) + of_men(b),
        (0, Color::Black) => of_men(c) + of_men(d),
        _ => position.board().diagonals.into_iter().map(count).sum(),
    }
}

#[inline(always)]
pub(super) fn sole_capture<F: Family>(position: &Position<F>) -> Option<Move> {
    let mut from = 0;
    let mut to = 0;
    let mut victim = 0;
    let mut routes = 0;
    for direction in position.movement().directions() {
        let taken = victims(position, position.mover, direction);
        (from, to, victim) = (from | shift(taken, -direction), to | shift(taken, direction), victim | taken);
        routes += u32::from(taken != 0);
    }
    let mut onward = if position.movement().men.crowning == Crowning::InPassing {
        to & position.board().crowning_row(position.turn)
    } else {
        0
    };
    for direction in position.movement().directions() {
        onward |= victims(position, to, direction);
    }
    let alone = (routes == 1) & victim.is_power_of_two() & (onward | position.mover & position.kings == 0);
    alone.then(|| Move::new(square_of(from), square_of(to), victim))
}

#[inline]
pub(super) fn captures<F: Family>(position: &Position<F>, mut visit: impl FnMut(Move, &[Square])) {
    let attacker = |found, direction: i8| found | shift(victims(position, position.mover, direction), -direction);
    let pieces = position.movement().directions().fold(position.mover & position.kings, attacker);
    let mut jump = Jump {
        from: Square::default(),
        opponents: position.waiter,
        empty: 0,
        far_row: position.board().crowning_row(position.turn),
        path: [Square::default(); LONGEST_JUMP],
        visit: &mut visit,
        rules: position.rules,
    };
    for from in SquareSet(pieces) {
        // The piece has left its square, so it may cross it or come back to it.
        (jump.from, jump.empty) = (from, position.empty() | from.bit());
        if position.kings & from.bit() == 0 {
            jump.as_man(from.bit(), 0, 0);
        } else {
            position.movement().directions().for_each(|direction| _ = jump.as_king(from.bit(), direction, 0, 0));
        }
    }
}
