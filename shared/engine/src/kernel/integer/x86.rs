//! The kernels for x86-64: with AVX2, and with AVX-512 and its dot products of bytes.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::layout::Features;
use super::pass::{CEILING, Integers, Routines, routines};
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
        fn multiply(self, other: Self) -> Self = {
            let ceiling = _mm256_set1_epi16(CEILING);
            let held = _mm256_min_epi16(_mm256_max_epi16(self, Self::zero()), ceiling);
            _mm256_mulhrs_epi16(_mm256_slli_epi16::<2>(held), _mm256_min_epi16(other, ceiling))
        };
        fn pack(self, next: Self) -> Self = _mm256_packus_epi16(self, next);
        fn gather(features: [*const Features; 4]) -> Self = _mm256_loadu2_m128i(features[1].cast(), features[0].cast());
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
        fn multiply(self, other: Self) -> Self = {
            let ceiling = _mm512_set1_epi16(CEILING);
            let held = _mm512_min_epi16(_mm512_max_epi16(self, Self::zero()), ceiling);
            _mm512_mulhrs_epi16(_mm512_slli_epi16::<2>(held), _mm512_min_epi16(other, ceiling))
        };
        fn pack(self, next: Self) -> Self = _mm512_packus_epi16(self, next);
        fn gather(features: [*const Features; 4]) -> Self = _mm512_inserti64x4::<1>(
            _mm512_castsi256_si512(__m256i::gather(features)),
            _mm256_loadu2_m128i(features[3].cast(), features[2].cast())
        );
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
