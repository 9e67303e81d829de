//! Each kind of network, laid out to judge positions or moves.

mod incremental;
mod judge;
mod lanes;
mod layered;
mod leaves;
mod linear;
mod n_tuple;
mod pausing;
mod policy;
mod scorer;

pub(crate) use incremental::IncrementalJudge;
pub(crate) use judge::{Batch, Judge, OwnJudge, Score, WIN, worth_of_a_man};
pub use lanes::Lane;
pub(crate) use layered::{Layered, travel};
pub use leaves::{Model, ModelFailed};
pub(crate) use linear::Linear;
pub(crate) use n_tuple::NTupleJudge;
pub(crate) use pausing::Pausing;
pub(crate) use policy::Policy;
pub use policy::{Afterstates, Decision, PolicyBoard};
pub(crate) use scorer::Scorer;

/// The index of the first of the greatest of some numbers.
pub(crate) fn first_best(numbers: impl Iterator<Item = f64>) -> usize {
    let keep_best = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    numbers.enumerate().reduce(keep_best).map_or(0, |(index, _)| index)
}
