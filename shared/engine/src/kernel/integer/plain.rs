//! The kernel for any CPU, in plain Rust.

use std::array::from_fn;
use std::mem::transmute;

use super::pass::{CEILING, Integers, Routines, routines};
use super::sparse::{Groups, sparse_second_layer};
use crate::kernel::forward::operations;

pub(super) const PLAIN: Routines = routines!([i16; 8]);

/// A vector's lanes of 32 bits.
#[inline(always)]
fn wide(vector: [i16; 8]) -> [i32; 4] {
    // SAFETY: any bits are integers.
    unsafe { transmute(vector) }
}

impl Integers for [i16; 8] {
    operations! {
        fn zero() -> Self = [0; 8];
        fn add(self, other: Self) -> Self = from_fn(|lane| self[lane].wrapping_add(other[lane]));
        fn subtract(self, other: Self) -> Self = from_fn(|lane| self[lane].wrapping_sub(other[lane]));
        fn multiply(self, other: Self) -> Self = {
            let held = |sum: i16| i32::from(sum.clamp(0, CEILING));
            from_fn(|lane| ((held(self[lane]) * held(other[lane]) + 4096) >> 13) as i16)
        };
        fn pack(self, next: Self) -> Self = {
            let byte = |byte: usize| [self, next][byte / 8][byte % 8] as u8;
            from_fn(|lane| i16::from_ne_bytes([byte(2 * lane), byte(2 * lane + 1)]))
        };
    }

    sparse_second_layer!();
}

impl Groups for [i16; 8] {
    operations! {
        fn add_wide(self, other: Self) -> Self = transmute::<[i32; 4], Self>(from_fn(|lane| wide(self)[lane] + wide(other)[lane]));
        fn nonzero_groups(self) -> u64 = (0..4).map(|lane| u64::from(wide(self)[lane] != 0) << lane).sum();
        fn add_products(self, group: u32, weights: Self) -> Self = {
            let product = |(input, weight): (u8, u8)| i32::from(input) * i32::from(weight as i8);
            let sum = |lane: i32| group.to_ne_bytes().into_iter().zip(lane.to_ne_bytes()).map(product).sum();
            self.add_wide(transmute::<[i32; 4], Self>(wide(weights).map(sum)))
        };
    }
}
