//! The kernel for any CPU, in plain Rust.

use std::array::from_fn;

use super::layout::Features;
use super::pass::{CEILING, Integers, Routines, routines};
use crate::kernel::forward::operations;

pub(super) const PLAIN: Routines = routines!([i16; 8]);

/// The 16 bytes of a vector.
#[inline(always)]
fn bytes(vector: [i16; 8]) -> [i8; 16] {
    from_fn(|byte| vector[byte / 2].to_ne_bytes()[byte % 2] as i8)
}

/// A sum of products stands in a vector's first two lanes.
#[inline(always)]
fn total(vector: [i16; 8]) -> i32 {
    i32::from(vector[0] as u16) | i32::from(vector[1]) << 16
}

impl Integers for [i16; 8] {
    const NODES: usize = 4;

    operations! {
        fn zero() -> Self = [0; 8];
        fn add(self, other: Self) -> Self = from_fn(|lane| self[lane].wrapping_add(other[lane]));
        fn subtract(self, other: Self) -> Self = from_fn(|lane| self[lane].wrapping_sub(other[lane]));
        fn multiply(self, other: Self) -> Self = {
            let held = |sum: i16| i32::from(sum.clamp(0, CEILING));
            from_fn(|lane| ((held(self[lane]) * held(other[lane]) + 4096) >> 13) as i16)
        };
        fn gather(features: [*const Features; 4]) -> Self = *features[0].cast();
        fn pack(self, next: Self) -> Self = {
            let byte = |byte: usize| [self, next][byte / 8][byte % 8] as u8;
            from_fn(|lane| i16::from_ne_bytes([byte(2 * lane), byte(2 * lane + 1)]))
        };
        fn add_products(self, activations: Self, weights: Self) -> Self = {
            let products = bytes(activations).into_iter().zip(bytes(weights)).map(|(a, b)| i32::from(a) * i32::from(b));
            let sum = total(self) + products.sum::<i32>();
            [sum as i16, (sum >> 16) as i16, 0, 0, 0, 0, 0, 0]
        };
        fn totals(vectors: [Self; 4]) -> [i32; 4] = vectors.map(total);
    }
}
