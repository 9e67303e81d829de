//! The kernel for x86-64 with AVX2 and FMA.

use std::arch::x86_64::*;

use super::forward::{Vector, operations};
use super::routines;
use crate::network::ONE;

routines!("avx2", __m256, "avx2,fma");

/// [`Vector::score`] of the lowest four lanes of a wider register.
#[inline(always)]
pub(super) unsafe fn score(sums: __m128) -> i32 {
    // SAFETY: the caller has AVX2, which includes these instructions.
    unsafe {
        let pairs = _mm_add_ps(sums, _mm_movehdup_ps(sums));
        _mm_cvttss_si32(_mm_mul_ss(_mm_add_ss(pairs, _mm_movehl_ps(pairs, pairs)), _mm_set_ss(ONE)))
    }
}

impl Vector for __m256 {
    const LANES: usize = 8;
    const ACCUMULATORS: usize = 12;
    type Integers = __m256i;

    operations! {
        fn load_integers(from: *const i32) -> __m256i = _mm256_load_si256(from.cast());
        fn store_integers(to: *mut i32, value: __m256i) = _mm256_store_si256(to.cast(), value);
        fn add_integers(a: __m256i, b: __m256i) -> __m256i = _mm256_add_epi32(a, b);
        fn subtract_integers(a: __m256i, b: __m256i) -> __m256i = _mm256_sub_epi32(a, b);
        fn convert(value: __m256i) -> Self = _mm256_cvtepi32_ps(value);
        fn splat(value: f32) -> Self = _mm256_set1_ps(value);
        fn load(from: *const f32) -> Self = _mm256_load_ps(from);
        fn load_four(from: *const f32) -> Self = _mm256_broadcast_ps(&*from.cast());
        fn store(self, to: *mut f32) = _mm256_store_ps(to, self);
        fn multiply(self, other: Self) -> Self = _mm256_mul_ps(self, other);
        fn divide(self, other: Self) -> Self = _mm256_div_ps(self, other);
        fn multiply_add(self, factor: Self, term: Self) -> Self = _mm256_fmadd_ps(self, factor, term);
        fn clamp(self, low: Self, high: Self) -> Self = _mm256_min_ps(_mm256_max_ps(self, low), high);
        fn sum_fours(vectors: [Self; 4]) -> Self = {
            let totals = _mm256_hadd_ps(_mm256_hadd_ps(vectors[0], vectors[1]), _mm256_hadd_ps(vectors[2], vectors[3]));
            // `hadd` works within each half, which leaves the two halves' totals to be interleaved.
            _mm256_permutevar8x32_ps(totals, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))
        };
        fn score(self) -> i32 = score(_mm256_castps256_ps128(self));
    }
}
