//! When a search has to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::pace::Pace;
use crate::search::GRACE;

/// Counts nodes, and looks at the clock and the stop flag between some of them.
pub(super) struct Budget<'a> {
    pub nodes: u64,
    pub is_spent: bool,
    /// Ends a search on a clock between two iterations.
    pub pace: Option<Pace>,
    most_nodes: u64,
    /// Off at first, so that a limit on nodes never cuts the first depth short.
    limits_nodes: bool,
    deadline: Option<Instant>,
    stop: &'a AtomicBool,
    next_look: u64,
    look_every: u64,
}

impl<'a> Budget<'a> {
    /// Before [`Self::enforce`] it runs out only by the clock or the flag, and only after the [`GRACE`].
    pub fn new(most_nodes: Option<u64>, time: Option<Duration>, stop: &'a AtomicBool) -> Self {
        Self {
            nodes: 0,
            is_spent: false,
            pace: None,
            most_nodes: most_nodes.unwrap_or(u64::MAX),
            deadline: time.map(|time| Instant::now() + time),
            stop,
            limits_nodes: false,
            next_look: GRACE,
            look_every: time.map_or(256, |time| time.as_micros() as u64 / 16).clamp(4, 256),
        }
    }

    #[inline(always)]
    pub fn count_node(&mut self) {
        self.nodes += 1;
        if self.nodes >= self.next_look {
            self.look();
        }
    }

    /// Looks at the limits now, and from now on.
    pub fn enforce(&mut self) {
        self.limits_nodes = true;
        self.look();
    }

    #[cold]
    fn look(&mut self) {
        let most_nodes = if self.limits_nodes { self.most_nodes } else { u64::MAX };
        self.is_spent |= self.nodes >= most_nodes
            || self.stop.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.next_look = most_nodes.min(self.nodes + self.look_every);
    }
}
