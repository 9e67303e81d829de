//! When a search has to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Counts nodes, and looks at the clock and the stop flag between some of them.
pub(super) struct Budget<'a> {
    pub nodes: u64,
    pub is_spent: bool,
    most_nodes: u64,
    deadline: Option<Instant>,
    stop: &'a AtomicBool,
    next_look: u64,
    look_every: u64,
}

impl<'a> Budget<'a> {
    /// It does not run out before [`Self::enforce`].
    pub fn new(most_nodes: Option<u64>, time: Option<Duration>, stop: &'a AtomicBool) -> Self {
        Self {
            nodes: 0,
            is_spent: false,
            most_nodes: most_nodes.unwrap_or(u64::MAX),
            deadline: time.map(|time| Instant::now() + time),
            stop,
            next_look: u64::MAX,
            look_every: time.map_or(256, |time| time.as_micros() as u64 / 16).clamp(4, 256),
        }
    }

    #[inline(always)]
    pub fn count_node(&mut self) {
        self.nodes += 1;
        if self.nodes >= self.next_look {
            self.enforce();
        }
    }

    /// Looks at the limits now, and from now on.
    #[cold]
    pub fn enforce(&mut self) {
        self.is_spent |= self.nodes >= self.most_nodes
            || self.stop.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.next_look = self.most_nodes.min(self.nodes + self.look_every);
    }
}
