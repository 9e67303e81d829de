//! The forward pass, written once for any vector type.
//!
//! Every function here needs a CPU with the instructions of `V`, and pointers into the buffers of a [`Layers`] whose
//! widths are the ones given. Each is inlined into a kernel's entry point, which enables those instructions.

use super::Change;
use super::layers::{Layers, Shape, dense_length, row_length, set_length};
use crate::network::ONE;

/// A register of `f32` lanes, and its integer twin. Every method needs the instructions behind it, and every pointer
/// must be aligned and valid for a whole register unless the method says less.
pub(super) trait Vector: Copy {
    /// 4, 8 or 16.
    const LANES: usize;
    /// Vectors to accumulate at once: a multiple of 4 that leaves some registers free.
    const ACCUMULATORS: usize;
    type Integers: Copy;

    unsafe fn load_integers(from: *const i32) -> Self::Integers;
    unsafe fn store_integers(to: *mut i32, value: Self::Integers);
    unsafe fn add_integers(a: Self::Integers, b: Self::Integers) -> Self::Integers;
    unsafe fn subtract_integers(a: Self::Integers, b: Self::Integers) -> Self::Integers;
    /// Rounds to nearest.
    unsafe fn convert(value: Self::Integers) -> Self;

    unsafe fn splat(value: f32) -> Self;
    unsafe fn load(from: *const f32) -> Self;
    /// Four values, repeated across the register.
    unsafe fn load_four(from: *const f32) -> Self;
    unsafe fn store(self, to: *mut f32);
    unsafe fn multiply(self, other: Self) -> Self;
    unsafe fn divide(self, other: Self) -> Self;
    /// `self * factor + term`, rounded once.
    unsafe fn multiply_add(self, factor: Self, term: Self) -> Self;
    unsafe fn clamp(self, low: Self, high: Self) -> Self;
    /// `(a + b) + (c + d)` of each four neighbouring lanes, through the four vectors in order.
    unsafe fn sum_fours(vectors: [Self; 4]) -> Self;
    /// The first lane of [`Self::sum_fours`], times [`ONE`], truncated.
    unsafe fn score(self) -> i32;
}

/// A minimax fit of `x·P(x²)/Q(x²)` to tanh on ±7, highest power first. `Q` leads with 1.
const NUMERATOR: [f32; 4] = [0.027_607_854, 15.995_646, 864.219_5, 7_024.902];
const DENOMINATOR: [f32; 3] = [148.030_41, 3_205.759_3, 7_024.932];
const SATURATION: f32 = 7.0;

#[inline(always)]
unsafe fn tanh<V: Vector>(x: V) -> V {
    // SAFETY: see the module's contract.
    unsafe {
        let x = x.clamp(V::splat(-SATURATION), V::splat(SATURATION));
        let square = x.multiply(x);
        let mut numerator = V::splat(NUMERATOR[0]);
        let mut denominator = V::splat(1.0);
        for power in 0..3 {
            numerator = numerator.multiply_add(square, V::splat(NUMERATOR[power + 1]));
            denominator = denominator.multiply_add(square, V::splat(DENOMINATOR[power]));
        }
        numerator.multiply(x).divide(denominator)
    }
}

/// Writes the first layer's sums after a change.
#[inline(always)]
unsafe fn apply<V: Vector>(rows: *const i32, nodes: usize, before: *const i32, change: &Change, after: *mut i32) {
    // SAFETY: see the module's contract. Any `u8` is a row.
    unsafe {
        let term = |row: u8, lane: usize| rows.add(usize::from(row) * row_length(nodes) + lane);
        for lane in (0..nodes + 1).step_by(V::LANES) {
            let mut sum = V::load_integers(before.add(lane));
            for (placed, lifted) in change.placed.into_iter().zip(change.lifted) {
                sum = V::add_integers(sum, V::load_integers(term(placed, lane)));
                sum = V::subtract_integers(sum, V::load_integers(term(lifted, lane)));
            }
            V::store_integers(after.add(lane), sum);
        }
        let mut victims = change.further_victims;
        while victims != 0 {
            let victim = Change::victim_row(victims, change.side, change.kings);
            for lane in (0..nodes + 1).step_by(V::LANES) {
                let sum = V::subtract_integers(V::load_integers(after.add(lane)), V::load_integers(term(victim, lane)));
                V::store_integers(after.add(lane), sum);
            }
            victims &= victims - 1;
        }
    }
}

