//! The kernel for 64-bit Arm.

use std::arch::aarch64::*;

use super::forward::{Vector, operations};
use super::routines;
use crate::network::ONE;

routines!("neon", float32x4_t, "neon");

impl Vector for float32x4_t {
    const LANES: usize = 4;
    const ACCUMULATORS: usize = 12;
    type Integers = int32x4_t;

    operations! {
        fn load_integers(from: *const i32) -> int32x4_t = vld1q_s32(from);
        fn store_integers(to: *mut i32, value: int32x4_t) = vst1q_s32(to, value);
        fn add_integers(a: int32x4_t, b: int32x4_t) -> int32x4_t = vaddq_s32(a, b);
        fn subtract_integers(a: int32x4_t, b: int32x4_t) -> int32x4_t = vsubq_s32(a, b);
        fn convert(value: int32x4_t) -> Self = vcvtq_f32_s32(value);
        fn splat(value: f32) -> Self = vdupq_n_f32(value);
        fn load(from: *const f32) -> Self = vld1q_f32(from);
        fn load_four(from: *const f32) -> Self = vld1q_f32(from);
        fn store(self, to: *mut f32) = vst1q_f32(to, self);
        fn multiply(self, other: Self) -> Self = vmulq_f32(self, other);
        fn divide(self, other: Self) -> Self = vdivq_f32(self, other);
        fn multiply_add(self, factor: Self, term: Self) -> Self = vfmaq_f32(term, self, factor);
        fn clamp(self, low: Self, high: Self) -> Self = vminq_f32(vmaxq_f32(self, low), high);
        fn sum_fours(vectors: [Self; 4]) -> Self =
            vpaddq_f32(vpaddq_f32(vectors[0], vectors[1]), vpaddq_f32(vectors[2], vectors[3]));
        fn score(self) -> i32 = {
            let pairs = vpaddq_f32(self, self);
            (vpadds_f32(vget_low_f32(pairs)) * ONE) as i32
        };
    }
}
