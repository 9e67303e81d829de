//! How results look: tables, charts, and the commands to try next.

pub mod board;
pub mod chart;
pub mod heat_map;
pub mod hint;
pub mod notes;
pub mod picture;
pub mod rows;
pub mod sketch;
pub mod status;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use blondie_input::text::printable;
pub use blondie_runs::progress::duration;
use blondie_store::Location;

/// Prints a line of the result. Unlike `println!`, it does not panic when the reader has gone, and nothing
/// in it is obeyed by a terminal.
pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(&text.to_string()))?)
}

/// Prints a line on standard error, if anyone is there.
pub fn note(text: impl Display) {
    let _ = crate::logging::BARS.suspend(|| writeln!(io::stderr(), "{}", printable(&text.to_string())));
}

/// Prints a result for `--json`.
pub fn json(value: &serde_json::Value) -> Result<()> {
    line(format_args!("{value:#}"))
}

/// The files that no output may replace: the database's, and a command's `own`.
pub fn inputs(database: &Location, own: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    database.file().into_iter().chain(own).collect()
}

/// A file in the current folder, whatever its `stem` holds.
pub fn file_name(stem: &str, ending: &str) -> PathBuf {
    let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let stem: String = stem.chars().take(50).map(safe).collect();
    format!("{stem}{ending}").trim_start_matches('-').into()
}

/// Each point as the mean of those around it, over about a twentieth of the curve.
pub fn smoothed<X: Copy>(points: &[(X, f64)]) -> Vec<(X, f64)> {
    let mut sums = vec![0.0];
    points.iter().for_each(|(_, value)| sums.push(sums[sums.len() - 1] + value));
    let mean = |(index, &(place, _)): (usize, &(X, f64))| {
        // The window opens gradually, so that the steep start is not averaged away.
        let reach = (points.len() / 40).min(index / 4);
        let first = index - reach;
        let end = (index + reach + 1).min(points.len());
        (place, (sums[end] - sums[first]) / (end - first) as f64)
    };
    points.iter().enumerate().map(mean).collect()
}

/// How many decimals an axis needs: none for ratings, two for payoffs, and more for small figures.
fn decimals(low: f64, high: f64) -> usize {
    match high - low {
        20.0.. => 0,
        span @ 1e-9..0.1 => 1 + (-span.log10()).ceil() as usize,
        _ => 2,
    }
}

/// The least and greatest of some numbers.
fn bounds(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    numbers.fold((f64::MAX, f64::MIN), |(low, high), number| (low.min(number), high.max(number)))
}

/// Says which run judges in the place of `master`, if the user has `named` nobody.
pub fn name_trained_judge(named: Option<&str>, lineup: &blondie_players::Lineup) {
    let judge = &lineup.entrants()[0].label;
    if named.is_none() && judge.starts_with("run:") {
        note(format!("{judge} judges, since {} has no built-in master.", lineup.variant));
    }
}
