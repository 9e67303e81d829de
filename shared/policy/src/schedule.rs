//! How long a training goes on, and how often it is saved.

use std::time::{Duration, Instant};

const SAVE_EVERY: Duration = Duration::from_secs(30);

/// When a training ends, and when it is saved.
pub struct Schedule<'a> {
    minutes: Option<f64>,
    is_stopped: &'a dyn Fn() -> bool,
    saved: Instant,
}

impl<'a> Schedule<'a> {
    /// The training ends after so many `minutes`, unless its settings or a stop end it earlier.
    pub fn new(minutes: Option<f64>, is_stopped: &'a dyn Fn() -> bool) -> Self {
        Self { minutes, is_stopped, saved: Instant::now() }
    }

    /// How far the training is, from 0 to 1, after so many `seconds`. The seconds that are `set_aside` for other work come
    /// off its time, but leave it a quarter.
    pub(crate) fn progress(&self, by_count: f64, seconds: f64, set_aside: f64) -> f64 {
        by_count.max(self.minutes.map_or(0.0, |minutes| seconds / (60.0 * minutes - set_aside).max(15.0 * minutes)))
    }

    pub(crate) fn goes_on(&self, progress: f64) -> bool {
        progress < 1.0 && !(self.is_stopped)()
    }

    pub(crate) fn save_if_due<E>(&mut self, save: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        if self.saved.elapsed() >= SAVE_EVERY {
            save()?;
            self.saved = Instant::now();
        }
        Ok(())
    }
}
