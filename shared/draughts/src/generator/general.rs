//! The moves under any rules.

use crate::rules::{Crowning, Landing, Priority};
use crate::square::shift;
use crate::{Color, Family, Move, Position, Square, SquareSet};

/// A capture has fewer victims than the largest board has squares.
const LONGEST_JUMP: usize = 50;

/// The lines of a family's board. A direction is a bit offset.
#[derive(Clone, Copy)]
struct Lines<F>(F);

impl<F: Family> Lines<F> {
    /// Calls `visit` for each direction in which pieces capture. Along a row or a column, the next square is two cells away.
    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(i8)) {
        let [a, b, c, d] = self.0.diagonals();
        for direction in [a, b, c, d] {
            visit(direction);
        }
        if self.0.movement().captures.straight {
            for direction in [-1, 1, a + b, c + d] {
                visit(direction);
            }
        }
    }

    /// The directions that pass a test. The test is compiled once for each direction, and the caller's loop only once.
    #[inline(always)]
    fn passing(self, test: impl Fn(i8) -> bool) -> impl Iterator<Item = i8> {
        let mut found = 0;
        self.for_each(
            #[inline(always)]
            |direction| found |= u64::from(test(direction)) << (direction + 32),
        );
        SquareSet(found).map(|bit| bit.0 as i8 - 32)
    }

    /// The squares that have a neighbour before them in one direction. Only along a row does no unused bit say so.
    #[inline(always)]
    fn entered(self, direction: i8) -> u64 {
        let rules = self.0.movement();
        match direction {
            1 if rules.captures.straight => !rules.board.row_ends[0],
            -1 if rules.captures.straight => !rules.board.row_ends[1],
            _ => u64::MAX,
        }
    }

    /// The neighbours of some squares in one direction.
    #[inline(always)]
    fn next(self, squares: u64, direction: i8) -> u64 {
        shift(squares, direction) & self.entered(direction)
    }

    /// Some kings, and the empty squares that they can fly to in one direction.
    #[inline(always)]
    fn flight(self, kings: u64, empty: u64, direction: i8) -> u64 {
        let rules = self.0.movement();
        let mut reached = kings;
        if !rules.kings.fly {
            return reached;
        }
        let mut open = empty & self.entered(direction);
        for distance in [1, 2, 4] {
            reached |= shift(reached, distance * direction) & open;
            open &= shift(open, distance * direction);
        }
        // Only the diagonals of 10x10 are longer than eight squares.
        if rules.board.side > 8 && (!rules.captures.straight || direction.abs() < 8) {
            reached |= shift(reached, 8 * direction) & open;
        }
        reached
    }

    /// Whether a side's men capture in one direction. Sideways is not backwards.
    #[inline(always)]
    fn suits_men(self, side: Color, direction: i8) -> bool {
        self.0.movement().men.capture_backwards || if side == Color::Black { direction >= -1 } else { direction <= 1 }
    }
}

/// The pieces that kings on these squares could take from next door.
#[inline(always)]
fn exposed<F: Family>(position: &Position<F>, squares: u64, direction: i8) -> u64 {
    let lines = Lines(position.rules);
    lines.next(squares, direction) & position.waiter & lines.next(position.empty(), -direction)
}

/// The pieces that the side to move could take from next door.
#[inline(always)]
fn victims<F: Family>(position: &Position<F>, direction: i8) -> u64 {
    let may_capture = if Lines(position.rules).suits_men(position.turn, direction) { u64::MAX } else { position.kings };
    let exposed = exposed(position, position.mover & may_capture, direction);
    if position.movement().men.take_kings {
        exposed
    } else {
        exposed & (!position.kings | shift(position.kings, direction))
    }
}

fn square_of(bit: u64) -> Square {
    Square(bit.trailing_zeros() as u8)
}

/// One piece's capture in progress. No victim is jumped twice.
struct Jump<'a, F, C> {
    from: Square,
    turn: Color,
    opponents: u64,
    kings: u64,
    empty: u64,
    far_row: u64,
    path: [Square; LONGEST_JUMP],
    visit: &'a mut C,
    rules: F,
}

