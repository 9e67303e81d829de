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
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::Arc;

use super::{Instructions, Kernel, PLIES};
use crate::network::Genome;
use layout::{BIAS_ROW, Line, Weights};
use pass::Routines;

pub(crate) use layout::{BLANK_ROW, Census, RowChange};

impl Kernel {
    fn integer_routines(self) -> Routines {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni") => {
                x86::AVX512
            }
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 | Instructions::Avx512 => x86::AVX2,
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => neon::NEON,
            _ => plain::PLAIN,
        }
    }
}

/// An incremental network, with the first layer's sums along a line, as White and as Black see the board. Nothing
/// resizes its buffers; the kernels' pointer arithmetic relies on that.
#[derive(Clone)]
pub(crate) struct IntegerLayers {
    routines: Routines,
    weights: Arc<Weights>,
    sums: Vec<Line>,
}

impl IntegerLayers {
    /// Two plies more than a search goes, for the leaves that take more than one change.
    const PLIES: usize = PLIES + 2;

    pub fn new(kernel: Kernel, genome: &Genome) -> Self {
        let routines = kernel.integer_routines();
        let weights = Weights::new(genome, routines.vector_bytes);
        Self { routines, sums: vec![Line([0; 32]); 2 * Self::PLIES * weights.lines], weights: Arc::new(weights) }
    }

    /// Where the sums of one `view` at a ply begin.
    #[inline(always)]
    fn sums_at(&mut self, ply: usize, view: usize) -> *mut Line {
        assert!(ply < Self::PLIES && view < 2);
        self.sums.as_mut_ptr().wrapping_add((2 * ply + view) * self.weights.lines)
    }

    /// Sets one view's sums at ply 0 to those of a board with the pieces in these rows.
    pub fn start(&mut self, view: usize, pieces: impl Iterator<Item = u8>) {
        let Weights { lines, ref rows, .. } = *self.weights;
        self.sums[view * lines..][..lines].copy_from_slice(&rows[usize::from(BIAS_ROW) * lines..][..lines]);
        pieces.for_each(|added| self.update(view, [0, 0], RowChange { added, removed: [BLANK_ROW; 2] }));
    }

    /// Sets one view's sums at the second ply to those at the first after a change. The two may be the same.
    #[inline(always)]
    pub fn update(&mut self, view: usize, [from, to]: [usize; 2], change: RowChange) {
        let before = self.sums_at(from, view);
        let after = self.sums_at(to, view);
        // SAFETY: a `Kernel` exists only for instructions that the CPU has, and both plies are in range.
        unsafe { (self.routines.update)(&self.weights, before, change, after) }
    }

    /// The output for the sums at a ply after a change, which is given in the `view` of the side to move, and in the other.
    #[inline(always)]
    pub fn evaluate(&mut self, view: usize, ply: usize, [own, other]: [RowChange; 2], census: Census) -> i32 {
        let views = [(self.sums_at(ply, view).cast_const(), own), (self.sums_at(ply, 1 - view).cast_const(), other)];
        // SAFETY: as above.
        unsafe { (self.routines.evaluate)(&self.weights, &views, &census) }
    }
}
