//! The value of a flag `--seconds`.

use std::time::Duration;

/// Takes fractions too.
pub fn parse(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().filter(|number| (0.001..=3600.0).contains(number));
    number.map(Duration::from_secs_f64).ok_or("give a number from 0.001 to 3600")
}
