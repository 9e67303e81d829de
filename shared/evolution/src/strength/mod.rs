//! From the results of games to statements about strength, with their uncertainty.
//!
//! The unit of evidence is a pair: one opening, played with both colours. Its two games are not independent, since an
//! opening may favour one side.

mod pairs;
mod ratings;

pub(crate) use pairs::half_points;
pub use pairs::{Estimate, Pairs, Sprt, SprtVerdict};
pub use ratings::Rating;
pub(crate) use ratings::{Evidence, rate};

/// The standard normal deviate that leaves 2.5% on each side.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// Elo points in one natural unit of log odds.
pub(crate) const ELO_UNIT: f64 = 400.0 / std::f64::consts::LN_10;

/// What [`elo`] gives for a score of 1, whose true difference is infinite. It is that of a score of 0.999.
pub const MAX_ELO: f64 = 1200.0;

/// The difference in Elo rating at which a player expects this score, within ±[`MAX_ELO`].
pub fn elo(score: f64) -> f64 {
    (ELO_UNIT * libm::log(score / (1.0 - score))).clamp(-MAX_ELO, MAX_ELO)
}

fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / ELO_UNIT))
}
