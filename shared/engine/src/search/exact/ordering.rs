//! Which move to search first: the one that was most recently best.

use std::hint::select_unpredictable;

use blondie_draughts::Move;

use crate::kernel::PLIES;

pub(super) struct Ordering {
    /// The latest best quiet move at each ply.
    killers: [Move; PLIES],
    /// When each route was last the best move, for Black and for White.
    last_best: Box<[[u32; Move::ROUTES]; 2]>,
    clock: u32,
}

impl Ordering {
    pub fn new() -> Self {
        Self { killers: [Move::default(); PLIES], last_best: Box::new([[0; Move::ROUTES]; 2]), clock: 0 }
    }

    /// Both sides have moved since the previous search, so its killers are two plies nearer.
    pub fn next_move(&mut self) {
        self.killers.copy_within(2..10, 0);
        if self.clock > u32::MAX / 2 {
            *self = Self::new();
        }
    }

    /// A quiet move, not always legal, that is worth trying first at this ply.
    #[inline(always)]
    pub fn killer(&self, ply: usize) -> Move {
        self.killers[ply]
    }

    #[inline(always)]
    pub fn note_best(&mut self, white: bool, ply: usize, best: Move) {
        if !best.is_capture() {
            self.killers[ply] = best;
            self.clock = self.clock.wrapping_add(1);
            self.last_best[usize::from(white)][best.route()] = self.clock;
        }
    }

    /// Swaps the most promising of some moves to the front, and returns it. The killer comes before any other.
    #[inline(always)]
    pub fn bring_forward(&self, white: bool, ply: usize, moves: &mut [Move]) -> Move {
        let killer = self.killers[ply];
        let last_best = &self.last_best[usize::from(white)];
        let ranked = moves.iter().enumerate().map(|(index, &candidate)| {
            let promise =
                select_unpredictable(candidate == killer, u64::from(u32::MAX) + 1, last_best[candidate.route()].into());
            promise << 16 | index as u64
        });
        let best = ranked.fold(0, u64::max);
        moves.swap(0, usize::from(best as u16));
        moves[0]
    }
}
