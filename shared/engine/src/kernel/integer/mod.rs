//! The arithmetic of an incremental network. All of it is in integers, so every kernel gives the same bits in any order.
//!
//! - The first layer is 16-bit sums in units of 1/1024, which wrap around. Its activations are bytes in units of 1/128.
//! - The second layer has weights of one byte in units of 1/64, and activations in units of 1/256.
//! - The output has weights in units of 1/1024, and so comes in units of 2⁻¹⁸.

#[cfg(target_arch = "aarch64")]
mod neon;
mod pass;
mod plain;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::Arc;

use blondie_draughts::{Square, Variant};

use super::{Instructions, Kernel, PLIES};
use crate::network::{Genome, Incremental};

const SECOND: usize = Incremental::SECOND;

/// The first layer's row of a piece on a square, as in [`super::Change`]. This one is all zeros.
pub(crate) const BLANK_ROW: u8 = u8::MAX;
/// That of the biases. No board has a square at bit 63.
const BIAS_ROW: u8 = u8::MAX - 1;

/// A row to add to the first layer's sums, and two to subtract.
#[derive(Clone, Copy)]
pub(crate) struct RowChange {
    pub added: u8,
    pub removed: [u8; 2],
}

/// Which set of the later layers judges a board, and its counts of own men and kings and of the opponent's.
#[derive(Clone, Copy)]
pub(crate) struct Census {
    pub set: usize,
    pub counts: [i32; 4],
}

/// A cache line, which is also the widest vector.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([i16; 32]);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct ByteLine([i8; 64]);

/// One set's second layer and output.
struct LaterLayers {
    /// For each vector of activations, one of weights for each node.
    weights: Vec<ByteLine>,
    biases: [i32; SECOND],
    output_weights: [i32; SECOND],
    count_weights: [i32; 4],
    output_bias: i32,
}

/// A genome's weights, laid out for one kernel.
struct Weights {
    /// 256 rows of `lines` each.
    rows: Vec<Line>,
    sets: [LaterLayers; Incremental::SETS],
}

/// One kernel's entry points. They are unsafe to call on a CPU without its instructions.
#[derive(Clone, Copy)]
struct Routines {
    vector_bytes: usize,
    /// Takes the lines in a row, the rows, the sums before, and the place of those after.
    update: unsafe fn(usize, *const Line, *const Line, RowChange, *mut Line),
    /// Takes the lines in a row, the rows, and the sums before.
    evaluate: unsafe fn(usize, *const Line, *const Line, RowChange, &LaterLayers, [i32; 4]) -> i32,
}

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
    /// The length of a row.
    lines: usize,
    weights: Arc<Weights>,
    sums: Vec<Line>,
}

/// A genome's count of 1/4096 as the nearest count of larger steps, a half going up.
fn coarser(fine: i32, steps: f32) -> i32 {
    let size = (Genome::WEIGHT_SCALE / steps) as i32;
    (fine + size / 2).div_euclid(size)
}

impl IntegerLayers {
    /// Two plies more than a search goes, for the leaves that take more than one change.
    const PLIES: usize = PLIES + 2;

    pub fn new<V: Variant>(kernel: Kernel, genome: &Genome) -> Self {
        let (routines, matrices) = (kernel.integer_routines(), genome.architecture().matrices());
        let (width, grid) = (matrices[0].outputs, genome.grid());
        let fine = |index: usize| i32::from(i16::from_le_bytes(grid[index]));
        let lines = width / 32;

        let mut rows = vec![Line([0; 32]); 256 * lines];
        let of_pieces = Square::all::<V>().flat_map(|square| (0..4).map(move |piece| 4 * square.index() + piece));
        for (input, row) in of_pieces.chain([BIAS_ROW.into()]).enumerate() {
            // With half an activation's step in the bias, shifting down rounds to nearest.
            let half = if row == usize::from(BIAS_ROW) { 4 } else { 0 };
            for (node, slot) in rows[row * lines..][..lines].iter_mut().flat_map(|line| &mut line.0).enumerate() {
                *slot = (coarser(fine(input * width + node), Incremental::FINE_STEPS) + half) as i16;
            }
        }

        let sets = std::array::from_fn(|set| {
            let (second, output) = (&matrices[1 + 2 * set], &matrices[2 + 2 * set]);
            let mut weights = vec![ByteLine([0; 64]); width * SECOND / 64];
            for (place, slot) in weights.iter_mut().flat_map(|line| &mut line.0).enumerate() {
                let (vector, byte) = (place / routines.vector_bytes, place % routines.vector_bytes);
                let input = vector / SECOND * routines.vector_bytes + pass::source_of(byte, routines.vector_bytes);
                let weight = fine(second.weight_range().start + input * SECOND + vector % SECOND);
                *slot = coarser(weight, Incremental::COARSE_STEPS).clamp(-127, 127) as i8;
            }
            let of_output = |input: usize| fine(output.weight_range().start + input);
            LaterLayers {
                weights,
                biases: std::array::from_fn(|node| 2 * fine(second.bias_range().start + node) + 16),
                output_weights: std::array::from_fn(|node| coarser(of_output(node), Incremental::FINE_STEPS)),
                count_weights: std::array::from_fn(|piece| 64 * of_output(SECOND + piece)),
                output_bias: 64 * fine(output.bias_range().start),
            }
        });
        Self {
            routines,
            lines,
            weights: Arc::new(Weights { rows, sets }),
            sums: vec![Line([0; 32]); 2 * Self::PLIES * lines],
        }
    }

    /// Where the sums of one `view` at a ply begin.
    #[inline(always)]
    fn sums_at(&mut self, ply: usize, view: usize) -> *mut Line {
        assert!(ply < Self::PLIES && view < 2);
        self.sums.as_mut_ptr().wrapping_add((2 * ply + view) * self.lines)
    }

    /// Sets one view's sums at ply 0 to those of a board with the pieces in these rows.
    pub fn start(&mut self, view: usize, pieces: impl Iterator<Item = u8>) {
        let biases = &self.weights.rows[usize::from(BIAS_ROW) * self.lines..][..self.lines];
        self.sums[view * self.lines..][..self.lines].copy_from_slice(biases);
        pieces.for_each(|added| self.update(view, [0, 0], RowChange { added, removed: [BLANK_ROW; 2] }));
    }

    /// Sets one view's sums at the second ply to those at the first after a change. The two may be the same.
    #[inline(always)]
    pub fn update(&mut self, view: usize, [from, to]: [usize; 2], change: RowChange) {
        let (before, after) = (self.sums_at(from, view), self.sums_at(to, view));
        // SAFETY: a `Kernel` exists only for instructions that the CPU has, and both plies are in range.
        unsafe { (self.routines.update)(self.lines, self.weights.rows.as_ptr(), before, change, after) }
    }

    /// The output for one view's sums at a ply after a change.
    #[inline(always)]
    pub fn evaluate(&mut self, view: usize, ply: usize, change: RowChange, census: Census) -> i32 {
        let (before, weights) = (self.sums_at(ply, view), &*self.weights);
        // SAFETY: as above.
        unsafe {
            (self.routines.evaluate)(
                self.lines,
                weights.rows.as_ptr(),
                before,
                change,
                &weights.sets[census.set],
                census.counts,
            )
        }
    }
}
