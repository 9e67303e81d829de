//! Which moves to try first: those that have cut the search off elsewhere.

use blondie_draughts::{Color, Family, Move, Position};

use crate::kernel::PLIES;

const MOST: i32 = 1 << 13;

/// What being one of the favourites adds to a route's merit.
const FAVOUR: i16 = 4000;

/// No move has this route, since no board has a square at bit 63.
pub(super) const NO_FAVOURITES: [u16; 2] = [Move::ROUTES as u16 - 1; 2];

#[derive(Clone)]
pub(super) struct History {
    /// How well each route has done, for Black and for White.
    merits: Box<[[i16; Move::ROUTES]; 2]>,
    /// The route that has last cut the search off at each ply, and in answer to each route.
    killers: [u16; PLIES],
    answers: Box<[u16; Move::ROUTES]>,
}

impl History {
    pub fn new() -> Self {
        Self { merits: Box::new([[0; Move::ROUTES]; 2]), killers: [0; PLIES], answers: Box::new([0; Move::ROUTES]) }
    }

    pub fn forget(&mut self) {
        self.merits.as_flattened_mut().fill(0);
        self.killers.fill(0);
        self.answers.fill(0);
    }

    /// The routes that the selective search prefers at a ply, after the `previous` move.
    #[inline(always)]
    pub fn favourites(&self, ply: usize, previous: Move) -> [u16; 2] {
        [self.killers[ply], self.answers[previous.route()]]
    }

    #[inline(always)]
    pub fn note_favourite(&mut self, ply: usize, previous: Move, played: Move) {
        self.killers[ply] = played.route() as u16;
        self.answers[previous.route()] = played.route() as u16;
    }

    /// The last of the `tried` moves has cut off a search of this depth, and the others have not.
    #[inline(always)]
    pub fn note_cut_off(&mut self, side: Color, tried: &[Move], depth: i32) {
        let change = (64 * depth * depth).min(MOST / 4);
        for (place, played) in tried.iter().enumerate() {
            let merit = &mut self.merits[side as usize][played.route()];
            let signed = if place + 1 == tried.len() { change } else { -change };
            *merit += (signed - i32::from(*merit) * change / MOST) as i16;
        }
    }

    /// Swaps the most promising of some moves to the front. Among captures, that takes the most, or in give-away the fewest.
    #[inline(always)]
    pub fn bring_forward<F: Family>(
        &mut self,
        position: &Position<F>,
        moves: &mut [Move],
        are_captures: bool,
        favourites: [u16; 2],
    ) {
        let merits = &mut self.merits[position.turn() as usize];
        let sign = i64::from(position.movement().goal.sign());
        // Raising two merits for a moment is cheaper than comparing each move with the favourites.
        favourites.iter().for_each(|&route| merits[usize::from(route) % Move::ROUTES] += FAVOUR);
        // The compiler would not inline a `fold` here.
        let mut best = i64::MIN;
        for (played, index) in moves.iter().zip(0..) {
            let victims = if are_captures { sign * i64::from(position.victims(*played).size()) } else { 0 };
            best = best.max(((victims << 16) + i64::from(merits[played.route()])) << 16 | index);
        }
        favourites.iter().for_each(|&route| merits[usize::from(route) % Move::ROUTES] -= FAVOUR);
        moves.swap(0, usize::from(best as u16));
    }
}
