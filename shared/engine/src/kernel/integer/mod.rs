//! The arithmetic of an incremental network. All of it is in integers, so every kernel gives the same bits in any order.
//!
//! - The first layer is 16-bit sums in units of 1/1024, which wrap around. Their products are bytes in units of 1/128.
//! - The regions' states are sums too, in a line after those. Their features are bytes in units of 1/128, with 64 added.
//! - The second layer has weights of one byte in units of 1/64, and activations in units of 1/256.
//! - The output has weights in units of 1/1024, and so comes in units of 2⁻¹⁸.

mod layout;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pass;
mod plain;
mod regions;
mod sparse;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::Arc;

use super::{Instructions, Kernel, PLIES};
use crate::network::Genome;
use layout::{BIAS_ROW, Line, Order, Weights};
use pass::{Routines, Sums};
use regions::RegionCache;

pub(crate) use layout::Pieces;

impl Kernel {
    fn integer_routines(self) -> Routines {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 | Instructions::Avx512 => {
                x86::routines(self.0 == Instructions::Avx512).unwrap_or(plain::PLAIN)
            }
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => neon::NEON,
            _ => plain::PLAIN,
        }
    }
}

/// An incremental network, with a board at each ply and the first layer's sums for that board, as White and as Black see it.
/// Nothing resizes its buffers; the kernels' pointer arithmetic relies on that.
#[derive(Clone)]
pub(crate) struct IntegerLayers {
    routines: Routines,
    weights: Arc<Weights>,
    boards: Box<[Pieces; Self::PLIES]>,
    sums: Vec<Line>,
    regions: RegionCache,
}

impl IntegerLayers {
    /// One ply more than a search goes, for its leaves.
    pub const PLIES: usize = PLIES + 1;

    /// Every ply begins with an empty board.
    pub fn new(kernel: Kernel, genome: &Genome) -> Self {
        let routines = kernel.integer_routines();
        let weights = Weights::new(genome, routines.order);
        Self {
            routines,
            boards: Box::new([Pieces::default(); _]),
            sums: weights.rows[usize::from(BIAS_ROW) * weights.lines..][..weights.lines].repeat(2 * Self::PLIES),
            regions: RegionCache::new(if routines.order == Order::ByGroup { weights.regions } else { 0 }),
            weights: Arc::new(weights),
        }
    }

    #[inline(always)]
    fn sums_at(&mut self, plies: [usize; 2]) -> [Sums; 2] {
        assert!(plies[0] < Self::PLIES && plies[1] < Self::PLIES);
        let boards = self.boards.as_mut_ptr();
        let lines = self.sums.as_mut_ptr();
        plies.map(|ply| Sums {
            board: boards.wrapping_add(ply),
            lines: lines.wrapping_add(2 * ply * self.weights.lines),
        })
    }

    /// Whether the sums at a ply are those of this board.
    #[inline(always)]
    pub fn holds(&self, ply: usize, board: &Pieces) -> bool {
        self.boards[ply].differences(board) == 0
    }

    /// Gives the second ply this board. Its sums are made from those of the first ply, which may be the same one.
    #[inline(always)]
    pub fn update(&mut self, plies: [usize; 2], board: &Pieces) {
        let [before, after] = self.sums_at(plies);
        // SAFETY: a `Kernel` exists only for instructions that the CPU has, and both plies are in range.
        unsafe { (self.routines.update)(&self.weights, before, after, board) }
    }

    /// [`Self::update`], and then the output for the side to move. Its `view` is 0 for White, and 1 for Black.
    #[inline(always)]
    pub fn evaluate(&mut self, plies: [usize; 2], board: &Pieces, view: usize) -> i32 {
        let sums = self.sums_at(plies);
        // SAFETY: as above.
        unsafe { (self.routines.evaluate)(&self.weights, &mut self.regions, &sums, board, view & 1) }
    }
}