/// Also needs `ply + 1` to be within the sums.
#[inline(always)]
pub(super) unsafe fn descend<V: Vector>(layers: &mut Layers, ply: usize, change: &Change) {
    #[inline(always)]
    unsafe fn with_width<V: Vector>(layers: &mut Layers, nodes: usize, ply: usize, change: &Change) {
        // SAFETY: see the module's contract.
        unsafe {
            let before = layers.sums.as_mut_ptr().cast::<i32>().add(ply * row_length(nodes));
            apply::<V>(layers.rows.as_ptr().cast(), nodes, before, change, before.add(row_length(nodes)));
        }
    }
    // SAFETY: each width is that of the shape.
    unsafe {
        match layers.shape {
            Shape::Blondie1999 => with_width::<V>(layers, 40, ply, change),
            Shape::Blondie2001 => with_width::<V>(layers, 91, ply, change),
            Shape::Other => with_width::<V>(layers, layers.widths[0], ply, change),
        }
    }
}

/// Also needs `ply` to be within the sums, and a score for each of at most a batch of changes.
#[inline(always)]
pub(super) unsafe fn evaluate<V: Vector>(layers: &mut Layers, ply: usize, changes: &[Change], scores: &mut [i32]) {
    // SAFETY: each list of widths is that of the shape.
    unsafe {
        match layers.shape {
            Shape::Blondie1999 => {
                Pass::first::<V>(layers, 40, ply, changes, scores).hidden::<V>(10).output::<V>(scores)
            }
            Shape::Blondie2001 => {
                Pass::first::<V>(layers, 91, ply, changes, scores).hidden::<V>(40).hidden::<V>(10).output::<V>(scores);
            }
            Shape::Other => {
                let mut pass = Pass::first::<V>(layers, layers.widths[0], ply, changes, scores);
                for &nodes in &layers.widths[1..layers.widths.len() - 1] {
                    pass = pass.hidden::<V>(nodes);
                }
                pass.output::<V>(scores);
            }
        }
    }
}

/// A batch on its way through the layers. One leaf's layers depend on each other, so each layer is done for all the
/// leaves before the next: that lets the CPU overlap them.
struct Pass {
    leaves: usize,
    /// The width of the latest layer.
    inputs: usize,
    activations: *mut f32,
    spare: *mut f32,
    /// The next layer's packed weights.
    weights: *const f32,
}

impl Pass {
    /// Also starts each score with the piece difference's term.
    #[inline(always)]
    unsafe fn first<V: Vector>(
        layers: &mut Layers,
        nodes: usize,
        ply: usize,
        changes: &[Change],
        scores: &mut [i32],
    ) -> Self {
        let [activations, spare] = layers.activations.each_mut().map(|buffer| buffer.as_mut_ptr().cast::<f32>());
        let length = row_length(nodes);
        // SAFETY: see the module's contract.
        unsafe {
            let before = layers.sums.as_ptr().cast::<i32>().add(ply * length);
            for (leaf, (change, score)) in changes.iter().zip(scores).enumerate() {
                let sums = spare.cast::<i32>().add(leaf * length);
                apply::<V>(layers.rows.as_ptr().cast(), nodes, before, change, sums);
                *score = *sums.add(nodes);
                for lane in (0..nodes).step_by(V::LANES) {
                    let sum = V::convert(V::load_integers(sums.add(lane))).multiply(V::splat(1.0 / ONE));
                    tanh(sum).store(activations.add(leaf * length + lane));
                }
            }
        }
        Self { leaves: changes.len(), inputs: nodes, activations, spare, weights: layers.dense.as_ptr().cast() }
    }

