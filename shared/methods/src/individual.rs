//! The members of a population.

use std::fmt;

use blondie_engine::Genome;

/// Numbers the individuals of a run from 1, in order of birth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IndividualId(pub u64);

impl fmt::Display for IndividualId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A member of the population.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual {
    /// The individual's number, which with the run's seed and `born` keys the draws that made it.
    pub id: IndividualId,
    /// The generation that the individual first played in.
    pub born: u32,
    /// Whom the individual was mutated from. A founder has no parent.
    pub parent: Option<IndividualId>,
    /// Whom the parent was crossed with, in a method that crosses.
    pub second_parent: Option<IndividualId>,
    /// The individual's network.
    pub genome: Genome,
    /// The mean of the individual's step sizes.
    pub step_size: f32,
}

impl Individual {
    pub(crate) fn founder(id: IndividualId, genome: Genome, step_size: f32) -> Self {
        Self { id, born: 1, parent: None, second_parent: None, genome, step_size }
    }

    /// A mutant of this one, with its step size.
    pub(crate) fn child(&self, id: IndividualId, born: u32, genome: Genome) -> Self {
        Self { id, born, parent: Some(self.id), second_parent: None, genome, step_size: self.step_size }
    }
}

/// How an individual did in one generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    /// The individual that played.
    pub individual: Individual,
    /// What the individual was ranked by.
    pub fitness: f64,
    /// Whether the individual goes on to the next generation.
    pub survived: bool,
}
