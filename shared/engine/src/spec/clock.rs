//! A game clock, and how much of it a move may take.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use super::error::PlayerError;

/// Time for a game or for some moves, and more after each move. It parses from `[MOVES/]SECONDS[+INCREMENT]`.
///
/// A clock in the middle of a game is a clock too: it has the time and the moves that are left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clock {
    /// After so many moves, a player gets the time again. Without a number, the time is for the whole game.
    pub moves: Option<u32>,
    /// The time for those moves.
    pub time: Duration,
    /// What each move adds.
    pub increment: Duration,
}

impl Clock {
    /// A game is taken to have this many moves left.
    const HORIZON: u32 = 20;
    /// Time for more moves than these is spent as if it were for these, since many games end sooner.
    const FAR_HORIZON: u32 = 40;
    /// Kept back, for a moment in which the machine does something else.
    const RESERVE: Duration = Duration::from_millis(100);
    /// A hard move may take this many shares.
    const MOST_SHARES: u32 = 3;

    /// The time for an average move.
    pub fn share(self) -> Duration {
        let Self { moves, time, increment } = self;
        let spare = time - Self::RESERVE.min(time * 9 / 10);
        let earned = if time > Self::RESERVE { increment * 9 / 10 } else { increment / 2 };
        (spare / moves.map_or(Self::HORIZON, |moves| moves.clamp(1, Self::FAR_HORIZON)) + earned).min(time / 2)
    }

    /// The time that no move goes past.
    pub fn limit(self) -> Duration {
        let spare = self.time.saturating_sub(Self::RESERVE);
        (self.share() * Self::MOST_SHARES).min(spare / 2).max(self.share())
    }

    /// What is left after a move that has taken so long. `full` is the clock at the start of the game.
    #[must_use]
    pub fn after(self, spent: Duration, full: Self) -> Self {
        let time = self.time.saturating_sub(spent) + self.increment;
        match self.moves {
            Some(..=1) => Self { time: time + full.time, ..full },
            moves => Self { time, moves: moves.map(|moves| moves - 1), ..self },
        }
    }
}

impl FromStr for Clock {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        let (moves, rest) = text.split_once('/').map_or((None, text), |(moves, rest)| (Some(moves), rest));
        let (time, increment) = rest.split_once('+').unwrap_or((rest, "0"));
        let moves = moves.map(|moves| moves.trim().parse().ok().filter(|moves| (1..=1000).contains(moves)));
        match (moves, [time, increment].map(|seconds| seconds.trim().parse::<f64>())) {
            (None | Some(Some(_)), [Ok(time @ 0.001..=86_400.0), Ok(increment @ 0.0..=3600.0)]) => Ok(Self {
                moves: moves.flatten(),
                time: Duration::from_millis((time * 1e3).round() as u64),
                increment: Duration::from_micros((increment * 1e6).round() as u64),
            }),
            _ => Err(PlayerError::Clock),
        }
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.moves.iter().try_for_each(|moves| write!(f, "{moves}/"))?;
        write!(f, "{}", self.time.as_secs_f64())?;
        if self.moves.is_some() && self.increment.is_zero() {
            return Ok(());
        }
        write!(f, "+{}", self.increment.as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_that_takes_all_it_may_never_runs_out_and_one_that_takes_its_share_hoards_nothing() {
        for text in ["0.05+0", "0.05+0.0005", "1+0.01", "60", "0.001+5", "5400+30", "1/1", "75/60", "40/0.4+0.01"] {
            let full: Clock = text.parse().unwrap();
            let [mut slow, mut even] = [full; 2];
            for _ in 0..1199 {
                assert!(slow.share() <= slow.limit() && slow.limit() < slow.time, "{text}");
                slow = slow.after(slow.limit(), full);
                even = even.after(even.share(), full);
            }
            let unspent = if full.moves == Some(1) { 2 * full.time } else { full.time / 10 };
            assert!(even.time < unspent + 3 * full.increment + 2 * Clock::RESERVE, "{text} keeps {even}");
        }
    }

    #[test]
    fn the_time_comes_again_after_its_moves() {
        let full: Clock = "2/10+1".parse().unwrap();
        let second = full.after(Duration::from_secs(3), full);
        assert_eq!(
            [second, second.after(Duration::from_secs(4), full)].map(|own| own.to_string()),
            ["1/8+1", "2/15+1"]
        );
        assert_eq!("75 / 60".parse::<Clock>().unwrap().to_string(), "75/60");
        assert!(["0/5", "2.5/5", "/5", "5/", "1/2/3"].iter().all(|text| text.parse::<Clock>().is_err()));
    }
}
