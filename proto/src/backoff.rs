//! How long to wait before connecting again.

use std::time::Duration;

const SHORTEST: Duration = Duration::from_millis(50);
const LONGEST: Duration = Duration::from_secs(1);

/// Waits that double up to a second. Each is cut by up to half at random, so that a cluster does not retry in step.
#[derive(Debug, Default)]
pub struct Backoff {
    latest: Duration,
}

impl Backoff {
    /// The wait after another failure.
    pub fn next_wait(&mut self) -> Duration {
        self.latest = (2 * self.latest).clamp(SHORTEST, LONGEST);
        self.latest.mul_f64(rand::random_range(0.5..=1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_a_limit_and_vary() {
        let mut backoff = Backoff::default();
        let waits: Vec<_> = (0..20).map(|_| backoff.next_wait()).collect();
        assert!(waits[0] <= SHORTEST);
        assert!(waits[5..].iter().all(|wait| (LONGEST / 2..=LONGEST).contains(wait)));
        assert!(waits[5..].iter().any(|wait| *wait != waits[5]));
    }
}