impl<F: Family, C: FnMut(Move, &[Square])> Jump<'_, F, C> {
    #[inline(always)]
    fn end(&mut self, at: u64, captured: u64, hops: usize, is_king: bool) {
        let rules = self.rules.movement();
        // In any other case, the end or the victims show that a man is crowned.
        let needs_flag = rules.men.crowning == Crowning::InPassing
            && rules.captures.straight
            && is_king
            && (self.kings & self.from.bit() | self.far_row & at) == 0;
        self.path[hops - 1] = square_of(at);
        (self.visit)(Move::capture(rules.board, [self.from, square_of(at)], captured, needs_flag), &self.path[..hops]);
    }

    /// Starts with the piece on a square. That piece may cross its square, or come back to it.
    #[inline(always)]
    fn leave(&mut self, from: Square, position: &Position<F>) {
        (self.from, self.empty) = (from, position.empty() | from.bit());
    }

    /// The squares that are free once some victims are jumped.
    #[inline(always)]
    fn free(&self, captured: u64) -> u64 {
        if self.rules.movement().captures.remove_at_once { self.empty | captured } else { self.empty }
    }

    fn as_man(&mut self, at: u64, captured: u64, hops: usize) {
        let men = &self.rules.movement().men;
        if men.crowning != Crowning::AtEnd && at & self.far_row != 0 {
            if !(men.crowning == Crowning::InPassing && self.turn_king(at, 0, captured, hops)) {
                self.end(at, captured, hops, false);
            }
            return;
        }
        let (lines, side, free) = (Lines(self.rules), self.turn, self.free(captured));
        let prey = self.opponents & !captured & if men.take_kings { u64::MAX } else { !self.kings };
        let mut ended = true;
        for direction in lines.passing(
            #[inline(always)]
            |direction| {
                (lines.next(lines.next(at, direction) & prey, direction) & free != 0) & lines.suits_men(side, direction)
            },
        ) {
            ended = false;
            let [victim, landing] = [1, 2].map(|steps| at.rotate_left((steps * direction) as u32));
            self.path[hops] = square_of(landing);
            self.as_man(landing, captured | victim, hops + 1);
        }
        if ended {
            self.end(at, captured, hops, false);
        }
    }

    /// Goes on with a king from each of some squares, off the line that it came along. Says whether it could.
    fn turn_king(&mut self, squares: u64, came: i8, captured: u64, hops: usize) -> bool {
        let (lines, free, prey) = (Lines(self.rules), self.free(captured), self.opponents & !captured);
        let mut goes_on = false;
        for direction in lines.passing(
            #[inline(always)]
            |direction| {
                direction.abs() != came.abs()
                    && lines.next(lines.flight(squares, free, direction), direction)
                        & prey
                        & lines.next(free, -direction)
                        != 0
            },
        ) {
            for square in SquareSet(squares) {
                self.path[hops.saturating_sub(1)] = square;
                goes_on |= self.as_king(square.bit(), direction, captured, hops);
            }
        }
        goes_on
    }

    /// Takes the first piece in one direction, if it can, and goes on from there. Says whether it could.
    fn as_king(&mut self, at: u64, direction: i8, captured: u64, hops: usize) -> bool {
        let rules = self.rules.movement();
        let lines = Lines(self.rules);
        let free = self.free(captured);
        let victim = lines.next(lines.flight(at, free, direction), direction) & self.opponents & !captured;
        let behind = lines.next(victim, direction) & free;
        if behind == 0 {
            return false;
        }
        let captured = captured | victim;
        let hops = hops + 1;
        let landings =
            if rules.kings.landing == Landing::Behind { behind } else { lines.flight(behind, free, direction) };
        // Going straight on or straight back is one path, wherever the king is said to touch down.
        self.path[hops - 1] = square_of(behind);
        let mut goes_on = self.as_king(behind, direction, captured, hops);
        if rules.captures.remove_at_once {
            goes_on |= self.as_king(behind, -direction, captured, hops);
        }
        goes_on |= self.turn_king(landings, direction, captured, hops);
        if !goes_on {
            let halts = rules.kings.landing == Landing::BehindLastKing && victim & self.kings != 0;
            SquareSet(if halts { behind } else { landings }).for_each(|end| self.end(end.bit(), captured, hops, true));
        }
        true
    }
}

#[inline(always)]
pub(super) fn can_capture<F: Family>(position: &Position<F>) -> bool {
    let kings = position.mover & position.kings;
    let mut by_neighbour = 0;
    Lines(position.rules).for_each(
        #[inline(always)]
        |direction| by_neighbour |= victims(position, direction),
    );
    by_neighbour != 0 || kings != 0 && position.movement().kings.fly && can_capture_from_afar(position, kings)
}

#[inline]
fn can_capture_from_afar<F: Family>(position: &Position<F>, kings: u64) -> bool {
    let lines = Lines(position.rules);
    let mut found = 0;
    lines.for_each(
        #[inline(always)]
        |direction| found |= exposed(position, lines.flight(kings, position.empty(), direction), direction),
    );
    found != 0
}

#[inline(always)]
pub(super) fn allows_step<F: Family>(position: &Position<F>, step: Move) -> bool {
    let from = step.from().bit();
    let to = step.to().bit();
    let offset = step.to().0 as i8 - step.from().0 as i8;
    if position.kings & position.mover & !position.resting_king() & from != 0 && position.movement().kings.fly {
        let reaches =
            |&direction: &i8| Lines(position.rules).flight(from, position.empty(), direction) & !from & to != 0;
        return position.diagonals().iter().any(reaches);
    }
    (position.able(offset) & from != 0)
        & (position.empty() & to != 0)
        & (offset.unsigned_abs().wrapping_sub(position.diagonals()[2] as u8) < 2)
}

