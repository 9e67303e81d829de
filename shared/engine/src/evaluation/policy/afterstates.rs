//! What an afterstate policy sees of a hop: the board that the hop leaves, with the jumps and the safe steps on it.
//!
//! Each input is a pattern of a few neighbouring squares. No reply is played, and no position beyond the hop's own is made.

use super::hops::PolicyBoard;
use crate::network::PolicyShape;

/// A plane has a bit for each square. The first four hold the pieces. Each further kind has a plane for each direction, with the
/// squares on which a piece would land.
const PLANES: usize = (PolicyShape::AFTERSTATE_INPUTS - PolicyShape::HOPS) / PolicyShape::SQUARES;
const OPPONENTS_JUMPS: usize = 4;
const OWN_JUMPS: usize = 8;
/// The opponent's jumps that stop where the jumper can be taken.
const TRADES: usize = 12;
/// The opponent's jumps that go on.
const DOUBLE_JUMPS: usize = 16;
/// The steps to a square on which the piece cannot be taken: the mover's, and then the opponent's.
const SAFE_STEPS: [usize; 2] = [20, 24];

/// The squares next to some others, in a hop's direction. The opposite direction is 3 less this one.
#[inline(always)]
fn step(squares: u32, direction: usize) -> u32 {
    const EVEN_ROWS: u32 = 0x0f0f_0f0f;
    const EVEN_ROWS_BUT_RIGHT_EDGE: u32 = 0x0707_0707;
    const ODD_ROWS_BUT_LEFT_EDGE: u32 = 0xe0e0_e0e0;
    match direction {
        0 => (squares & EVEN_ROWS) >> 4 | (squares & ODD_ROWS_BUT_LEFT_EDGE) >> 5,
        1 => (squares & EVEN_ROWS_BUT_RIGHT_EDGE) >> 3 | (squares & !EVEN_ROWS) >> 4,
        2 => (squares & EVEN_ROWS) << 4 | (squares & ODD_ROWS_BUT_LEFT_EDGE) << 3,
        _ => (squares & EVEN_ROWS_BUT_RIGHT_EDGE) << 5 | (squares & !EVEN_ROWS) << 4,
    }
}

