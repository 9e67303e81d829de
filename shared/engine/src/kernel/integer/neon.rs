//! The kernel for 64-bit Arm.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::layout::Features;
use super::pass::{CEILING, Integers, Routines, routines};
use crate::kernel::forward::operations;

pub(super) const NEON: Routines = routines!(int16x8_t, "neon");

impl Integers for int16x8_t {
    const NODES: usize = 16;

    operations! {
        fn zero() -> Self = vdupq_n_s16(0);
        fn add(self, other: Self) -> Self = vaddq_s16(self, other);
        fn subtract(self, other: Self) -> Self = vsubq_s16(self, other);
        fn multiply(self, other: Self) -> Self = {
            let ceiling = vdupq_n_s16(CEILING);
            vqrdmulhq_s16(vshlq_n_s16::<2>(vminq_s16(vmaxq_s16(self, Self::zero()), ceiling)), vminq_s16(other, ceiling))
        };
        fn pack(self, next: Self) -> Self = vreinterpretq_s16_u8(vqmovun_high_s16(vqmovun_s16(self), next));
        fn gather(features: [*const Features; 4]) -> Self = vld1q_s16(features[0].cast());
        // Two products of at most 127 by 127 fit in 16 bits.
        fn add_products(self, activations: Self, weights: Self) -> Self = {
            let activations = vreinterpretq_s8_s16(activations);
            let weights = vreinterpretq_s8_s16(weights);
            let pairs = vmlal_high_s8(vmull_s8(vget_low_s8(activations), vget_low_s8(weights)), activations, weights);
            vreinterpretq_s16_s32(vpadalq_s16(vreinterpretq_s32_s16(self), pairs))
        };
        fn totals(vectors: [Self; 4]) -> [i32; 4] = {
            let [a, b, c, d] = transmute::<[Self; 4], [int32x4_t; 4]>(vectors);
            transmute::<int32x4_t, [i32; 4]>(vpaddq_s32(vpaddq_s32(a, b), vpaddq_s32(c, d)))
        };
    }
}