#[inline(always)]
pub(super) fn steps<F: Family>(position: &Position<F>, mut visit: impl FnMut(Move)) {
    let empty = position.empty();
    let flying = if position.movement().kings.fly { position.kings } else { 0 };
    for direction in position.diagonals() {
        for from in SquareSet(position.able(direction) & shift(empty, -direction)) {
            let mut to = Square(from.0.wrapping_add_signed(direction));
            visit(Move::new(from, to, 0));
            while flying & from.bit() != 0 && shift(to.bit(), direction) & empty != 0 {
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
        let flown = Lines(position.rules).flight(kings & !position.resting_king(), empty, direction);
        (shift(position.able(direction) | flown, direction) & empty).count_ones()
    };
    let of_men = |direction| (shift(position.mover, direction) & empty).count_ones();
    let [a, b, c, d] = position.diagonals();
    match (kings, position.turn) {
        (0, Color::White) => of_men(a) + of_men(b),
        (0, Color::Black) => of_men(c) + of_men(d),
        _ => position.diagonals().into_iter().map(count).sum(),
    }
}

#[inline(always)]
pub(super) fn sole_capture<F: Family>(position: &Position<F>) -> Option<Move> {
    // With eight directions, a capture is too seldom the only one to be worth the test.
    if position.movement().captures.straight {
        return None;
    }
    let lines = Lines(position.rules);
    let mut from = 0;
    let mut to = 0;
    let mut victim = 0;
    let mut routes = 0;
    lines.for_each(
        #[inline(always)]
        |direction| {
            let taken = victims(position, direction);
            (from, to, victim) = (from | shift(taken, -direction), to | shift(taken, direction), victim | taken);
            routes += u32::from(taken != 0);
        },
    );
    let mut onward = if position.movement().men.crowning == Crowning::InPassing {
        to & position.board().crowning_row(position.turn)
    } else {
        0
    };
    lines.for_each(
        #[inline(always)]
        |direction| onward |= exposed(position, to, direction),
    );
    let alone = (routes == 1) & victim.is_power_of_two() & (onward | position.mover & position.kings == 0);
    alone.then(|| Move::capture(position.board(), [square_of(from), square_of(to)], victim, false))
}

#[inline]
pub(super) fn captures<F: Family>(position: &Position<F>, mut visit: impl FnMut(Move, &[Square])) {
    let lines = Lines(position.rules);
    let far_row = position.board().crowning_row(position.turn);
    // The squares from which a man's first jump may lead to more. Most do not.
    let mut onward = if position.movement().men.crowning == Crowning::AtEnd { 0 } else { far_row };
    lines.for_each(
        #[inline(always)]
        |direction| onward |= lines.next(position.waiter & lines.next(position.empty(), -direction), -direction),
    );
    let mut jump = Jump {
        from: Square::default(),
        turn: position.turn,
        opponents: position.waiter,
        kings: position.kings,
        empty: 0,
        far_row,
        path: [Square::default(); LONGEST_JUMP],
        visit: &mut visit,
        rules: position.rules,
    };
    // Each direction in which men can jump, with the squares that they land on. Filling the list takes no branch.
    let (mut jumps, mut count, mut landings) = ([(0, 0); 8], 0, 0);
    lines.for_each(
        #[inline(always)]
        |direction| {
            let own = shift(victims(position, direction) & !shift(position.kings, direction), direction);
            jumps[count % 8] = (direction, own);
            count += usize::from(own != 0);
            landings |= own;
        },
    );
    let rules = position.movement();
    let outranks_single_jumps = (rules.men.capture_backwards & rules.men.take_kings)
        && rules.men.crowning == Crowning::AtEnd
        && matches!(rules.captures.priority, [Priority::Most | Priority::Value, ..]);
    let wanted = if outranks_single_jumps && landings & onward != 0 { onward } else { u64::MAX };
    for &(direction, landings) in &jumps[..count] {
        for landing in SquareSet(landings & wanted) {
            let [victim, from] = [1, 2].map(|steps| Square(landing.0.wrapping_add_signed(-steps * direction)));
            jump.leave(from, position);
            if landing.bit() & onward == 0 {
                jump.end(landing.bit(), victim.bit(), 1, false);
            } else {
                jump.path[0] = landing;
                jump.as_man(landing.bit(), victim.bit(), 1);
            }
        }
    }
    for from in SquareSet(position.mover & position.kings) {
        jump.leave(from, position);
        jump.turn_king(from.bit(), 0, 0, 0);
    }
}
