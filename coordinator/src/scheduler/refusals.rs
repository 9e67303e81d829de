//! Which workers have refused a round, and why.

use std::time::Instant;

use super::StreamId;

/// The workers that have refused a round.
#[derive(Default)]
pub(super) struct Refusals {
    streams: Vec<StreamId>,
    /// What the run fails with, unless another worker does the round.
    pub worst: Option<Fault>,
    /// Since when no worker has been left.
    pub stranded_since: Option<Instant>,
}

/// Why a run fails.
#[derive(Debug)]
pub(crate) struct Fault {
    pub is_of_the_model: bool,
    pub sentence: String,
}

impl Refusals {
    pub fn include(&self, stream: StreamId) -> bool {
        self.streams.contains(&stream)
    }

    /// A model's first error is kept before any other fault.
    pub fn add(&mut self, stream: StreamId, fault: Option<Fault>) {
        self.streams.push(stream);
        let earlier = self.worst.take();
        self.worst = if earlier.as_ref().is_some_and(|own| own.is_of_the_model) { earlier } else { fault.or(earlier) };
    }
}
