//! The size of the chunks in which rows are sent.

use std::time::Duration;

/// How many bytes go into one statement. The size follows the speed of the link.
#[derive(Clone, Copy)]
pub(super) struct ChunkSize(pub usize);

impl ChunkSize {
    const LEAST: usize = 16 << 10;
    const MOST: usize = 1 << 20;

    pub fn learn(&mut self, bytes: usize, taken: Duration) {
        if taken > Duration::from_millis(1200) {
            self.0 = Self::LEAST.max(self.0 / 2);
        } else if taken < Duration::from_millis(500) && 2 * bytes >= self.0 {
            self.0 = Self::MOST.min(2 * self.0);
        }
    }
}

impl Default for ChunkSize {
    fn default() -> Self {
        Self(Self::LEAST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_chunk_takes_two_seconds_on_a_steady_link() {
        for (bytes_a_second, settled) in [(1e4, 16 << 10), (1e5, 64 << 10), (2e6, 1 << 20), (1e9, 1 << 20)] {
            let mut chunk = ChunkSize::default();
            for _ in 0..20 {
                let taken = Duration::from_secs_f64(0.05 + chunk.0 as f64 / bytes_a_second);
                assert!(taken < Duration::from_secs(2));
                chunk.learn(chunk.0, taken);
            }
            assert_eq!(chunk.0, settled, "{bytes_a_second}");
        }
    }
}
