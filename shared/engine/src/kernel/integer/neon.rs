//! The kernel for 64-bit Arm.

use std::arch::aarch64::*;

use super::pass::{CEILING, Integers, Routines, routines};
use super::sparse::{Groups, sparse_second_layer};
use crate::kernel::forward::operations;

pub(super) const NEON: Routines = routines!(int16x8_t, "neon");

impl Integers for int16x8_t {
    operations! {
        fn zero() -> Self = vdupq_n_s16(0);
        fn add(self, other: Self) -> Self = vaddq_s16(self, other);
        fn subtract(self, other: Self) -> Self = vsubq_s16(self, other);
        fn multiply(self, other: Self) -> Self = {
            let ceiling = vdupq_n_s16(CEILING);
            vqrdmulhq_s16(vshlq_n_s16::<2>(vminq_s16(vmaxq_s16(self, Self::zero()), ceiling)), vminq_s16(other, ceiling))
        };
        fn pack(self, next: Self) -> Self = vreinterpretq_s16_u8(vqmovun_high_s16(vqmovun_s16(self), next));
    }

    sparse_second_layer!();
}

impl Groups for int16x8_t {
    operations! {
        fn add_wide(self, other: Self) -> Self =
            vreinterpretq_s16_s32(vaddq_s32(vreinterpretq_s32_s16(self), vreinterpretq_s32_s16(other)));
        fn nonzero_groups(self) -> u64 = {
            let groups = vreinterpretq_u32_s16(self);
            vaddvq_u32(vandq_u32(vtstq_u32(groups, groups), vld1q_u32([1, 2, 4, 8].as_ptr()))).into()
        };
        // Two products of at most 127 by 127 fit in 16 bits.
        fn add_products(self, group: u32, weights: Self) -> Self = {
            let group = vreinterpretq_s8_u32(vdupq_n_u32(group));
            let weights = vreinterpretq_s8_s16(weights);
            let pairs = vpaddq_s16(vmull_s8(vget_low_s8(group), vget_low_s8(weights)), vmull_high_s8(group, weights));
            vreinterpretq_s16_s32(vpadalq_s16(vreinterpretq_s32_s16(self), pairs))
        };
    }
}
