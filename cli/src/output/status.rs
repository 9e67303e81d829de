//! Shows how far a long job is: as a bar on a terminal, and as a line now and then anywhere else.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use blondie_input::text::printable;
use blondie_store::lock;
use indicatif::{ProgressBar, ProgressStyle};

use crate::logging::{self, BARS};

const LINE_EVERY: Duration = Duration::from_secs(5);
const STEPS: u64 = 1000;

pub struct Status {
    bar: ProgressBar,
    printed: Instant,
}

impl Status {
    pub fn new() -> Self {
        let bar = if logging::is_json() { ProgressBar::hidden() } else { BARS.add(ProgressBar::new(STEPS)) };
        let style = ProgressStyle::with_template("{bar:12.cyan/dim} {percent:>3}% {wide_msg}");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, printed: Instant::now() }
    }

    /// Prints a line that stays.
    pub fn say(&self, text: &str) {
        match logging::is_json() {
            false => super::note(text),
            true => super::note(serde_json::json!({ "level": "INFO", "message": text })),
        }
    }

    /// `done` is a share, from 0 to 1.
    pub fn show(&mut self, done: f64, line: String) {
        if !self.bar.is_hidden() {
            self.bar.set_position((done * STEPS as f64) as u64);
            self.bar.set_message(printable(&line).into_owned());
        } else if self.printed.elapsed() >= LINE_EVERY {
            self.printed = Instant::now();
            self.say(&line);
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

/// The status of a job of a known size, which several threads work on. The bar goes when this is dropped.
pub struct Tally {
    /// The status, and how much is done.
    status: Mutex<(Status, u64)>,
    total: u64,
    began: Instant,
}

impl Tally {
    pub fn new(total: u64) -> Self {
        Self { status: Mutex::new((Status::new(), 0)), total, began: Instant::now() }
    }

    pub fn add(&self, more: u64) {
        let (status, done) = &mut *lock(&self.status);
        *done += more;
        let share = *done as f64 / self.total as f64;
        let left = super::duration(self.began.elapsed().as_secs_f64() * (1.0 - share) / share);
        status.show(share, format!("{done} of {}, {left} left", self.total));
    }
}
