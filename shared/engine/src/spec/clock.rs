//! A game clock, and how much of it a move may take.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use super::error::PlayerError;

/// Time for a whole game, and more after each move. It parses from `BASE+INCREMENT`, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clock {
    base_millis: u32,
    increment_micros: u32,
}

impl Clock {
    /// A game is taken to have this many moves left.
    const HORIZON: u32 = 20;
    /// Kept back, for a moment in which the machine does something else.
    const RESERVE: Duration = Duration::from_millis(100);

    /// The time at the start of a game.
    pub fn base(self) -> Duration {
        Duration::from_millis(self.base_millis.into())
    }

    /// What each move adds.
    pub fn increment(self) -> Duration {
        Duration::from_micros(self.increment_micros.into())
    }

    /// The time for one move, with so much `left` for the game or for some `moves`.
    pub fn share(left: Duration, increment: Duration, moves: Option<u32>) -> Duration {
        let spare = left - Self::RESERVE.min(left * 9 / 10);
        let earned = if left > Self::RESERVE { increment * 9 / 10 } else { increment / 2 };
        (spare / moves.unwrap_or(Self::HORIZON).clamp(1, Self::HORIZON) + earned).min(left / 2)
    }
}

impl FromStr for Clock {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
        match [base, increment].map(|seconds| seconds.trim().parse::<f64>()) {
            [Ok(base @ 0.001..=86_400.0), Ok(increment @ 0.0..=3600.0)] => Ok(Self {
                base_millis: (base * 1e3).round() as u32,
                increment_micros: (increment * 1e6).round() as u32,
            }),
            _ => Err(PlayerError::Clock),
        }
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", self.base().as_secs_f64(), self.increment().as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_that_takes_its_share_never_runs_out() {
        for text in ["0.05+0", "0.05+0.0005", "1+0.01", "60", "0.001+5", "5400+30"] {
            let clock: Clock = text.parse().unwrap();
            let mut left = clock.base();
            for _ in 0..1000 {
                let share = Clock::share(left, clock.increment(), None);
                assert!(share < left, "{text}");
                left = left - share + clock.increment();
            }
            assert!(left < clock.base() / 10 + 3 * clock.increment() + 2 * Clock::RESERVE, "{text} keeps {left:?}");
        }
    }
}
