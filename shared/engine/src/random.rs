//! The one source of randomness: ChaCha8, keyed by what the draws are for.
//!
//! Stored runs are rebuilt from these draws, so their arithmetic never changes. It uses integers, IEEE operations
//! and the `libm` crate alone, and gives the same bits on every platform.

use std::sync::LazyLock;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// A stream of random numbers.
#[derive(Clone, Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream for the `index`th thing with this purpose in a generation of the run with this seed.
    pub fn new(seed: u64, generation: u64, purpose: &str, index: u64) -> Self {
        let mut key = blake3::Hasher::new();
        for number in [seed, generation, index] {
            key.update(&number.to_le_bytes());
        }
        Self(ChaCha8Rng::from_seed(key.update(purpose.as_bytes()).finalize().into()))
    }

    /// How far the stream has been read, in 32-bit words.
    pub fn place(&self) -> u128 {
        self.0.get_word_pos()
    }

    /// Goes to a [`Self::place`] of the stream.
    pub fn seek(&mut self, place: u128) {
        self.0.set_word_pos(place);
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// An integer from 0 to `bound - 1`. Its bias is below `bound` / 2⁶⁴.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// A uniform number strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.bits() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// The place of one of some chances, which add up to 1.
    pub fn pick(&mut self, chances: impl ExactSizeIterator<Item = f64>) -> usize {
        let mut left = self.uniform();
        let others = chances.len() - 1;
        let is_past = |chance: &f64| {
            left -= chance;
            left > 0.0
        };
        chances.take(others).take_while(is_past).count()
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Fills a slice with standard normal draws, by Marsaglia and Tsang's ziggurat.
    pub fn fill_normal(&mut self, draws: &mut [f32]) {
        let ziggurat = &*ZIGGURAT;
        for draw in draws {
            *draw = loop {
                // The low byte picks a strip, and the other 24 bits a signed place along it.
                let bits = self.0.next_u32();
                let strip = (bits & 0xff) as usize;
                let x = (((bits as i32) >> 8) as f32 + 0.5) / (1 << 23) as f32 * ziggurat.edges[strip];
                if x.abs() < ziggurat.edges[strip + 1] {
                    break x;
                }
                if let Some(x) = self.at_the_edge(ziggurat, strip, x) {
                    break x;
                }
            };
        }
    }

    #[cold]
    fn at_the_edge(&mut self, ziggurat: &Ziggurat, strip: usize, x: f32) -> Option<f32> {
        if strip > 0 {
            let low = ziggurat.heights[strip];
            let high = ziggurat.heights[strip + 1];
            return (low + self.uniform() * (high - low) < bell(x.into())).then_some(x);
        }
        loop {
            let beyond = -libm::log(self.uniform()) / TAIL_START;
            if -2.0 * libm::log(self.uniform()) > beyond * beyond {
                return Some(((TAIL_START + beyond) as f32).copysign(x));
            }
        }
    }
}

/// Where the tail begins, and the area of each strip, when 256 strips cover the bell curve.
const TAIL_START: f64 = 3.654_152_885_361_009;
const STRIP_AREA: f64 = 0.004_928_673_233_99;

struct Ziggurat {
    edges: [f32; 257],
    heights: [f64; 257],
}

fn bell(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

static ZIGGURAT: LazyLock<Ziggurat> = LazyLock::new(|| {
    let mut edges = [0.0; 257];
    (edges[0], edges[1]) = (STRIP_AREA / bell(TAIL_START), TAIL_START);
    for strip in 1..255 {
        edges[strip + 1] = libm::sqrt(-2.0 * libm::log(STRIP_AREA / edges[strip] + bell(edges[strip])));
    }
    Ziggurat { edges: edges.map(|edge| edge as f32), heights: edges.map(bell) }
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_draws_follow_the_normal_distribution_into_the_tails() {
        let mut draws = vec![0.0; 4_000_000];
        Random::new(1, 0, "test", 0).fill_normal(&mut draws);
        for step in -16..=16 {
            let x = f64::from(step) / 4.0;
            let share = 0.5 * libm::erfc(-x / std::f64::consts::SQRT_2);
            let expected = share * draws.len() as f64;
            let found = draws.iter().filter(|&&draw| f64::from(draw) < x).count() as f64;
            assert!((found - expected).abs() < 4.0 * (expected * (1.0 - share)).sqrt(), "below {x}: {found}");
        }
    }

    #[test]
    fn every_part_of_the_key_matters() {
        let keys = [(0, 0, "a", 0), (1, 0, "a", 0), (0, 1, "a", 0), (0, 0, "b", 0), (0, 0, "a", 1)];
        let firsts =
            keys.map(|(seed, generation, purpose, index)| Random::new(seed, generation, purpose, index).bits());
        assert_eq!(std::collections::HashSet::from(firsts).len(), keys.len());
    }
}
