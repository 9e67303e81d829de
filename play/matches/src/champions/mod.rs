//! Matches for the champions or parents of a run's generations: against another player, and against each other. They are played on
//! this machine, and change nothing of the run's history.

mod ancestors;
mod measure;

use std::sync::atomic::AtomicBool;

use blondie_draughts::pdn::PdnGame;
use blondie_engine::Kernel;
use blondie_methods::{Entrant, Match, Report, Setting};
use blondie_store::{Database, Run};

use crate::{Lineup, MatchRequest, Observer};
use blondie_runs::player_at;
use blondie_runs::{RunError, Which, stored_network};

pub use ancestors::{Ancestry, Duel, against_ancestors};
pub use measure::{MeasuredCurve, Measuring, Point, Scores};

/// How such matches are played.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// For every two players, rounded up to an even number.
    pub games: u32,
    /// How many games are played at once, if not as many as fit the machine.
    pub threads: Option<usize>,
    /// What evaluates networks.
    pub kernel: Kernel,
}

impl Terms {
    /// The games of `blondie match --openings random`, so that every generation has the same openings.
    fn contest(self, lineup: &Lineup) -> Result<Match, RunError> {
        self.contest_with(lineup, Vec::new())
    }

    fn contest_with(self, lineup: &Lineup, settings: Vec<Setting>) -> Result<Match, RunError> {
        let request = MatchRequest { games: Some(self.games), openings: Some("random".into()), settings, fen: None };
        Ok(request.prepare(lineup)?.contest)
    }

    /// Plays those, and gives their report unless `stop` is set before the end. A forfeit says nothing of strength, so it
    /// is an error.
    fn play(
        self,
        contest: Match,
        lineup: &Lineup,
        stop: &AtomicBool,
        observer: &mut impl Observer,
    ) -> Result<Option<Report>, RunError> {
        let threads = self.threads.unwrap_or_else(|| lineup.games_at_once());
        let played = crate::play(contest, lineup, (threads, self.kernel), stop, &mut WithoutForfeits(observer))?;
        Ok(played.report.filter(|_| !played.is_partial))
    }
}

struct WithoutForfeits<'a, O>(&'a mut O);

impl<O: Observer> Observer for WithoutForfeits<'_, O> {
    fn played(&mut self, number: u64, game: impl FnOnce() -> PdnGame) -> Result<(), RunError> {
        self.0.played(number, game)
    }

    fn forfeited(&mut self, sentence: &str) -> Result<(), RunError> {
        Err(RunError::Ended(format!("{sentence}. A forfeit is no measure of strength, so that point is not stored")))
    }
}

/// The first generation and each multiple of `every`, up to the latest. That one is among them if it is to be the `last`.
pub(crate) fn sample(run: &Run, every: u32, with_last: bool) -> Vec<u32> {
    let is_wanted = |&generation: &u32| {
        generation == 1 || generation.is_multiple_of(every) || with_last && generation == run.generations()
    };
    (1..=run.generations()).filter(is_wanted).collect()
}

pub(crate) async fn champion(database: &mut Database, run: &Run, generation: u32) -> Result<Entrant, RunError> {
    let contestant = stored_network(database, run, Which::Champion(generation)).await?.contestant();
    Ok(Entrant { label: player_at(run.name().as_str(), generation).into(), contestant })
}
