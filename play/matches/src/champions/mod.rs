//! Matches for the champions or parents of a run's generations: against another player, and against each other. They are played on
//! this machine, and change nothing of the run's history.

mod ancestors;
mod measure;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use blondie_engine::{Kernel, Model};
use blondie_methods::{Entrant, Report, Setting};
use blondie_players::Lineup;
use blondie_runs::{NetworkError, Which, player_at, stored_network};
use blondie_store::{Database, Run};

use crate::{Event, MatchError, MatchRequest};

pub use ancestors::{Ancestry, Duel, against_ancestors};
pub use measure::{MeasuredCurve, Point, Scores};

/// How the matches of champions are played.
#[derive(Clone)]
pub struct Terms {
    /// For every two players, rounded up to an even number.
    pub games: u32,
    /// How many games are played at once, if not as many as fit the machine.
    pub threads: Option<usize>,
    /// What evaluates networks.
    pub kernel: Kernel,
    /// What judges for the run's networks, if they are those of a user's model.
    pub model: Option<Arc<dyn Model>>,
}

impl Terms {
    /// Plays the games of `blondie match --openings random`, so that every generation has the same openings. Gives their
    /// report, unless `stop` is set before the end. `played` is told how many games of how many are done.
    fn play(
        &self,
        lineup: &Lineup,
        settings: Vec<Setting>,
        stop: &AtomicBool,
        played: &mut dyn FnMut(u64, u64),
    ) -> Result<Option<Report>, MatchError> {
        let request = MatchRequest { games: Some(self.games), openings: Some("random".into()), settings, fen: None };
        let contest = request.prepare(lineup)?.contest;
        let mut forfeit = None;
        let observer = &mut |event: Event<'_>| match event {
            Event::Played(done, total) => played(done, total),
            Event::Forfeited(sentence) if !stop.swap(true, Ordering::Relaxed) => forfeit = Some(sentence.to_owned()),
            Event::Forfeited(_) => {}
        };
        let results = crate::play(contest, lineup, (self.threads, self.kernel), stop, None, observer)?;
        if let Some(sentence) = forfeit {
            let text = format!("{sentence}. A forfeit is no measure of strength, so that point is not stored");
            return Err(MatchError::Failed(text));
        }
        Ok(results.report.filter(|_| !results.is_partial))
    }
}

/// The first generation and each multiple of `every`, up to the latest. `with_last` adds the latest.
pub(crate) fn sample(run: &Run, every: u32, with_last: bool) -> Vec<u32> {
    let is_wanted = |&generation: &u32| {
        generation == 1 || generation.is_multiple_of(every) || with_last && generation == run.generations()
    };
    (1..=run.generations()).filter(is_wanted).collect()
}

pub(crate) async fn champion(database: &mut Database, run: &Run, generation: u32) -> Result<Entrant, NetworkError> {
    let contestant = stored_network(database, run, Which::Champion(generation)).await?.contestant();
    Ok(Entrant { label: player_at(run.name().as_str(), generation).into(), contestant })
}
