//! The rules of international draughts, as the FMJD has them.

use crate::square::shift;
use crate::variant::Rules;
use crate::{Color, Counting, Facts, Move, Position, Square, SquareSet, Variant, VariantName};

/// International draughts: 10x10, men capture backwards too, kings fly, and the longest capture is compulsory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct International;

impl Variant for International {
    const NAME: VariantName = VariantName::International;
    const FACTS: Facts = Facts {
        names: &["international", "10x10"],
        code: 1,
        game_type: 20,
        pdn_names: &["international"],
        results: ["2-0", "1-1", "0-2"],
        hub_name: "normal",
        king_halves: 6,
        most_table_pieces: 4,
        has_ballots: false,
    };
    const SIDE: u32 = 10;
    const FIRST: Color = Color::White;
}

/// The four diagonals as bit offsets: up-left, up-right, down-left, down-right. Stored games depend on this order.
const DIRECTIONS: [i8; 4] = [-6, -5, 5, 6];

/// No more squares than this are off the edge, where a piece can be taken.
const LONGEST_JUMP: usize = 32;

/// Some pieces, and the empty squares that they can fly to in one direction.
#[inline(always)]
fn flight(pieces: u64, empty: u64, direction: i8) -> u64 {
    let mut reached = pieces;
    let mut open = empty;
    for distance in [1, 2, 4, 8] {
        reached |= shift(reached, distance * direction) & open;
        open &= shift(open, distance * direction);
    }
    reached
}

/// The pieces that those on `pieces` could take from next door.
#[inline(always)]
fn victims(position: &Position<International>, pieces: u64, direction: i8) -> u64 {
    shift(pieces, direction) & position.waiter & shift(position.empty(), -direction)
}

fn square_of(bit: u64) -> Square {
    Square(bit.trailing_zeros() as u8)
}

/// One piece's capture in progress. Its victims stay on the board until it ends, and none is jumped twice.
struct Jump<'a, F> {
    from: Square,
    opponents: u64,
    empty: u64,
    path: [Square; LONGEST_JUMP],
    visit: &'a mut F,
}

impl<F: FnMut(Move, &[Square])> Jump<'_, F> {
    fn end(&mut self, at: u64, captured: u64, hops: usize) {
        self.path[hops - 1] = square_of(at);
        (self.visit)(Move::new(self.from, square_of(at), captured), &self.path[..hops]);
    }

    /// A man that only passes over the far row stays a man.
    fn as_man(&mut self, at: u64, captured: u64, hops: usize) {
        let mut ended = true;
        for direction in DIRECTIONS {
            let victim = shift(at, direction) & self.opponents & !captured;
            let landing = shift(victim, direction) & self.empty;
            if landing != 0 {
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
        let victim = shift(flight(at, self.empty, direction), direction) & self.opponents & !captured;
        let behind = shift(victim, direction) & self.empty;
        if behind == 0 {
            return false;
        }
        let captured = captured | victim;
        let hops = hops + 1;
        let landings = flight(behind, self.empty, direction);
        // Going straight on is one path, wherever the king is said to touch down.
        self.path[hops - 1] = square_of(behind);
        let mut goes_on = self.as_king(behind, direction, captured, hops);
        for landing in SquareSet(landings) {
            for turn in [11 - direction.abs(), direction.abs() - 11] {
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

impl Rules for International {
    const PLAYABLE: u64 = 0x3ff | 0x3ff << 11 | 0x3ff << 22 | 0x3ff << 33 | 0x3ff << 44;
    const BLACK_START: u64 = 0x3ff | 0x3ff << 11;
    const TOP_ROW: u64 = 0x1f;
    const BOTTOM_ROW: u64 = 0x1f << 49;
    const LONGEST_CAPTURE: bool = true;
    const OFFICIAL_DRAWS: bool = true;

    #[inline(always)]
    fn can_capture(position: &Position<Self>) -> bool {
        let kings = position.mover & position.kings;
        let by_king = |direction| victims(position, flight(kings, position.empty(), direction), direction) != 0;
        DIRECTIONS.iter().fold(0, |found, &direction| found | victims(position, position.mover, direction)) != 0
            || kings != 0 && DIRECTIONS.into_iter().any(by_king)
    }

    #[inline(always)]
    fn neighbouring_targets(position: &Position<Self>, pieces: u64) -> u64 {
        let reached = |found, &direction| found | shift(position.able(direction) & pieces, direction);
        DIRECTIONS.iter().fold(0, reached) & position.empty()
    }

    #[inline(always)]
    fn allows_step(position: &Position<Self>, step: Move) -> bool {
        let from = step.from().bit();
        let to = step.to().bit();
        let offset = step.to().0 as i8 - step.from().0 as i8;
        if position.kings & position.mover & from != 0 {
            return DIRECTIONS.iter().any(|&direction| flight(from, position.empty(), direction) & !from & to != 0);
        }
        (position.able(offset) & from != 0) & (position.empty() & to != 0) & matches!(offset.abs(), 5 | 6)
    }

    #[inline(always)]
    fn steps(position: &Position<Self>, mut visit: impl FnMut(Move)) {
        let empty = position.empty();
        for direction in DIRECTIONS {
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

    #[inline(never)]
    fn leaves(position: &Position<Self>, depth: u32, counting: Counting) -> u64 {
        crate::perft::leaves(position, depth, counting, &mut Vec::new())
    }

    #[inline(always)]
    fn count_steps(position: &Position<Self>) -> u32 {
        let kings = position.mover & position.kings;
        let empty = position.empty();
        let count = |direction| {
            (shift(position.able(direction) | flight(kings, empty, direction), direction) & empty).count_ones()
        };
        match (kings, position.turn) {
            (0, Color::White) => {
                (position.mover >> 5 & empty).count_ones() + (position.mover >> 6 & empty).count_ones()
            }
            (0, Color::Black) => {
                (position.mover << 5 & empty).count_ones() + (position.mover << 6 & empty).count_ones()
            }
            _ => DIRECTIONS.into_iter().map(count).sum(),
        }
    }

    #[inline(always)]
    fn sole_capture(position: &Position<Self>) -> Option<Move> {
        let mut from = 0;
        let mut to = 0;
        let mut victim = 0;
        let mut routes = 0;
        for direction in DIRECTIONS {
            let taken = victims(position, position.mover, direction);
            (from, to, victim) = (from | shift(taken, -direction), to | shift(taken, direction), victim | taken);
            routes += u32::from(taken != 0);
        }
        let onward = DIRECTIONS.iter().fold(0, |found, &direction| found | victims(position, to, direction));
        let alone = (routes == 1) & victim.is_power_of_two() & (onward | position.mover & position.kings == 0);
        alone.then(|| Move::new(square_of(from), square_of(to), victim))
    }

    #[inline]
    fn captures(position: &Position<Self>, mut visit: impl FnMut(Move, &[Square])) {
        let attacker = |found, &direction| found | shift(victims(position, position.mover, direction), -direction);
        let pieces = DIRECTIONS.iter().fold(position.mover & position.kings, attacker);
        let path = [Square::default(); LONGEST_JUMP];
        let mut jump = Jump { from: path[0], opponents: position.waiter, empty: 0, path, visit: &mut visit };
        for from in SquareSet(pieces) {
            // The piece has left its square, so it may cross it or come back to it.
            (jump.from, jump.empty) = (from, position.empty() | from.bit());
            if position.kings & from.bit() == 0 {
                jump.as_man(from.bit(), 0, 0);
            } else {
                DIRECTIONS.into_iter().for_each(|direction| _ = jump.as_king(from.bit(), direction, 0, 0));
            }
        }
    }
}
