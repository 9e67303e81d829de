//! Which moves to try first: those that have cut the search off elsewhere.

use blondie_draughts::{Color, Move};

const MOST: i32 = 1 << 13;

/// How well each route has done, for Black and for White.
#[derive(Clone)]
pub(super) struct History(Box<[[i16; Move::ROUTES]; 2]>);

impl History {
    pub fn new() -> Self {
        Self(Box::new([[0; Move::ROUTES]; 2]))
    }

    pub fn forget(&mut self) {
        self.0.as_flattened_mut().fill(0);
    }

    /// The last of the `tried` moves has cut off a search of this depth, and the others have not.
    #[inline(always)]
    pub fn note_cut_off(&mut self, side: Color, tried: &[Move], depth: i32) {
        let change = (64 * depth * depth).min(MOST / 4);
        for (place, played) in tried.iter().enumerate() {
            let merit = &mut self.0[side as usize][played.route()];
            let signed = if place + 1 == tried.len() { change } else { -change };
            *merit += (signed - i32::from(*merit) * change / MOST) as i16;
        }
    }

    /// Swaps the most promising of some moves to the front. Among captures, that takes the most.
    #[inline(always)]
    pub fn bring_forward(&self, side: Color, moves: &mut [Move], are_captures: bool) {
        let merits = &self.0[side as usize];
        let ranked = moves.iter().zip(0..).map(|(played, index)| {
            let victims = if are_captures { played.captured().size() as i64 } else { 0 };
            ((victims << 16) + i64::from(merits[played.route()])) << 16 | index
        });
        moves.swap(0, usize::from(ranked.fold(i64::MIN, i64::max) as u16));
    }
}
