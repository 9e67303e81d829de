//! `blondie.measure`, `blondie.ciao` and `blondie.plot`.

use std::path::PathBuf;

use blondie_cli::{AncestryPicture, Plot};
use blondie_engine::Kernel;
use blondie_matches::champions::{MeasuredCurve, Terms, against_ancestors};
use blondie_methods::Subject;
use blondie_players::Models;
use blondie_store::{Database, Run};
use pyo3::prelude::*;

use crate::call::{Caller, block_on, call};
use crate::failure::Failure;
use crate::model::GivenModels;
use crate::player::{Given, Sources};
use crate::stored::location;

/// A run whose champions are to play.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Champions {
    run: String,
    games: u32,
    threads: Option<usize>,
    models: GivenModels,
    database: Option<String>,
}

impl Champions {
    async fn open(self, caller: &Caller) -> Result<(Database, Run, Terms, Option<Box<dyn Models>>), Failure> {
        let mut database = Database::open(&location(self.database)?).await?;
        let run = database.run(&self.run.parse()?).await?;
        let models = self.models.open(caller);
        let model = match &models {
            Some(models) => models.of_run(&mut database, &run).await?,
            None => None,
        };
        let terms = Terms { games: self.games, threads: self.threads, kernel: Kernel::from_env()?, model };
        Ok((database, run, terms, models))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CurveTerms {
    name: Option<String>,
    subject: String,
    every: u32,
    follow: bool,
    replace: bool,
}

/// Gives the curve as JSON.
#[pyfunction]
pub fn measure(
    progress: &Bound<'_, PyAny>,
    champions: Champions,
    against: Given,
    terms: CurveTerms,
) -> PyResult<String> {
    call(progress, move |caller| {
        let CurveTerms { name, subject, every, follow, replace } = terms;
        block_on(async {
            let (database, run, terms, models) = champions.open(&caller).await?;
            let subject = Subject::to_measure(&subject).map_err(Failure::Value)?;
            let sources = Sources { location: database.location(), models: models.as_deref(), caller: &caller };
            let opponent = sources.lineup(vec![against], Some(run.config()?.variant())).await?;
            let mut curve =
                MeasuredCurve::open(database, run, opponent, (name.as_deref(), subject), terms, replace).await?;
            let show = &mut |done, line| caller.show(done, line);
            curve.complete((every, follow), &caller.stop, show).await?;
            Ok(curve.scores().await?.to_json().to_string())
        })
    })
}

fn of_picture<T>(drawn: anyhow::Result<T>) -> Result<T, Failure> {
    drawn.map_err(|error| blondie_cli::explain(&error)).map_err(|(blame, text)| Failure::blaming(blame, text))
}

/// Gives what `ciao --json` prints.
#[pyfunction]
pub fn ciao(
    progress: &Bound<'_, PyAny>,
    champions: Champions,
    output: Option<PathBuf>,
    every: Option<u32>,
) -> PyResult<String> {
    call(progress, move |caller| {
        block_on(async {
            let (mut database, run, terms, _) = champions.open(&caller).await?;
            let name = run.name().as_str();
            let picture = of_picture(AncestryPicture::new(output.as_deref(), name, database.location()))?;
            let show = &mut |done, line| caller.show(done, line);
            let ancestry = against_ancestors(&mut database, &run, every, &terms, &caller.stop, show).await?;
            let ancestry = ancestry.ok_or_else(Failure::stopped)?;
            Ok(ancestry.to_json(name, &of_picture(picture.save(&ancestry))?).to_string())
        })
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Plotting {
    runs: Vec<String>,
    output: Option<PathBuf>,
    metrics: Vec<String>,
    mean: bool,
    by_cpu: bool,
    database: Option<String>,
}

/// Gives the path of the picture.
#[pyfunction]
pub fn plot(progress: &Bound<'_, PyAny>, asked: Plotting) -> PyResult<PathBuf> {
    call(progress, move |caller| {
        let Plotting { runs, output, metrics, mean, by_cpu, database } = asked;
        let drawing = blondie_cli::plot(Plot { runs, metrics, mean, by_cpu, output }, location(database)?);
        block_on(caller.until_stopped(async { of_picture(drawing.await) }))
    })
}
