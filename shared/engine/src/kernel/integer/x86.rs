//! The kernels for x86-64: with AVX2, and with AVX-512 and its dot products of bytes.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Routines;
use super::pass::{Integers, routines};
use crate::kernel::forward::operations;

pub(super) const AVX2: Routines = routines!(__m256i, "avx2");
pub(super) const AVX512: Routines = routines!(__m512i, "avx2,avx512f,avx512bw,avx512vnni");

/// The sums of the two halves of a vector, lane by lane.
#[inline(always)]
unsafe fn fold(vector: __m256i) -> [i32; 4] {
    // SAFETY: the caller has AVX2, and any bits are integers.
    unsafe { transmute(_mm_add_epi32(_mm256_castsi256_si128(vector), _mm256_extracti128_si256::<1>(vector))) }
}

impl Integers for __m256i {
    const NODES: usize = 8;

    operations! {
        fn zero() -> Self = _mm256_setzero_si256();
        fn add(self, other: Self) -> Self = _mm256_add_epi16(self, other);
        fn subtract(self, other: Self) -> Self = _mm256_sub_epi16(self, other);
        fn activate(self, next: Self) -> Self =
            _mm256_max_epi8(_mm256_packs_epi16(_mm256_srai_epi16::<3>(self), _mm256_srai_epi16::<3>(next)), Self::zero());
        // Two products of at most 127 by 127 fit in 16 bits.
        fn add_products(self, activations: Self, weights: Self) -> Self =
            _mm256_add_epi32(self, _mm256_madd_epi16(_mm256_maddubs_epi16(activations, weights), _mm256_set1_epi16(1)));
        fn totals(vectors: [Self; 4]) -> [i32; 4] =
            fold(_mm256_hadd_epi32(_mm256_hadd_epi32(vectors[0], vectors[1]), _mm256_hadd_epi32(vectors[2], vectors[3])));
    }
}

impl Integers for __m512i {
    const NODES: usize = 16;

    operations! {
        fn zero() -> Self = _mm512_setzero_si512();
        fn add(self, other: Self) -> Self = _mm512_add_epi16(self, other);
        fn subtract(self, other: Self) -> Self = _mm512_sub_epi16(self, other);
        fn activate(self, next: Self) -> Self =
            _mm512_max_epi8(_mm512_packs_epi16(_mm512_srai_epi16::<3>(self), _mm512_srai_epi16::<3>(next)), Self::zero());
        fn add_products(self, activations: Self, weights: Self) -> Self = _mm512_dpbusd_epi32(self, activations, weights);
        fn totals(vectors: [Self; 4]) -> [i32; 4] = {
            let [a, b, c, d] = vectors;
            let ab = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let cd = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            let all = _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd));
            fold(_mm256_add_epi32(_mm512_castsi512_si256(all), _mm512_extracti64x4_epi64::<1>(all)))
        };
    }
}