    /// The four sums of each node in `N` neighbouring vectors of the next layer, which has `nodes` nodes.
    #[inline(always)]
    unsafe fn sums<V: Vector, const N: usize>(&self, leaf: usize, nodes: usize, first_vector: usize) -> [V; N] {
        // SAFETY: see the module's contract. Inputs past the last are finite, and their weights are zero.
        unsafe {
            let inputs = self.activations.add(leaf * row_length(self.inputs));
            let mut weights = self.weights.add(first_vector * V::LANES);
            let mut sums = [V::splat(0.0); N];
            for (vector, sum) in sums.iter_mut().enumerate() {
                *sum = V::load(weights.add(vector * V::LANES));
            }
            for input in (0..self.inputs).step_by(4) {
                weights = weights.add(set_length(nodes, V::LANES));
                let four = V::load_four(inputs.add(input));
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = V::load(weights.add(vector * V::LANES)).multiply_add(four, *sum);
                }
            }
            sums
        }
    }

    /// Activates the nodes in `N` neighbouring vectors, for every leaf. `first_vector` is a multiple of 4.
    #[inline(always)]
    unsafe fn activate<V: Vector, const N: usize>(&self, nodes: usize, first_vector: usize) {
        // SAFETY: see the module's contract.
        unsafe {
            for leaf in 0..self.leaves {
                let sums = self.sums::<V, N>(leaf, nodes, first_vector);
                let activations = self.spare.add(leaf * row_length(nodes) + first_vector / 4 * V::LANES);
                for block in 0..N.div_ceil(4) {
                    let vector = |index: usize| sums[(4 * block + index).min(N - 1)];
                    let totals = V::sum_fours([vector(0), vector(1), vector(2), vector(3)]);
                    tanh(totals).store(activations.add(block * V::LANES));
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn hidden<V: Vector>(self, nodes: usize) -> Self {
        let vectors = set_length(nodes, V::LANES) / V::LANES;
        let whole = vectors - vectors % V::ACCUMULATORS;
        // SAFETY: the calls cover each of the layer's vectors once.
        unsafe {
            for first in (0..whole).step_by(V::ACCUMULATORS) {
                if V::ACCUMULATORS == 8 {
                    self.activate::<V, 8>(nodes, first)
                } else {
                    self.activate::<V, 12>(nodes, first)
                }
            }
            macro_rules! rest {
                ($($count:literal)*) => {
                    match vectors - whole {
                        $($count => self.activate::<V, $count>(nodes, whole),)*
                        _ => {}
                    }
                };
            }
            rest!(1 2 3 4 5 6 7 8 9 10 11);
            let weights = self.weights.add(dense_length(self.inputs, nodes, V::LANES));
            Self { inputs: nodes, activations: self.spare, spare: self.activations, weights, ..self }
        }
    }

    #[inline(always)]
    unsafe fn output<V: Vector>(self, scores: &mut [i32]) {
        for (leaf, score) in scores.iter_mut().enumerate() {
            // SAFETY: see the module's contract.
            *score += unsafe { self.sums::<V, 1>(leaf, 1, 0)[0].score() };
        }
    }
}

/// Twelve chains of multiply-adds in registers, which is enough to keep the CPU's units full. Gives their count.
#[inline(always)]
pub(super) unsafe fn saturate<V: Vector>() -> u64 {
    const STEPS: usize = 1_000_000;
    // SAFETY: see the module's contract.
    unsafe {
        let (factor, mut chains) = std::hint::black_box((V::splat(0.5), [V::splat(1.0); 12]));
        for _ in 0..STEPS {
            for chain in &mut chains {
                *chain = chain.multiply_add(factor, factor);
            }
        }
        (STEPS * std::hint::black_box(chains).len() * V::LANES) as u64
    }
}

/// Implements methods of [`Vector`] that are one expression each.
macro_rules! operations {
    ($(fn $name:ident($($argument:ident $(: $type:ty)?),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        unsafe fn $name($($argument $(: $type)?),*) $(-> $result)? {
            // SAFETY: the caller keeps the contract of `Vector`.
            unsafe { $body }
        }
    )*};
}
pub(super) use operations;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tanh_is_within_two_millionths() {
        for step in -200_000..=200_000 {
            let x = step as f32 / 10_000.0;
            // SAFETY: the portable vector needs no special instructions.
            let [fast, ..] = unsafe { tanh([x; 4]) };
            assert!((f64::from(fast) - libm::tanh(x.into())).abs() < 2e-6, "at {x}");
        }
    }
}
