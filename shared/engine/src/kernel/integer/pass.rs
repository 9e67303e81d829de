//! The forward pass, written once for any vector of integers.
//!
//! Every function here needs a CPU with the instructions of `V`, and pointers to sums that are as long as a row of the
//! weights. Each is inlined into a kernel's entry point, which enables those instructions.

use std::mem::MaybeUninit;

use super::layout::{ByteLine, Census, Features, Line, RowChange, SECOND, STATE_SLOTS, Weights};
use crate::network::Incremental;

/// The greatest activation of the first layer.
pub(super) const CEILING: i16 = (Incremental::CEILINGS[0] * Incremental::FINE_STEPS) as i16;

/// A register of 16, 32 or 64 bytes. Every method needs the instructions behind it.
pub(super) trait Integers: Copy {
    /// How many nodes' sums fit in the registers at once: 4, 8 or 16.
    const NODES: usize;

    unsafe fn zero() -> Self;
    /// In lanes of 16 bits, which wrap around.
    unsafe fn add(self, other: Self) -> Self;
    unsafe fn subtract(self, other: Self) -> Self;
    /// Holds the lanes of both within 0 and [`CEILING`], and gives their products in units of 8,192, rounded. A negative
    /// number may stand for 0, which saves holding the second factor above it.
    unsafe fn multiply(self, other: Self) -> Self;
    /// The 16-bit lanes of both, which are at most 127, as bytes from 0 up, in the order of [`super::layout::source_of`].
    unsafe fn pack(self, next: Self) -> Self;
    /// As many of these as fit.
    unsafe fn gather(features: [*const Features; 4]) -> Self;
    /// Adds the products of the bytes to lanes of 32 bits, each to any one of them.
    unsafe fn add_products(self, activations: Self, weights: Self) -> Self;
    /// The sum of each one's lanes of 32 bits.
    unsafe fn totals(vectors: [Self; 4]) -> [i32; 4];
}

/// The rows of a change, and the sums that it is made to.
#[derive(Clone, Copy)]
struct Terms<V> {
    plus: [*const V; 2],
    minus: [*const V; 2],
}

impl<V: Integers> Terms<V> {
    #[inline(always)]
    fn new(weights: &Weights, before: *const Line, change: RowChange) -> Self {
        let row = |row: u8| weights.rows.as_ptr().wrapping_add(usize::from(row) * weights.lines).cast();
        Self { plus: [before.cast(), row(change.added)], minus: [row(change.removed[0]), row(change.removed[1])] }
    }

    #[inline(always)]
    unsafe fn sum(self, vector: usize) -> V {
        let Self { plus: [a, b], minus: [c, d] } = self;
        // SAFETY: see the module's contract.
        unsafe { (*a.add(vector)).add(*b.add(vector)).subtract((*c.add(vector)).add(*d.add(vector))) }
    }
}

#[inline(always)]
pub(super) unsafe fn update<V: Integers>(weights: &Weights, before: *const Line, change: RowChange, after: *mut Line) {
    let terms = Terms::<V>::new(weights, before, change);
    for vector in 0..weights.lines * size_of::<Line>() / size_of::<V>() {
        // SAFETY: see the module's contract.
        unsafe { *after.cast::<V>().add(vector) = terms.sum(vector) };
    }
}

