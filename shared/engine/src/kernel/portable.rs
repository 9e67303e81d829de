//! The kernel for any CPU, in plain Rust.

use std::array::from_fn;

use super::forward::{Vector, operations};
use super::routines;
use crate::network::ONE;

routines!("scalar", [f32; 4]);

#[cfg(target_arch = "x86_64")]
pub(super) mod with_fma {
    super::routines!("scalar", [f32; 4], "fma");
}

#[inline(always)]
fn total([a, b, c, d]: [f32; 4]) -> f32 {
    (a + b) + (c + d)
}

impl Vector for [f32; 4] {
    const LANES: usize = 4;
    const ACCUMULATORS: usize = 8;
    type Integers = [i32; 4];

    operations! {
        fn load_integers(from: *const i32) -> [i32; 4] = *from.cast();
        fn store_integers(to: *mut i32, value: [i32; 4]) = *to.cast() = value;
        fn add_integers(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = from_fn(|lane| a[lane] + b[lane]);
        fn subtract_integers(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = from_fn(|lane| a[lane] - b[lane]);
        fn convert(value: [i32; 4]) -> Self = from_fn(|lane| value[lane] as f32);
        fn splat(value: f32) -> Self = [value; 4];
        fn load(from: *const f32) -> Self = *from.cast();
        fn load_four(from: *const f32) -> Self = *from.cast();
        fn store(self, to: *mut f32) = *to.cast() = self;
        fn multiply(self, other: Self) -> Self = from_fn(|lane| self[lane] * other[lane]);
        fn divide(self, other: Self) -> Self = from_fn(|lane| self[lane] / other[lane]);
        fn multiply_add(self, factor: Self, term: Self) -> Self = [
            self[0].mul_add(factor[0], term[0]),
            self[1].mul_add(factor[1], term[1]),
            self[2].mul_add(factor[2], term[2]),
            self[3].mul_add(factor[3], term[3]),
        ];
        fn clamp(self, low: Self, high: Self) -> Self = from_fn(|lane| self[lane].clamp(low[lane], high[lane]));
        fn sum_fours(vectors: [Self; 4]) -> Self = from_fn(|lane| total(vectors[lane]));
        fn score(self) -> i32 = (total(self) * ONE) as i32;
    }
}
