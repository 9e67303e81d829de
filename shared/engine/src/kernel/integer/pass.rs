//! The forward pass, written once for any vector of integers.
//!
//! Every function here needs a CPU with the instructions of `V`, and pointers to rows of so many `lines`, of which
//! there are 256 at `rows`. Each is inlined into a kernel's entry point, which enables those instructions.

use std::mem::MaybeUninit;

use super::{ByteLine, LaterLayers, Line, RowChange, SECOND};
use crate::network::Incremental;

/// A register of 16, 32 or 64 bytes. Every method needs the instructions behind it.
pub(super) trait Integers: Copy {
    /// How many nodes' sums fit in the registers at once: 4, 8 or 16.
    const NODES: usize;

    unsafe fn zero() -> Self;
    /// In lanes of 16 bits, which wrap around.
    unsafe fn add(self, other: Self) -> Self;
    unsafe fn subtract(self, other: Self) -> Self;
    /// An eighth of each 16-bit lane of both, as a byte from 0 to 127, in the order of [`source_of`].
    unsafe fn activate(self, next: Self) -> Self;
    /// Adds the products of the bytes to lanes of 32 bits, each to any one of them.
    unsafe fn add_products(self, activations: Self, weights: Self) -> Self;
    /// The sum of each one's lanes of 32 bits.
    unsafe fn totals(vectors: [Self; 4]) -> [i32; 4];
}

/// Which lane of two vectors becomes this `byte` of their activations: eight of each in turn, as x86 packs them.
pub(super) fn source_of(byte: usize, vector_bytes: usize) -> usize {
    byte / 8 % 2 * (vector_bytes / 2) + byte / 16 * 8 + byte % 8
}

/// The rows of a change, and the sums that it is made to.
#[derive(Clone, Copy)]
struct Terms<V> {
    plus: [*const V; 2],
    minus: [*const V; 2],
}

impl<V: Integers> Terms<V> {
    #[inline(always)]
    fn new(lines: usize, rows: *const Line, before: *const Line, change: RowChange) -> Self {
        let row = |row: u8| rows.wrapping_add(usize::from(row) * lines).cast();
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
pub(super) unsafe fn update<V: Integers>(
    lines: usize,
    rows: *const Line,
    before: *const Line,
    change: RowChange,
    after: *mut Line,
) {
    let terms = Terms::<V>::new(lines, rows, before, change);
    for vector in 0..lines * size_of::<Line>() / size_of::<V>() {
        // SAFETY: see the module's contract.
        unsafe { *after.cast::<V>().add(vector) = terms.sum(vector) };
    }
}

#[inline(always)]
pub(super) unsafe fn evaluate<V: Integers>(
    lines: usize,
    rows: *const Line,
    before: *const Line,
    change: RowChange,
    later: &LaterLayers,
    counts: [i32; 4],
) -> i32 {
    let (terms, vectors) = (Terms::<V>::new(lines, rows, before, change), 32 * lines / size_of::<V>());
    let mut buffer = MaybeUninit::<[ByteLine; Incremental::MAX_WIDTH / 64]>::uninit();
    let (activations, weights) = (buffer.as_mut_ptr().cast::<V>(), later.weights.as_ptr().cast::<V>());
    let mut totals = [[0; 4]; SECOND / 4];
    // SAFETY: see the module's contract. The first nodes write each activation, and only the later ones read it.
    unsafe {
        for first in (0..SECOND).step_by(V::NODES) {
            let mut sums = [V::zero(); SECOND];
            for vector in 0..vectors {
                if first == 0 {
                    *activations.add(vector) = terms.sum(2 * vector).activate(terms.sum(2 * vector + 1));
                }
                let inputs = *activations.add(vector);
                for (node, sum) in sums[..V::NODES].iter_mut().enumerate() {
                    *sum = sum.add_products(inputs, *weights.add(vector * SECOND + first + node));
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
    output + (0..4).map(|piece| counts[piece] * later.count_weights[piece]).sum::<i32>()
}

/// The [`super::Routines`] of one vector type and its CPU features.
macro_rules! routines {
    ($vector:ty $(, $features:literal)?) => {{
        use $crate::kernel::integer::{LaterLayers, Line, Routines, RowChange, pass};

        // The usual width gets code of its own, with the length of each loop known.
        $(#[target_feature(enable = $features)])?
        unsafe fn update(lines: usize, rows: *const Line, before: *const Line, change: RowChange, after: *mut Line) {
            // SAFETY: the caller keeps the contract of `pass`.
            unsafe {
                match lines {
                    8 => pass::update::<$vector>(8, rows, before, change, after),
                    _ => pass::update::<$vector>(lines, rows, before, change, after),
                }
            }
        }

        $(#[target_feature(enable = $features)])?
        unsafe fn evaluate(
            lines: usize,
            rows: *const Line,
            before: *const Line,
            change: RowChange,
            later: &LaterLayers,
            counts: [i32; 4],
        ) -> i32 {
            // SAFETY: as above.
            unsafe {
                match lines {
                    8 => pass::evaluate::<$vector>(8, rows, before, change, later, counts),
                    _ => pass::evaluate::<$vector>(lines, rows, before, change, later, counts),
                }
            }
        }

        Routines { vector_bytes: size_of::<$vector>(), update, evaluate }
    }};
}
pub(super) use routines;
