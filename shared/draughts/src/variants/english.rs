//! The rules of English checkers.

use crate::square::shift;
use crate::variant::Rules;
use crate::{Color, Counting, Facts, Move, Position, Square, SquareSet, Variant, VariantName};

/// English checkers: 8x8, men move and capture forwards only, kings step one square, any capture may be chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct English;

impl Variant for English {
    const NAME: VariantName = VariantName::English;
    const FACTS: Facts = Facts {
        names: &["english", "8x8"],
        code: 0,
        game_type: 21,
        pdn_names: &["english", "american", "american/english", "checkers"],
        results: ["1-0", "1/2-1/2", "0-1"],
        hub_name: "english",
        king_halves: 3,
        most_table_pieces: 6,
        has_ballots: true,
    };
    const SIDE: u32 = 8;
    const FIRST: Color = Color::Black;
}

/// The four diagonals as bit offsets: up-left, up-right, down-left, down-right. Stored games depend on this order.
const DIRECTIONS: [i8; 4] = [-5, -4, 4, 5];

/// A jump can only take pieces off the edge, and only from one of two interleaved sets of nine squares.
const LONGEST_JUMP: usize = 9;

#[inline(always)]
fn steppers(position: &Position<English>, direction: i8) -> u64 {
    position.able(direction) & shift(position.empty(), -direction)
}

#[inline(always)]
fn jumpers(position: &Position<English>) -> u64 {
    DIRECTIONS.iter().fold(0, |found, &direction| {
        let victims = position.waiter & shift(position.empty(), -direction);
        found | position.able(direction) & shift(victims, -direction)
    })
}

/// One piece's jump in progress.
struct Jump<'a, F> {
    from: Square,
    directions: &'static [i8],
    opponents: u64,
    empty: u64,
    path: [Square; LONGEST_JUMP],
    visit: &'a mut F,
}

impl<F: FnMut(Move, &[Square])> Jump<'_, F> {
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

impl Rules for English {
    const PLAYABLE: u64 = 0xff | 0xff << 9 | 0xff << 18 | 0xff << 27;
    const BLACK_START: u64 = 0xff | 0xf << 9;
    const TOP_ROW: u64 = 0xf;
    const BOTTOM_ROW: u64 = 0xf << 31;
    const LONGEST_CAPTURE: bool = false;
    const OFFICIAL_DRAWS: bool = false;

    #[inline(always)]
    fn can_capture(position: &Position<Self>) -> bool {
        jumpers(position) != 0
    }

    #[inline(always)]
    fn neighbouring_targets(position: &Position<Self>, pieces: u64) -> u64 {
        let reached = |found, &direction| found | shift(position.able(direction) & pieces, direction);
        DIRECTIONS.iter().fold(0, reached) & position.empty()
    }

    #[inline(always)]
    fn allows_step(position: &Position<Self>, step: Move) -> bool {
        let direction = step.to().0 as i8 - step.from().0 as i8;
        (position.able(direction) & step.from().bit() != 0)
            & (position.empty() & step.to().bit() != 0)
            & matches!(direction.abs(), 4 | 5)
    }

    #[inline(always)]
    fn steps(position: &Position<Self>, mut visit: impl FnMut(Move)) {
        for direction in DIRECTIONS {
            for from in SquareSet(steppers(position, direction)) {
                visit(Move::new(from, Square(from.0.wrapping_add_signed(direction)), 0));
            }
        }
    }

    #[inline(never)]
    fn leaves(position: &Position<Self>, depth: u32, counting: Counting) -> u64 {
        crate::perft::leaves(position, depth, counting, &mut Vec::new())
    }

    #[inline(always)]
    fn count_steps(position: &Position<Self>) -> u32 {
        DIRECTIONS.iter().map(|&direction| steppers(position, direction).count_ones()).sum()
    }

    #[inline(always)]
    fn sole_capture(position: &Position<Self>) -> Option<Move> {
        let mut from = 0;
        let mut to = 0;
        let mut victim = 0;
        let mut routes = 0;
        for direction in DIRECTIONS {
            let victims =
                shift(position.able(direction), direction) & position.waiter & shift(position.empty(), -direction);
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
    fn captures(position: &Position<Self>, mut visit: impl FnMut(Move, &[Square])) {
        for from in SquareSet(jumpers(position)) {
            let directions = match position.turn {
                _ if position.kings & from.bit() != 0 => &DIRECTIONS[..],
                Color::White => &DIRECTIONS[..2],
                Color::Black => &DIRECTIONS[2..],
            };
            // The jumper has left its square, so a king may circle back to it.
            let empty = position.empty() | from.bit();
            let path = [from; LONGEST_JUMP];
            Jump { from, directions, opponents: position.waiter, empty, path, visit: &mut visit }.go_on(from, 0, 0);
        }
    }
}