#[inline(always)]
fn places(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

impl PolicyBoard {
    /// The board after a legal hop, still from the mover's side.
    #[inline(always)]
    fn after(self, hop: usize) -> Self {
        let [men, kings, mut other_men, mut other_kings] = self.0;
        let from = 1 << (hop / 4);
        let mut to = step(from, hop % 4);
        if to & (other_men | other_kings) != 0 {
            (other_men, other_kings) = (other_men & !to, other_kings & !to);
            to = step(to, hop % 4);
        }
        let mut own = [men & !from, kings & !from];
        own[usize::from(kings & from != 0 || to < 1 << 4)] |= to;
        Self([own[0], own[1], other_men, other_kings])
    }

    #[inline(always)]
    fn planes(self) -> [u32; PLANES] {
        let [men, kings, other_men, other_kings] = self.0;
        let pieces = [men | kings, other_men | other_kings];
        let empty = !(pieces[0] | pieces[1]);
        // For each side and direction, the squares next to a piece that may go that way.
        let movers = [[pieces[0], pieces[0], kings, kings], [other_kings, other_kings, pieces[1], pieces[1]]];
        let reach: [[u32; 4]; 2] = movers.map(|movers| std::array::from_fn(|way| step(movers[way], way)));
        // The squares on which a side could take a piece that has come in a direction, and left the square behind it empty.
        let exposed = |taker: usize, came: usize| {
            let behind = |way: usize| if way == 3 - came { u32::MAX } else { step(empty, 3 - way) };
            (0..4).filter(|&way| way != came).fold(0, |squares, way| squares | reach[taker][way] & behind(way))
        };
        let mut planes = [0; PLANES];
        planes[..4].copy_from_slice(&self.0);
        for direction in 0..4 {
            let jumps = |side: usize| step(reach[side][direction] & pieces[1 - side], direction) & empty;
            let by_kings = step(step(other_kings, direction), direction);
            let going_on = |way: usize| {
                step(pieces[0] & step(empty, 3 - way), 3 - way) & if way < 2 { by_kings } else { u32::MAX }
            };
            let doubles =
                jumps(1) & (0..4).filter(|&way| way != 3 - direction).fold(0, |squares, way| squares | going_on(way));
            planes[OPPONENTS_JUMPS + direction] = jumps(1);
            planes[OWN_JUMPS + direction] = jumps(0);
            planes[TRADES + direction] = jumps(1) & exposed(0, direction) & !doubles;
            planes[DOUBLE_JUMPS + direction] = doubles;
            for side in 0..2 {
                planes[SAFE_STEPS[side] + direction] = reach[side][direction] & empty & !exposed(1 - side, direction);
            }
        }
        planes
    }
}

/// The inputs that are 1 for each legal hop of a board. The hops have most of them in common.
#[derive(Default)]
pub struct Afterstates {
    /// The inputs of the board before any hop, without its jumps.
    pub shared: Vec<u16>,
    /// Each hop's inputs that it adds, with 1, and that it takes away, with −1.
    changes: Vec<(u16, f32)>,
    /// Each hop, and where its changes end.
    hops: Vec<(usize, usize)>,
}

impl Afterstates {
    /// Lists the inputs for the `legal` hops of a board, in place of the earlier ones.
    pub fn read(&mut self, board: PolicyBoard, legal: u128) {
        let inputs = |plane: usize, squares: u32| {
            places(squares.into()).map(move |square| (PolicyShape::SQUARES * plane + square) as u16)
        };
        let mut before = board.planes();
        before[OPPONENTS_JUMPS..SAFE_STEPS[0]].fill(0);
        self.shared.clear();
        self.changes.clear();
        self.hops.clear();
        before.iter().enumerate().for_each(|(plane, &squares)| self.shared.extend(inputs(plane, squares)));
        for hop in places(legal) {
            for (plane, (after, before)) in board.after(hop).planes().into_iter().zip(before).enumerate() {
                let sign =
                    |input: u16| if after >> (input as usize % PolicyShape::SQUARES) & 1 == 1 { 1.0 } else { -1.0 };
                self.changes.extend(inputs(plane, after ^ before).map(|input| (input, sign(input))));
            }
            self.changes.push(((PLANES * PolicyShape::SQUARES + hop) as u16, 1.0));
            self.hops.push((hop, self.changes.len()));
        }
    }

    /// Each legal hop in ascending order, with how its inputs differ from the [`Self::shared`] ones.
    #[inline(always)]
    pub fn hops(&self) -> impl Iterator<Item = (usize, &[(u16, f32)])> {
        let mut start = 0;
        self.hops.iter().map(move |&(hop, end)| (hop, &self.changes[std::mem::replace(&mut start, end)..end]))
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::{Position, Variant};

    use super::*;
    use crate::{Decision, Random};

    #[test]
    fn the_planes_agree_with_the_rules() {
        let mut random = Random::new(1, 0, "test", 0);
        let mut position = Position::start(Variant::english());
        let mut seen = [0; 2];
        for _ in 0..20_000 {
            let legal = position.legal_moves();
            let played = legal[random.below(legal.len())];
            let next = position.after(played);
            let last = *Decision::of(&position, played).last().unwrap();
            let after = last.board.after(last.hop.into());
            assert_eq!(after, PolicyBoard::of(&next.with_turn(position.turn())));
            let has = |planes: [u32; PLANES], first: usize| planes[first..first + 4] != [0; 4];
            assert_eq!(has(after.planes(), OPPONENTS_JUMPS), next.can_capture());
            assert_eq!(has(last.board.planes(), OWN_JUMPS), played.is_capture());
            if let [reply] = next.legal_moves()[..]
                && reply.is_capture()
                && next.victims(reply).size() > 1
            {
                assert!(has(after.planes(), DOUBLE_JUMPS), "{next}");
                seen[0] += 1;
            }
            if !played.is_capture() {
                let direction = usize::from(last.hop % 4);
                let is_safe =
                    last.board.planes()[SAFE_STEPS[0] + direction] & step(1 << (last.hop / 4), direction) != 0;
                let takes_it = |reply: &blondie_draughts::Move| {
                    next.victims(*reply).size() == 1 && next.victims(*reply).contains(played.to())
                };
                assert!(!is_safe || !next.legal_moves().iter().any(takes_it), "{position}");
                seen[1] += u32::from(!is_safe);
            }
            position = if next.can_move() { next } else { Position::start(Variant::english()) };
        }
        assert!(seen[0] > 100 && seen[1] > 1000, "{seen:?}");
    }
}
