//! The kernel for 64-bit Arm.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::Routines;
use super::pass::{Integers, routines};
use crate::kernel::forward::operations;

pub(super) const NEON: Routines = routines!(int16x8_t, "neon");

impl Integers for int16x8_t {
    const NODES: usize = 16;

    operations! {
        fn zero() -> Self = vdupq_n_s16(0);
        fn add(self, other: Self) -> Self = vaddq_s16(self, other);
        fn subtract(self, other: Self) -> Self = vsubq_s16(self, other);
        fn activate(self, next: Self) -> Self =
            vreinterpretq_s16_s8(vmaxq_s8(vqshrn_high_n_s16::<3>(vqshrn_n_s16::<3>(self), next), vdupq_n_s8(0)));
        // Two products of at most 127 by 127 fit in 16 bits.
        fn add_products(self, activations: Self, weights: Self) -> Self = {
            let (activations, weights) = (vreinterpretq_s8_s16(activations), vreinterpretq_s8_s16(weights));
            let pairs = vmlal_high_s8(vmull_s8(vget_low_s8(activations), vget_low_s8(weights)), activations, weights);
            vreinterpretq_s16_s32(vpadalq_s16(vreinterpretq_s32_s16(self), pairs))
        };
        fn totals(vectors: [Self; 4]) -> [i32; 4] = {
            let [a, b, c, d] = transmute::<[Self; 4], [int32x4_t; 4]>(vectors);
            transmute::<int32x4_t, [i32; 4]>(vpaddq_s32(vpaddq_s32(a, b), vpaddq_s32(c, d)))
        };
    }
}
