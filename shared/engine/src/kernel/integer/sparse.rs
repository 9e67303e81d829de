//! The second layer on a CPU whose products of bytes are slow. It skips the inputs that are zero, and remembers what each
//! region adds. The contract is that of [`super::pass`].

use std::mem::MaybeUninit;

use super::layout::{LaterLayers, Line, NodeSums, STATE_SLOTS, WeightLine, Weights};
use super::pass::{Integers, products};
use super::regions::RegionCache;
use crate::network::Incremental;

/// The operations on groups of four bytes, and on the lanes of 32 bits that sum them.
pub(super) trait Groups: Integers {
    unsafe fn add_wide(self, other: Self) -> Self;
    /// A bit for each group that is not zero. No byte is above 127.
    unsafe fn nonzero_groups(self) -> u64;
    /// Adds to each lane the products of a group's four bytes with the lane's four weights.
    unsafe fn add_products(self, group: u32, weights: Self) -> Self;
}

#[inline(always)]
unsafe fn add_group<V: Groups>(sums: &mut NodeSums, group: u32, weights: *const WeightLine) {
    for vector in 0..V::PER_LINE {
        // SAFETY: see the module's contract.
        unsafe {
            let sum = (&raw mut *sums).cast::<V>().add(vector);
            *sum = (*sum).add_products(group, *weights.cast::<V>().add(vector));
        }
    }
}

#[inline(always)]
unsafe fn add_sums<V: Groups>(sums: &mut NodeSums, more: &NodeSums) {
    for vector in 0..V::PER_LINE {
        // SAFETY: see the module's contract.
        unsafe {
            let sum = (&raw mut *sums).cast::<V>().add(vector);
            *sum = (*sum).add_wide(*(&raw const *more).cast::<V>().add(vector));
        }
    }
}

/// Adds what the first layer's products give. Most are zero, and those are skipped in groups of four.
#[inline(always)]
unsafe fn add_products<V: Groups>(sums: &mut NodeSums, later: &LaterLayers, views: [*const Line; 2], lines: usize) {
    let per_word = 4 * V::PER_LINE;
    let per_vector = size_of::<V>() / 4;
    let vectors = lines * V::PER_LINE;
    let mut buffer = MaybeUninit::<[Line; 5]>::uninit();
    let groups = buffer.as_mut_ptr().cast::<u32>();
    // SAFETY: see the module's contract. Only groups that were written are read. A word without bits gives group 64, which
    // is zero, and for which the layout has weights.
    unsafe {
        *groups.add(64) = 0;
        for first in (0..vectors).step_by(per_word) {
            let mut nonzero = 0;
            for vector in 0..per_word.min(vectors - first) {
                let inputs = products::<V>(views, first + vector);
                *groups.cast::<V>().add(vector) = inputs;
                nonzero |= inputs.nonzero_groups() << (vector * per_vector);
            }
            let weights = later.weights.as_ptr().add(first * per_vector);
            while nonzero != 0 {
                // The end of a longer step is easier to predict.
                for _ in 0..4 {
                    let group = nonzero.trailing_zeros() as usize;
                    nonzero &= nonzero.wrapping_sub(1);
                    add_group::<V>(sums, *groups.add(group), weights.add(group));
                }
            }
        }
    }
}

/// Tells the compiler that a branch is seldom taken.
#[cold]
fn seldom() {}

/// [`Integers::second_layer`].
#[inline(always)]
pub(super) unsafe fn second_layer<V: Groups>(
    weights: &Weights,
    cache: &mut RegionCache,
    set: usize,
    views: [*const Line; 2],
) -> NodeSums {
    let later = &weights.sets[set];
    let product_lines = weights.lines / 2;
    let of_regions = later.weights[16 * product_lines..].as_chunks::<{ Incremental::FEATURES / 4 }>().0;
    let mut sums = later.biases;
    // SAFETY: see the module's contract.
    unsafe {
        let states = &(*views[0].add(weights.lines - 1)).0;
        for ((region, &state), own_weights) in cache.0.iter_mut().zip(states).zip(of_regions) {
            // No two states and sets share a key, and none has 0. The odd factor spreads the keys over the slots.
            let key = (state as u16).wrapping_add(((set + 1) * STATE_SLOTS) as u16).wrapping_mul(40_503);
            let slot = usize::from(key >> 8);
            if region.keys[slot] != key {
                seldom();
                let mut own = NodeSums::default();
                for (group, line) in weights.features(state).0.as_chunks().0.iter().zip(own_weights) {
                    add_group::<V>(&mut own, u32::from_ne_bytes(*group), line);
                }
                region.keys[slot] = key;
                region.sums[slot] = own;
            }
            add_sums::<V>(&mut sums, &region.sums[slot]);
        }
        add_products::<V>(&mut sums, later, views, product_lines);
    }
    sums
}

/// Defines [`Integers::second_layer`] for a vector that has [`Groups`].
macro_rules! sparse_second_layer {
    () => {
        $crate::kernel::forward::operations! {
            fn second_layer(
                weights: &super::layout::Weights,
                cache: &mut super::regions::RegionCache,
                set: usize,
                views: [*const super::layout::Line; 2]
            ) -> super::layout::NodeSums = super::sparse::second_layer::<Self>(weights, cache, set, views);
        }
    };
}
pub(super) use sparse_second_layer;
