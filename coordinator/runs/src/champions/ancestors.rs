//! Each sampled champion against the earlier ones: Cliff and Miller's "current individual against ancestral opponents".

use std::sync::atomic::AtomicBool;

use blondie_ratings::Estimate;
use blondie_store::{Database, Run};

use super::{Terms, champion, sample};
use crate::error::refuse;
use crate::matches::Observer;
use crate::{NetworkError, RunError};

/// As many as a tournament takes.
const MOST_SAMPLES: usize = 100;

/// Unless the user says otherwise, a run is sampled in at most this many steps.
const USUAL_STEPS: u32 = 24;

/// How a run's champions do against each other.
#[non_exhaustive]
pub struct Ancestry {
    /// The sampled ones, in order.
    pub generations: Vec<u32>,
    /// `results[a][b]` is the score of the champion of `generations[a]` against that of `generations[b]`.
    pub results: Vec<Vec<Estimate>>,
}

/// Plays every two of the champions of the first generation, each multiple of `every`, and the latest. `observer` is made
/// from the number of games. Gives nothing if `stop` is set before the end.
pub async fn against_ancestors<O: Observer>(
    database: &mut Database,
    run: &Run,
    every: Option<u32>,
    terms: Terms,
    stop: &AtomicBool,
    observer: impl FnOnce(u64) -> O,
) -> Result<Option<Ancestry>, RunError> {
    let config = run.config()?;
    if config.is_match() {
        return Err(NetworkError::Match(run.name().clone()).into());
    }
    let generations = sample(run, every.unwrap_or(run.generations().div_ceil(USUAL_STEPS)), true);
    let count = generations.len();
    if count < 2 {
        refuse!("the run {:?} needs two generations for this, and has {count}", run.name());
    } else if count > MOST_SAMPLES {
        let least = run.generations().div_ceil(MOST_SAMPLES as u32 - 1);
        refuse!("that is {count} champions, and the limit is {MOST_SAMPLES}; give --every {least} or more");
    }
    let mut entrants = Vec::new();
    for &generation in &generations {
        entrants.push(champion(database, run, generation).await?);
    }
    let games = (count * (count - 1)) as u64 * u64::from(terms.games.div_ceil(2));
    let played = terms.play(config.variant(), &entrants, stop, &mut observer(games))?;
    let Some(report) = played.report.filter(|_| !played.is_partial) else { return Ok(None) };
    let mut results = vec![vec![Estimate { score: 0.5, low: 0.5, high: 0.5 }; count]; count];
    for matchup in report.matchups {
        let [a, b] = matchup.players;
        results[a][b] = matchup.pairs.estimate();
        results[b][a] = matchup.pairs.reversed().estimate();
    }
    Ok(Some(Ancestry { generations, results }))
}
