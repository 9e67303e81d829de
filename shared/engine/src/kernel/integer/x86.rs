//! The kernels for x86-64: with AVX2, and with AVX-512 and its dot products of bytes.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::layout::{Line, NodeSums, Order, WeightLine, Weights};
use super::pass::{CEILING, Integers, Routines, products, routines};
use super::regions::RegionCache;
use super::sparse::{Groups, sparse_second_layer};
use crate::kernel::forward::operations;

const AVX2: Routines = routines!(__m256i, "avx2,bmi1,bmi2,popcnt");
const AVX512: Routines = routines!(__m512i, "avx2,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512vnni");

/// The best routines for a CPU that is known to have AVX2, and perhaps the foundation of AVX-512.
pub(super) fn routines(has_avx512: bool) -> Option<Routines> {
    let counts_bits =
        is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt");
    let has_dot_products = has_avx512 && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni");
    counts_bits.then_some(if has_dot_products { AVX512 } else { AVX2 })
}

impl Integers for __m256i {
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
    }

    sparse_second_layer!();
}

impl Groups for __m256i {
    operations! {
        fn add_wide(self, other: Self) -> Self = _mm256_add_epi32(self, other);
        fn nonzero_groups(self) -> u64 =
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(self, Self::zero()))) as u64;
        // Two products of at most 127 by 127 fit in 16 bits.
        fn add_products(self, group: u32, weights: Self) -> Self = {
            let pairs = _mm256_maddubs_epi16(_mm256_set1_epi32(group as i32), weights);
            _mm256_add_epi32(self, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
        };
    }
}

impl Integers for __m512i {
    const ORDER: Order = Order::ByBlock;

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
    }

    /// With dot products of bytes, multiplying every input is faster than finding those that can be skipped.
    #[inline(always)]
    unsafe fn second_layer(weights: &Weights, _: &mut RegionCache, set: usize, views: [*const Line; 2]) -> NodeSums {
        let later = &weights.sets[set];
        let product_lines = weights.lines / 2;
        let of_products = later.weights.as_ptr();
        // SAFETY: see the contract of `pass`. There are four lines of weights for each block, and a multiple of four regions.
        unsafe {
            // Two copies of the sums take turns, so that no addition waits for the one before.
            let mut sums = [[Self::zero(); 4]; 2];
            for line in 0..product_lines {
                let inputs = products::<Self>(views, line);
                let lines = of_products.add(16 * line);
                add_block(&mut sums[0], _mm512_shuffle_i32x4::<0x00>(inputs, inputs), lines);
                add_block(&mut sums[1], _mm512_shuffle_i32x4::<0x55>(inputs, inputs), lines.add(4));
                add_block(&mut sums[0], _mm512_shuffle_i32x4::<0xaa>(inputs, inputs), lines.add(8));
                add_block(&mut sums[1], _mm512_shuffle_i32x4::<0xff>(inputs, inputs), lines.add(12));
            }
            let states = views[0].add(weights.lines - 1).cast::<i16>();
            let of_regions = of_products.add(16 * product_lines);
            for four in 0..weights.regions / 4 {
                for region in 4 * four..4 * four + 4 {
                    let features = _mm_load_si128(weights.features(*states.add(region)).0.as_ptr().cast());
                    add_block(&mut sums[region % 2], _mm512_broadcast_i32x4(features), of_regions.add(4 * region));
                }
            }
            let mut total = Self::zero();
            for turn in (0..4).rev() {
                let turned = _mm512_shuffle_epi32::<0b10_01_00_11>(total);
                total = _mm512_add_epi32(turned, _mm512_add_epi32(sums[0][turn], sums[1][turn]));
            }
            transmute(_mm512_add_epi32(total, transmute::<NodeSums, Self>(later.biases)))
        }
    }
}

/// Adds the products of a block of 16 inputs, which stands in the vector four times, with its four lines of weights.
#[inline(always)]
unsafe fn add_block(sums: &mut [__m512i; 4], block: __m512i, weights: *const WeightLine) {
    for (turn, sum) in sums.iter_mut().enumerate() {
        // SAFETY: the caller has the instructions, and the four lines.
        *sum = unsafe { _mm512_dpbusd_epi32(*sum, block, *weights.add(turn).cast()) };
    }
}