/// Writes the second layer's inputs, and gives how many vectors they fill.
#[inline(always)]
unsafe fn read_board<V: Integers>(weights: &Weights, [own, other]: [Terms<V>; 2], inputs: *mut V) -> usize {
    let per_line = size_of::<Line>() / size_of::<V>();
    let per_vector = size_of::<V>() / size_of::<Features>();
    let products = (weights.lines - 1) / 2 * per_line;
    let mut states = Line([0; 32]);
    // SAFETY: see the module's contract. The mask keeps a state inside the table, and no board has 29 regions.
    unsafe {
        for vector in 0..per_line.div_ceil(2) {
            *(&raw mut states).cast::<V>().add(vector) = own.sum(2 * products + vector);
        }
        for vector in 0..weights.regions / per_vector {
            let state = |place: usize| *states.0.as_ptr().add(vector * per_vector + place) as usize % STATE_SLOTS;
            let features = |place| weights.features.as_ptr().add(state(place));
            *inputs.add(products + vector) = V::gather([features(0), features(1), features(2), features(3)]);
        }
        for vector in 0..products {
            let first = vector + vector / per_line * per_line;
            let of_own = own.sum(first).multiply(own.sum(first + per_line));
            *inputs.add(vector) = of_own.pack(other.sum(first).multiply(other.sum(first + per_line)));
        }
    }
    products + weights.regions / per_vector
}

#[inline(always)]
pub(super) unsafe fn evaluate<V: Integers>(
    weights: &Weights,
    [own, other]: &[(*const Line, RowChange); 2],
    census: &Census,
) -> i32 {
    const MOST_INPUTS: usize = Incremental::MAX_WIDTH + Incremental::MAX_REGIONS * Incremental::FEATURES;
    let later = &weights.sets[census.set];
    let mut buffer = MaybeUninit::<[ByteLine; MOST_INPUTS / 64]>::uninit();
    let inputs = buffer.as_mut_ptr().cast::<V>();
    let mut totals = [[0; 4]; SECOND / 4];
    // SAFETY: see the module's contract. Only the inputs that were written are read.
    unsafe {
        let views = [Terms::new(weights, own.0, own.1), Terms::new(weights, other.0, other.1)];
        let vectors = read_board(weights, views, inputs);
        for first in (0..SECOND).step_by(V::NODES) {
            let mut sums = [V::zero(); SECOND];
            for vector in 0..vectors {
                let factors = later.weights.as_ptr().cast::<V>().add(vector * SECOND + first);
                for (node, sum) in sums[..V::NODES].iter_mut().enumerate() {
                    *sum = sum.add_products(*inputs.add(vector), *factors.add(node));
                }
            }
            for (group, four) in sums[..V::NODES].as_chunks().0.iter().enumerate() {
                totals[first / 4 + group] = V::totals(*four);
            }
        }
    }
    let mut output = later.output_bias;
    for (node, total) in totals.as_flattened().iter().enumerate() {
        output += ((total + later.biases[node]) >> 5).clamp(0, 4096) * later.output_weights[node];
    }
    output + (0..4).map(|piece| census.counts[piece] * later.count_weights[piece]).sum::<i32>()
}

/// One kernel's entry points. They are unsafe to call on a CPU without its instructions.
#[derive(Clone, Copy)]
pub(super) struct Routines {
    pub vector_bytes: usize,
    /// Takes the sums before, and the place of those after.
    pub update: unsafe fn(&Weights, *const Line, RowChange, *mut Line),
    /// Takes the sums before and the change, as the side to move and as its opponent see them.
    pub evaluate: unsafe fn(&Weights, &[(*const Line, RowChange); 2], &Census) -> i32,
}

/// The [`Routines`] of one vector type and its CPU features.
macro_rules! routines {
    ($vector:ty $(, $features:literal)?) => {{
        use $crate::kernel::integer::layout::{Census, Line, RowChange, Weights};
        use $crate::kernel::integer::pass::{self, Routines};

        $(#[target_feature(enable = $features)])?
        unsafe fn update(weights: &Weights, before: *const Line, change: RowChange, after: *mut Line) {
            // SAFETY: the caller keeps the contract of `pass`.
            unsafe { pass::update::<$vector>(weights, before, change, after) }
        }

        $(#[target_feature(enable = $features)])?
        unsafe fn evaluate(weights: &Weights, views: &[(*const Line, RowChange); 2], census: &Census) -> i32 {
            // SAFETY: as above.
            unsafe { pass::evaluate::<$vector>(weights, views, census) }
        }

        Routines { vector_bytes: size_of::<$vector>(), update, evaluate }
    }};
}
pub(super) use routines;
