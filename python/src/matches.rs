//! `blondie.match` and `blondie.tournament`.

use std::path::PathBuf;

use blondie_engine::Kernel;
use blondie_input::save::Output;
use blondie_matches::{self as matches, Event, MatchRequest, Prepared, Results, Sheet};
use blondie_players::Lineup;
use blondie_store::{GameFilter, Location};
use pyo3::prelude::*;

use crate::call::{Caller, block_on, call_keeping};
use crate::failure::Failure;
use crate::model::GivenModels;
use crate::player::{Given, Sources};
use crate::stored::{location, settings};
use crate::variant::GivenVariant;

/// So many forfeits are explained, and the others only counted.
const FORFEITS_SHOWN: u32 = 3;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MatchTerms {
    is_tournament: bool,
    games: Option<u32>,
    openings: Option<String>,
    fen: Option<String>,
    variant: Option<GivenVariant>,
    settings: Vec<String>,
    threads: Option<usize>,
    cluster: bool,
    name: Option<String>,
    pdn: Option<PathBuf>,
    models: GivenModels,
    database: Option<String>,
}

/// A match whose players are ready.
struct Holding<'a> {
    prepared: Prepared,
    lineup: Lineup,
    pdn: Option<Output>,
    caller: &'a Caller,
}

impl Holding<'_> {
    fn here(self, threads: Option<usize>) -> Result<Results, Failure> {
        let Self { prepared, lineup, pdn, caller } = self;
        let mut forfeits = 0;
        let observer = &mut |event: Event<'_>| match event {
            Event::Played(done, total) => caller.show(done as f64 / total as f64, format!("{done} of {total} games")),
            Event::Forfeited(sentence) if forfeits < FORFEITS_SHOWN => {
                forfeits += 1;
                caller.warn(sentence);
            }
            Event::Forfeited(_) => {}
        };
        Ok(matches::play(prepared.contest, &lineup, (threads, Kernel::from_env()?), &caller.stop, pdn, observer)?)
    }

    /// Also gives the name that the match is stored under.
    async fn on_cluster(
        &self,
        name: Option<String>,
        location: &Location,
    ) -> Result<(Results, Option<String>), Failure> {
        let name = name.as_deref().map(str::parse).transpose()?;
        let (mut database, run) = matches::store(&self.prepared, &self.lineup, name, location).await?;
        let total = self.prepared.contest.games_left();
        let show = |games: Option<u64>, waiting: Option<&str>| {
            let done = games.unwrap_or(0);
            let reason = waiting.map_or(String::new(), |reason| format!(", waiting: {reason}"));
            self.caller.show(done as f64 / total as f64, format!("{}, {done} of {total} games{reason}", run.name()));
        };
        let report = matches::wait(&mut database, &run, show).await?;
        if let Some(pdn) = &self.pdn {
            matches::write_stored(pdn, &mut database, vec![run.clone()], &GameFilter::default()).await?;
        }
        Ok((Results { report: Some(report), ..Results::default() }, Some(run.name().to_string())))
    }
}

/// Gives the results as JSON. If an exception stops the match, `progress.keep` gets those of the finished games.
#[pyfunction]
pub fn play_match(progress: &Bound<'_, PyAny>, players: Vec<Given>, terms: MatchTerms) -> PyResult<String> {
    let play = move |caller: Caller| {
        let MatchTerms { is_tournament, games, openings, fen, variant, threads, cluster, name, pdn, .. } = terms;
        if fen.is_some() && openings.is_some() {
            return Err(Failure::value("give fen= or openings=, and not both"));
        } else if name.is_some() && !cluster || threads.is_some() && cluster {
            return Err(Failure::value("name= goes with cluster=True, and threads= goes without it"));
        }
        let (location, caller) = (&location(terms.database)?, &caller);
        let variant = GivenVariant::open_any(variant)?;
        let models = terms.models.open(caller);
        let lineup = block_on(caller.until_stopped(async {
            let players = Sources { location, models: models.as_deref(), caller }.participants(players).await?;
            Ok(match is_tournament {
                true => Lineup::for_tournament(players, variant, location).await?,
                false => Lineup::of(players, variant, location).await?,
            })
        }))?;
        let request = MatchRequest { games, openings, fen, settings: settings(&terms.settings)? };
        let prepared = request.prepare(&lineup)?;
        let config = prepared.config.clone();
        prepared.notes.iter().for_each(|note| caller.warn(note));
        let inputs = Vec::from_iter(lineup.files().into_iter().chain(request.file()).chain(location.file()));
        let pdn = pdn.map(|path| Output::named(&path, &inputs)).transpose()?;
        let holding = Holding { prepared, lineup, pdn, caller };
        let (results, run) = match cluster {
            true => block_on(caller.until_stopped(holding.on_cluster(name, location)))?,
            false => (holding.here(threads)?, None),
        };
        let report = results.report.as_ref().ok_or_else(Failure::stopped)?;
        let sheet = Sheet { report, results: &results, config: &config, run: run.as_deref() };
        sheet.shortfall().into_iter().for_each(|note| caller.warn(note + " For more, use openings=\"random\"."));
        Ok(if is_tournament { sheet.of_tournament() } else { sheet.of_match() }.to_string())
    };
    call_keeping(progress, play).or_else(|(error, so_far)| {
        so_far.map(|results| progress.call_method1("keep", (results,))).transpose()?;
        Err(error)
    })
}
