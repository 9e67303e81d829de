//! `blondie.evolve`, `blondie.load` and `blondie.sql`.

use blondie_coordinator::OneRun;
use blondie_engine::PlayerSpec;
use blondie_methods::Setting;
use blondie_runs::{RunRequest, check_state, weights};
use blondie_store::{Cell, Database, Location, RunState};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::call::{block_on, call};
use crate::failure::Failure;
use crate::host;
use crate::variant::GivenVariant;

/// The database that the user has given, or else the command line's. It stays the same if the program changes its folder.
pub fn location(given: Option<String>) -> Result<Location, Failure> {
    let named = given.or_else(|| std::env::var("DATABASE_URL").ok()).filter(|text| !text.trim().is_empty());
    Ok(named.as_deref().unwrap_or(Location::DEFAULT).parse::<Location>()?.absolute())
}

/// Reads each `key=value`.
pub fn settings(texts: &[String]) -> Result<Vec<Setting>, Failure> {
    Ok(texts.iter().map(|text| Setting::typed(text)).collect::<Result<_, _>>()?)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Evolving {
    preset: Option<String>,
    name: Option<String>,
    settings: Vec<String>,
    /// The settings that have arguments of their own.
    flags: Vec<String>,
    workers: Option<usize>,
    database: Option<String>,
}

/// Gives the facts of the finished run, as JSON.
#[pyfunction]
pub fn evolve(progress: &Bound<'_, PyAny>, asked: Evolving) -> PyResult<String> {
    call(progress, move |caller| {
        let Evolving { preset, name, workers, database, .. } = asked;
        let request =
            RunRequest::new(preset.as_deref(), name.as_deref(), settings(&asked.settings)?, settings(&asked.flags)?)?;
        let location = location(database)?;
        block_on(async {
            let prepare = async {
                let mut database = request.open(&location).await?;
                Ok((request.apply(&mut database, true).await?, database))
            };
            let (mut run, mut database) = caller.until_stopped(prepare).await?;
            request.warnings(&run)?.into_iter().for_each(|warning| caller.warn(warning));
            if run.state() == RunState::Running {
                drop(database);
                let (coordinator, mut workers) =
                    host::bind(location.clone(), workers, None, host::token(None)?).await?;
                let mut watch = OneRun::new(run, |done, line| caller.show(done, line));
                if coordinator.serve_while(&mut watch, &mut workers, caller.stopping.cancelled()).await?.is_some() {
                    return Err(Failure::stopped());
                }
                run = watch.run;
                database = Database::open_again(&location).await?;
            }
            check_state(&run)?;
            Ok(blondie_runs::facts(&mut database, &run).await?.to_string())
        })
    })
}

/// A network's weights as little-endian floats, and its king value.
#[pyfunction]
pub fn load(
    progress: &Bound<'_, PyAny>,
    player: String,
    variant: GivenVariant,
    database: Option<String>,
) -> PyResult<(Vec<u8>, f32)> {
    call(progress, move |caller| {
        let variant = variant.open()?;
        let location = location(database)?;
        let spec = PlayerSpec::parse(&player)?;
        let file = block_on(caller.until_stopped(async { Ok(weights::network(&spec, variant, &location).await?) }))?;
        Ok((file.genome.weights().flat_map(f32::to_le_bytes).collect(), file.genome.king_value()))
    })
}

/// A dictionary for each row. The query comes in pieces, each of SQL and then of a text that is a value.
#[pyfunction]
pub fn sql<'py>(
    progress: &Bound<'py, PyAny>,
    pieces: Vec<(String, Option<String>)>,
    database: Option<String>,
) -> PyResult<Bound<'py, PyList>> {
    let table = call(progress, move |caller| {
        block_on(caller.until_stopped(async {
            let database = Database::open(&location(database)?).await?;
            let literal = |text: Option<String>| text.map_or(String::new(), |text| database.literal(&text));
            let query: String = pieces.into_iter().flat_map(|(sql, text)| [sql, literal(text)]).collect();
            let mut table = Vec::new();
            let take = |row| {
                table.push(row);
                Ok(())
            };
            database.query(&query, take).await?;
            Ok(table)
        }))
    })?;
    let py = progress.py();
    let mut table = table.into_iter();
    let keys = Cell::keys(&table.next().unwrap_or_default()).into_iter().map(|key| key.into_pyobject(py));
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let rows = PyList::empty(py);
    for cells in table {
        let row = PyDict::new(py);
        for (key, cell) in keys.iter().zip(cells) {
            match cell {
                Cell::Integer(number) => row.set_item(key, number),
                Cell::Real(number) => row.set_item(key, number),
                Cell::Text(text) => row.set_item(key, text),
                _ => row.set_item(key, py.None()),
            }?;
        }
        rows.append(row)?;
        py.check_signals()?;
    }
    Ok(rows)
}
