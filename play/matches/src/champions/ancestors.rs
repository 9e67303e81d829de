//! Each sampled champion against the earlier ones: Cliff and Miller's "current individual against ancestral opponents".

use std::path::Path;
use std::sync::atomic::AtomicBool;

use blondie_methods::Entrant;
use blondie_players::Lineup;
use blondie_ratings::{Estimate, Triples};
use blondie_runs::{Advice, NetworkError, Refusal, champions_config};
use blondie_store::{Database, Run};
use serde_json::{Value, json};

use super::{Terms, champion, sample};
use crate::MatchError;

/// Unless the user says otherwise, a run is sampled in at most this many steps.
const USUAL_STEPS: u32 = 24;

/// How a run's champions do against each other.
pub struct Ancestry {
    /// The sampled generations, in order.
    pub generations: Vec<u32>,
    /// `results[a][b]` is the score of the champion of `generations[a]` against that of `generations[b]`.
    pub results: Vec<Vec<Estimate>>,
    /// The games of every two champions.
    pub games: u32,
}

impl Ancestry {
    /// The scores of the [`Self::results`], without their intervals.
    pub fn scores(&self) -> Vec<Vec<f64>> {
        self.results.iter().map(|row| row.iter().map(|estimate| estimate.score).collect()).collect()
    }

    /// What `ciao --json` prints for a `run`, whose picture is at `plot`.
    pub fn to_json(&self, run: &str, plot: &Path) -> Value {
        let triples = Triples::of(&self.results);
        json!({
            "run": run,
            "generations": self.generations,
            "scores": self.scores(),
            "games": self.games,
            "cycle_share": triples.share_of_cycles(),
            "triples": triples.all,
            "decided_triples": triples.decided,
            "cycles": triples.cycles,
            "clear_cycles": triples.clear_cycles,
            "plot": plot.display().to_string(),
        })
    }
}

/// Two champions of a run, for a match of their own: one cell of [`Ancestry::results`].
pub struct Duel(Lineup);

impl Duel {
    /// The champions of two generations.
    pub async fn of(database: &mut Database, run: &Run, [a, b]: [u32; 2]) -> Result<Self, NetworkError> {
        let entrants = vec![champion(database, run, a).await?, champion(database, run, b).await?];
        Ok(Self(Lineup::new(run.config()?.variant(), entrants)))
    }

    /// The first champion's score, unless `stop` is set before the end.
    pub fn play(&self, terms: &Terms, stop: &AtomicBool) -> Result<Option<Estimate>, MatchError> {
        let report = terms.play(&self.0, Vec::new(), stop, &mut |_, _| {})?;
        Ok(report.and_then(|report| Some(report.matchups.first()?.pairs.estimate())))
    }
}

/// Plays every two of the champions of the first generation, each multiple of `every`, and the latest. `show` is told
/// what share is done, with a line about it. Gives nothing if `stop` is set before the end.
pub async fn against_ancestors(
    database: &mut Database,
    run: &Run,
    every: Option<u32>,
    terms: &Terms,
    stop: &AtomicBool,
    show: &mut dyn FnMut(f64, String),
) -> Result<Option<Ancestry>, MatchError> {
    let config = champions_config(run)?;
    let generations = sample(run, every.unwrap_or(run.generations().div_ceil(USUAL_STEPS)), true);
    let count = generations.len();
    if count < 2 {
        let reason = format!("the run {:?} needs two generations for this, and has {count}", run.name());
        return Err(Refusal::new(reason).into());
    } else if count > Entrant::MOST {
        let least = run.generations().div_ceil(Entrant::MOST as u32 - 1);
        let reason = format!("that is {count} champions, and the limit is {}", Entrant::MOST);
        return Err(Refusal::new(reason).with(Advice::SampleEvery(least)).into());
    }
    let mut entrants = Vec::new();
    for &generation in &generations {
        entrants.push(champion(database, run, generation).await?);
    }
    let lineup = Lineup::of_run(config.variant(), entrants, terms.model.as_ref());
    let played = &mut |done, total| show(done as f64 / total as f64, format!("{done} of {total} games"));
    let Some(report) = terms.play(&lineup, Vec::new(), stop, played)? else { return Ok(None) };
    let mut results = vec![vec![Estimate { score: 0.5, low: 0.5, high: 0.5 }; count]; count];
    for matchup in report.matchups {
        let [a, b] = matchup.players;
        results[a][b] = matchup.pairs.estimate();
        results[b][a] = matchup.pairs.reversed().estimate();
    }
    Ok(Some(Ancestry { generations, results, games: terms.games.next_multiple_of(2) }))
}
