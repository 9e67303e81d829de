//! `blondie.match` and `blondie.measure`.

use std::path::PathBuf;

use blondie_engine::Kernel;
use blondie_input::save::Output;
use blondie_matches::champions::{MeasuredCurve, Terms};
use blondie_matches::{self as matches, Event, MatchRequest, Prepared, Sheet};
use blondie_methods::Subject;
use blondie_store::Database;
use pyo3::prelude::*;

use crate::call::{Caller, block_on, call, call_keeping};
use crate::failure::Failure;
use crate::player::{Given, lineup};
use crate::stored::{location, settings};
use crate::variant::GivenVariant;

/// So many forfeits are explained, and the others only counted.
const FORFEITS_SHOWN: u32 = 3;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MatchTerms {
    games: Option<u32>,
    openings: Option<String>,
    fen: Option<String>,
    variant: Option<GivenVariant>,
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
        if fen.is_some() && openings.is_some() {
            return Err(Failure::value("give fen= or openings=, and not both"));
        }
        let location = location(terms.database)?;
        let variant = GivenVariant::open_any(variant)?;
        let lineup = block_on(lineup(players.into(), variant, &location, &caller))?;
        let request = MatchRequest { games, openings, fen, settings: settings(&terms.settings)? };
        let Prepared { config, contest, notes, .. } = request.prepare(&lineup)?;
        notes.into_iter().for_each(|note| caller.warn(note));
        let inputs = Vec::from_iter(lineup.files().into_iter().chain(request.file()).chain(location.file()));
        let pdn = pdn.map(|path| Output::named(&path, &inputs)).transpose()?;
        let mut forfeits = 0;
        let observer = &mut |event: Event<'_>| match event {
            Event::Played(done, total) => caller.show(done as f64 / total as f64, format!("{done} of {total} games")),
            Event::Forfeited(sentence) if forfeits < FORFEITS_SHOWN => {
                forfeits += 1;
                caller.warn(sentence);
            }
            Event::Forfeited(_) => {}
        };
        let results = matches::play(contest, &lineup, (threads, Kernel::from_env()?), &caller.stop, pdn, observer)?;
        let report = results.report.as_ref().ok_or_else(Failure::stopped)?;
        let sheet = Sheet { report, results: &results, config: &config, run: None };
        sheet.shortfall().into_iter().for_each(|note| caller.warn(note + " For more, use openings=\"random\"."));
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
            let subject = Subject::to_measure(&subject).map_err(Failure::Value)?;
            let opponent = lineup(vec![against], Some(run.config()?.variant()), database.location(), &caller).await?;
            let mut curve =
                MeasuredCurve::open(database, run, opponent, (name.as_deref(), subject), terms, replace).await?;
            let show = &mut |done, line| caller.show(done, line);
            curve.complete((every, follow), &caller.stop, show).await?;
            Ok(curve.scores().await?.to_json().to_string())
        })
    })
}
