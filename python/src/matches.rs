//! `blondie.match` and `blondie.measure`.

use std::path::PathBuf;

use blondie_draughts::pdn::PdnGame;
use blondie_engine::Kernel;
use blondie_input::save::Output;
use blondie_matches::champions::{MeasuredCurve, Measuring, Terms};
use blondie_matches::{self as matches, GameLog, Lineup, MatchRequest, Observer, Prepared, Sheet};
use blondie_methods::Subject;
use blondie_runs::RunError;
use blondie_store::Database;
use pyo3::prelude::*;

use crate::call::{Caller, block_on, call, call_keeping};
use crate::failure::Failure;
use crate::player::{Given, Players};
use crate::stored::{location, settings};

/// So many forfeits are explained, and the others only counted.
const FORFEITS_SHOWN: u32 = 3;

struct Follower {
    caller: Caller,
    log: Option<GameLog>,
    played: u64,
    games: u64,
    forfeits: u32,
    /// In a curve: the generation that is playing, and how many of how many points are done.
    point: Option<(u32, usize, usize)>,
}

impl Follower {
    fn new(caller: &Caller, games: u64, log: Option<GameLog>) -> Self {
        Self { caller: caller.clone(), log, played: 0, games, forfeits: 0, point: None }
    }
}

impl Observer for Follower {
    fn played(&mut self, number: u64, game: impl FnOnce() -> PdnGame) -> Result<(), RunError> {
        self.played += 1;
        let share = self.played as f64 / self.games as f64;
        match self.point {
            Some((generation, done, total)) => self.caller.show(
                (done as f64 + share.min(1.0)) / total as f64,
                format!("generation {generation}, point {} of {total}", done + 1),
            ),
            None => self.caller.show(share, format!("{} of {} games", self.played, self.games)),
        }
        Ok(self.log.as_mut().map_or(Ok(()), |log| log.add(number, &game()))?)
    }

    fn forfeited(&mut self, sentence: &str) -> Result<(), RunError> {
        self.forfeits += 1;
        if self.forfeits <= FORFEITS_SHOWN {
            self.caller.warn(sentence);
        }
        Ok(())
    }
}

impl Measuring for Follower {
    fn begins(&mut self, generation: u32, done: usize, total: usize) {
        self.played = 0;
        self.point = Some((generation, done, total));
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MatchTerms {
    games: Option<u32>,
    openings: Option<String>,
    fen: Option<String>,
    variant: Option<String>,
    settings: Vec<String>,
    threads: Option<usize>,
    pdn: Option<PathBuf>,
    database: Option<String>,
}

/// Gives the results as JSON. If an exception stops the match, `progress.keep` gets those of the finished games.
#[pyfunction]
pub fn play_match(progress: &Bound<'_, PyAny>, players: [Given; 2], terms: MatchTerms) -> PyResult<String> {
    let play = move |caller: Caller| {
        let MatchTerms { games, openings, fen, variant, threads, pdn, .. } = terms;
        let players = Players::new(players, &caller)?;
        let location = location(terms.database)?;
        let variant = variant.map(|name| name.parse()).transpose()?;
        let lineup = block_on(caller.until_stopped(async { Ok(Lineup::of(&players.all, variant, &location).await?) }))?;
        let request = MatchRequest { games, openings, fen, settings: settings(&terms.settings)? };
        let Prepared { config, contest, notes, .. } = request.prepare(&lineup)?;
        notes.into_iter().for_each(|note| caller.warn(note));
        let inputs = Vec::from_iter(lineup.files().into_iter().chain(request.file()).chain(location.file()));
        let log = pdn.map(|path| Output::named(&path, &inputs).and_then(GameLog::new)).transpose()?;
        let mut follower = Follower::new(&caller, contest.games_left(), log);
        let threads = threads.unwrap_or_else(|| lineup.games_at_once());
        let results = matches::play(contest, &lineup, (threads, Kernel::from_env()?), &caller.stop, &mut follower);
        follower.log.map(GameLog::finish).transpose()?;
        // The results so far still go to the exception.
        let _ = players.raise(&caller);
        let results = results?;
        let report = results.report.as_ref().ok_or_else(Failure::stopped)?;
        let sheet = Sheet { report, results: &results, config: &config, run: None };
        sheet.shortfall().into_iter().for_each(|note| caller.warn(note));
        Ok(sheet.of_match().to_string())
    };
    call_keeping(progress, play).or_else(|(error, so_far)| {
        so_far.map(|results| progress.call_method1("keep", (results,))).transpose()?;
        Err(error)
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CurveTerms {
    name: Option<String>,
    subject: String,
    every: u32,
    games: u32,
    follow: bool,
    replace: bool,
    threads: Option<usize>,
    database: Option<String>,
}

/// Gives the curve as JSON.
#[pyfunction]
pub fn measure(progress: &Bound<'_, PyAny>, run: String, against: Given, terms: CurveTerms) -> PyResult<String> {
    call(progress, move |caller| {
        let CurveTerms { name, subject, every, games, follow, replace, threads, database } = terms;
        let terms = Terms { games, threads, kernel: Kernel::from_env()? };
        block_on(async {
            let mut database = Database::open(&location(database)?).await?;
            let run = database.run(&run.parse()?).await?;
            let players = Players::new([against], &caller)?;
            let mut curve = MeasuredCurve::open(
                &mut database,
                run,
                players.all[0].clone(),
                (name.as_deref(), Subject::to_measure(&subject).map_err(RunError::Refused)?),
                terms,
                replace,
            )
            .await?;
            let mut follower = Follower::new(&caller, games.next_multiple_of(2).into(), None);
            curve.complete(&mut database, (every, follow), &caller.stop, &mut follower).await?;
            players.raise(&caller)?;
            let scores = curve.scores(&mut database).await?;
            Ok(scores.to_json().to_string())
        })
    })
}
