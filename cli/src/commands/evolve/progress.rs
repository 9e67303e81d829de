//! Shows how far a run is: as a bar on a terminal, and as a line now and then anywhere else.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use blondie_coordinator::{Measurement, Run};
use indicatif::{ProgressBar, ProgressStyle};

use crate::logging::{BARS, Format};
use crate::output;

/// Rates are taken over about this long.
const WINDOW: Duration = Duration::from_secs(10);
const LINE_EVERY: Duration = Duration::from_secs(5);
const STEPS: u64 = 1000;

pub struct Progress {
    bar: ProgressBar,
    format: Format,
    /// When the run had how many games, and what share of it was done.
    samples: VecDeque<(Instant, u64, f64)>,
    printed: Instant,
    /// How the run did lately against its opponent.
    payoff: Option<String>,
}

impl Progress {
    pub fn new(format: Format) -> Self {
        let bar = if format == Format::Json { ProgressBar::hidden() } else { BARS.add(ProgressBar::new(STEPS)) };
        let style = ProgressStyle::with_template("{wide_bar:.cyan/dim} {percent:>3}%\n{wide_msg}");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, format, samples: VecDeque::new(), printed: Instant::now(), payoff: None }
    }

    /// Prints a line that stays.
    pub fn say(&self, text: &str) {
        match self.format {
            Format::Text => output::note(text),
            Format::Json => output::note(serde_json::json!({ "level": "INFO", "message": text })),
        }
    }

    /// Takes the latest points of the curve. If there are none, the earlier ones still show.
    pub fn measured(&mut self, points: &[Measurement]) {
        if let Some(Measurement { opponent, .. }) = points.last() {
            let mean = points.iter().map(|point| point.mean_payoff).sum::<f64>() / points.len() as f64;
            self.payoff = Some(format!("payoff {mean:+.2} vs {opponent}"));
        }
    }

    pub fn show(&mut self, run: &Run, waiting: Option<&str>) {
        let Ok(config) = run.config() else { return };
        let (stop, now) = (config.stop(), Instant::now());
        let share_of = |count: f64, limit: f64| if limit > 0.0 { count / limit } else { 0.0 };
        let by_generations = share_of(run.generations().into(), stop.generations.into());
        let done = by_generations
            .max(share_of(run.games() as f64, stop.games as f64))
            .max(share_of(run.seconds(), 60.0 * stop.minutes));
        // Time spent before the first generation comes in says nothing about the rate.
        if self.samples.len() == 1 && self.samples[0].1 == run.games() {
            self.samples.clear();
        }
        self.samples.push_back((now, run.games(), done));
        while self.samples.get(1).is_some_and(|next| now - next.0 > WINDOW && next.1 < run.games()) {
            self.samples.pop_front();
        }

        let endless = stop.generations >= crate::recipe::ENDLESS;
        let mut parts = vec![format!(
            "generation {}{}",
            run.generations(),
            if endless { String::new() } else { format!("/{}", stop.generations) }
        )];
        let (then, games_then, done_then) = self.samples[0];
        let seconds = (now - then).as_secs_f64();
        let moving = waiting.is_none() && run.games() > games_then;
        parts.extend(moving.then(|| format!("{:.0} games/s", (run.games() - games_then) as f64 / seconds)));
        parts.extend(self.payoff.clone());
        let left = (1.0 - done).max(0.0) * seconds / (done - done_then);
        let end_is_known = !endless || done > by_generations;
        parts.extend(
            (moving && end_is_known && left.is_finite() && left >= 0.0)
                .then(|| format!("{} left", output::duration(left))),
        );
        parts.extend(waiting.map(|reason| format!("waiting: {reason}")));
        let line = parts.join(", ");

        if !self.bar.is_hidden() {
            self.bar.set_position((done * STEPS as f64) as u64);
            self.bar.set_message(line);
        } else if now - self.printed >= LINE_EVERY {
            self.printed = now;
            self.say(&line);
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
