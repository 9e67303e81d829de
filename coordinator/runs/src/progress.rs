//! Says how far a run is, how fast it goes, and how long it has left.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use blondie_store::{Measurement, Run};

/// Rates are taken over about this long.
const WINDOW: Duration = Duration::from_secs(10);

/// What has been seen of a run lately.
#[derive(Default)]
pub struct ProgressLine {
    /// When the run had how many games, and what share of it was done.
    samples: VecDeque<(Instant, u64, f64)>,
    /// How the run did lately against its opponent.
    payoff: Option<String>,
}

impl ProgressLine {
    /// Takes the latest points of the curve. If there are none, the earlier ones still show.
    pub fn measured(&mut self, points: &[Measurement]) {
        if let Some(Measurement { opponent, .. }) = points.last() {
            let mean = points.iter().map(|point| point.mean_payoff).sum::<f64>() / points.len() as f64;
            self.payoff = Some(format!("payoff {mean:+.2} vs {opponent}"));
        }
    }

    /// The share of the run that is done, and a line about it.
    pub fn describe(&mut self, run: &Run, waiting: Option<&str>) -> Option<(f64, String)> {
        let config = run.config().ok()?;
        let stop = config.stop();
        let now = Instant::now();
        let done = stop.share_reached(run.generations(), run.games(), run.seconds());
        // Time spent before the first generation comes in says nothing about the rate.
        if self.samples.len() == 1 && self.samples[0].1 == run.games() {
            self.samples.clear();
        }
        self.samples.push_back((now, run.games(), done));
        while self.samples.get(1).is_some_and(|next| now - next.0 > WINDOW && next.1 < run.games()) {
            self.samples.pop_front();
        }

        let endless = stop.generations >= blondie_methods::Stop::ENDLESS;
        let limit = if endless { String::new() } else { format!("/{}", stop.generations) };
        let mut parts = vec![format!("generation {}{limit}", run.generations())];
        let (then, games_then, done_then) = self.samples[0];
        let seconds = (now - then).as_secs_f64();
        let moving = waiting.is_none() && run.games() > games_then;
        parts.extend(moving.then(|| format!("{:.0} games/s", (run.games() - games_then) as f64 / seconds)));
        parts.extend(self.payoff.clone());
        let left = (1.0 - done).max(0.0) * seconds / (done - done_then);
        let end_is_known = !endless || stop.games > 0 || stop.minutes > 0.0;
        let shows_time_left = moving && end_is_known && left.is_finite() && left >= 0.0;
        parts.extend(shows_time_left.then(|| format!("{} left", duration(left))));
        parts.extend(waiting.map(|reason| format!("waiting: {reason}")));
        Some((done, parts.join(", ")))
    }
}

/// A duration as `4.2 s`, `3 min 07 s` or `2 h 05 min`.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        ..10 => format!("{seconds:.1} s"),
        whole @ ..60 => format!("{whole} s"),
        whole @ ..3600 => format!("{} min {:02} s", whole / 60, whole % 60),
        whole => format!("{} h {:02} min", whole / 3600, whole / 60 % 60),
    }
}
