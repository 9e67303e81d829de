//! The kernel for x86-64 with AVX-512.

use std::arch::x86_64::*;

use super::forward::{Vector, operations};
use super::{avx2, routines};

routines!("avx512", __m512, "avx512f,avx2,fma");

/// The sums of neighbouring lanes, through `a` and then `b`.
#[inline(always)]
unsafe fn sum_pairs(a: __m512, b: __m512) -> __m512 {
    // SAFETY: the caller has AVX-512.
    unsafe {
        let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
        let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
        _mm512_add_ps(_mm512_permutex2var_ps(a, even, b), _mm512_permutex2var_ps(a, odd, b))
    }
}

impl Vector for __m512 {
    const LANES: usize = 16;
    const ACCUMULATORS: usize = 12;
    type Integers = __m512i;

    operations! {
        fn load_integers(from: *const i32) -> __m512i = _mm512_load_epi32(from);
        fn store_integers(to: *mut i32, value: __m512i) = _mm512_store_epi32(to, value);
        fn add_integers(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi32(a, b);
        fn subtract_integers(a: __m512i, b: __m512i) -> __m512i = _mm512_sub_epi32(a, b);
        fn convert(value: __m512i) -> Self = _mm512_cvtepi32_ps(value);
        fn splat(value: f32) -> Self = _mm512_set1_ps(value);
        fn load(from: *const f32) -> Self = _mm512_load_ps(from);
        fn load_four(from: *const f32) -> Self = _mm512_broadcast_f32x4(_mm_load_ps(from));
        fn store(self, to: *mut f32) = _mm512_store_ps(to, self);
        fn multiply(self, other: Self) -> Self = _mm512_mul_ps(self, other);
        fn divide(self, other: Self) -> Self = _mm512_div_ps(self, other);
        fn multiply_add(self, factor: Self, term: Self) -> Self = _mm512_fmadd_ps(self, factor, term);
        fn clamp(self, low: Self, high: Self) -> Self = _mm512_min_ps(_mm512_max_ps(self, low), high);
        fn sum_fours(vectors: [Self; 4]) -> Self =
            sum_pairs(sum_pairs(vectors[0], vectors[1]), sum_pairs(vectors[2], vectors[3]));
        fn score(self) -> i32 = avx2::score(_mm512_castps512_ps128(self));
    }
}
