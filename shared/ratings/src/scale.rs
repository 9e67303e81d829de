//! The Elo scale, and the level of every interval.

/// The standard normal deviate that leaves 2.5% on each side.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// Elo points in one natural unit of log odds.
pub const ELO_UNIT: f64 = 400.0 / std::f64::consts::LN_10;

/// What [`elo`] gives for a score of 1, whose true difference is infinite. It is that of a score of 0.999.
pub const MAX_ELO: f64 = 1200.0;

/// The difference in Elo rating at which a player expects this score, within ±[`MAX_ELO`].
pub fn elo(score: f64) -> f64 {
    (ELO_UNIT * libm::log(score / (1.0 - score))).clamp(-MAX_ELO, MAX_ELO)
}

pub(crate) fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / ELO_UNIT))
}
