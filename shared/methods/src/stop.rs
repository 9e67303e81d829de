//! When a run ends.

use schemars::JsonSchema;
use serde::Deserialize;

/// The keys `stop.*`. A run ends with the first generation that reaches any of its limits; zero means no limit.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Stop {
    /// The run ends after this many generations.
    #[schemars(range(min = 1, max = Stop::ENDLESS))]
    pub generations: u32,
    /// The run ends after this many selection games. 0 is no limit.
    #[schemars(range(max = 1_000_000_000_000_u64))]
    pub games: u64,
    /// The run ends after this many minutes of generations, over all its resumes. 0 is no limit.
    #[schemars(range(min = 0, max = 1e7))]
    pub minutes: f64,
    /// The run ends when the mean of this many latest points of its curve has levelled off. 0 is no limit. The rule reads the
    /// curve 16 generations back, so that it stops at the same generation on any cluster.
    #[schemars(range(max = 10_000))]
    pub plateau: usize,
    /// The curve has levelled off when that mean is no more than this above the mean of the points before.
    #[schemars(range(min = 0, max = 1000), extend("ignored_when" = ["stop.plateau = 0"]))]
    pub plateau_gain: f64,
}

impl Stop {
    /// The highest limit on generations, which stands for none.
    pub const ENDLESS: u32 = 100_000_000;

    /// The plateau rule reads the curve this many generations back, so that it need not wait for the latest games.
    pub const CURVE_LAG: u32 = 16;

    /// Why a run that has come this far ends, if it does. `curve` is its mean payoffs up to [`Self::CURVE_LAG`]
    /// generations ago; the latest `2 * plateau` are enough.
    pub fn reason(&self, generations: u32, games: u64, seconds: f64, curve: &[f64]) -> Option<String> {
        if generations >= self.generations {
            Some(format!("reached {} generations", self.generations))
        } else if self.games > 0 && games >= self.games {
            Some(format!("reached {} games", self.games))
        } else if self.minutes > 0.0 && seconds >= 60.0 * self.minutes {
            Some(format!("reached {} minutes", self.minutes))
        } else {
            self.has_levelled_off(curve).then(|| "the curve levelled off".into())
        }
    }

    /// How near a run that has come this far is to its first limit, from 0 to 1. The curve is left out.
    pub fn share_reached(&self, generations: u32, games: u64, seconds: f64) -> f64 {
        let counts = [generations.into(), games as f64, seconds];
        let limits = [self.generations.into(), self.games as f64, 60.0 * self.minutes];
        let limited = counts.into_iter().zip(limits).filter(|(_, limit)| *limit > 0.0);
        limited.map(|(count, limit)| count / limit).fold(0.0, f64::max).min(1.0)
    }

    fn has_levelled_off(&self, curve: &[f64]) -> bool {
        if self.plateau == 0 {
            return false;
        }
        let mut means =
            curve.rchunks_exact(self.plateau).map(|window| window.iter().sum::<f64>() / self.plateau as f64);
        matches!((means.next(), means.next()), (Some(latest), Some(earlier)) if latest - earlier <= self.plateau_gain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_ends_a_run() {
        let stop = Stop { generations: 10, games: 1000, minutes: 2.0, plateau: 2, plateau_gain: 0.1 };
        assert_eq!(stop.reason(9, 999, 119.0, &[0.0, 0.0, 0.2, 0.2]), None);
        assert_eq!(stop.reason(9, 0, 0.0, &[0.0, 0.0, 0.0]), None);
        assert_eq!(stop.reason(10, 0, 0.0, &[]).unwrap(), "reached 10 generations");
        assert_eq!(stop.reason(1, 1000, 0.0, &[]).unwrap(), "reached 1000 games");
        assert_eq!(stop.reason(1, 0, 120.0, &[]).unwrap(), "reached 2 minutes");
        assert_eq!(stop.reason(1, 0, 0.0, &[-2.0, 0.0, 0.0, 0.1, 0.0]).unwrap(), "the curve levelled off");
    }
}
