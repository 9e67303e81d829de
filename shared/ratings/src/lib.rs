//! From the results of games to statements about strength, with their uncertainty.
//!
//! The unit of evidence is a pair: one opening, played with both colours. Its two games are not independent, since an
//! opening may favour one side.

mod bradley_terry;
mod character;
mod cycles;
mod differences;
mod findings;
mod pairs;
mod scale;

pub use bradley_terry::{Evidence, Rating, rate};
pub use character::Character;
pub use cycles::Triples;
pub use differences::{Budget, Difference, Verdict, differences};
pub use findings::{Cost, Finding, Mean, Trace, compare};
pub use pairs::{Estimate, Pairs, Sprt, SprtDecision, half_points};
pub use scale::{ELO_UNIT, MAX_ELO, Z_95, elo};
