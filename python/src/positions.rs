//! What `blondie.positions` does: it reads the games of a run or a file, so many positions at a time.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use blondie_arrays::{GameNumber, Positions};
use blondie_draughts::Variant;
use blondie_draughts::pdn::{PdnError, PdnGame, Reader};
use blondie_input::text;
use blondie_runs::{after_prefix, run_and_generation};
use blondie_store::{Database, GameFilter, GamePages, Location, lock};
use pyo3::prelude::*;

use crate::call::{Caller, block_on, call};
use crate::failure::Failure;
use crate::games::{Array, array};
use crate::stored::location;
use crate::variant::GivenVariant;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Wanted {
    /// The source, unless it was given as a path. Only a text can name a run.
    text: Option<String>,
    file: PathBuf,
    generations: Option<[u32; 2]>,
    variant: Option<GivenVariant>,
    database: Option<String>,
}

enum Source {
    Run { location: Location, pages: Box<GamePages>, page: VecDeque<PdnGame> },
    File { path: PathBuf, games: Box<dyn Iterator<Item = Result<PdnGame, PdnError>> + Send> },
}

struct Reading {
    source: Source,
    /// The variant of all games, once it is known.
    variant: Option<Variant>,
    /// The games so far, with those that were left out.
    count: i64,
}

fn is_of_a_curve(game: &PdnGame) -> bool {
    game.tags.iter().any(|(name, value)| name == "Purpose" && value == "curve")
}

/// A stored game's generation, and its number there.
fn place_in_run(game: &PdnGame) -> Option<[i32; 2]> {
    let (generation, number) = game.tags.iter().find(|(name, _)| name == "Round")?.1.split_once('.')?;
    Some([generation.parse().ok()?, number.parse().ok()?])
}

impl Reading {
    fn open(wanted: Wanted, caller: &Caller) -> Result<Self, Failure> {
        let variant = GivenVariant::open_any(wanted.variant)?;
        let Some(name) = wanted.text.as_deref().and_then(after_prefix) else {
            if wanted.generations.is_some() {
                return Err(Failure::value("generations is a range of a run's generations, such as range(1, 101)"));
            }
            let games = Box::new(Reader::new(text::open(&wanted.file)?).with_variant(variant));
            return Ok(Self { source: Source::File { path: wanted.file, games }, variant, count: 0 });
        };
        let location = location(wanted.database)?;
        let found = async { Ok(run_and_generation(&mut Database::open(&location).await?, &name).await?) };
        let (run, generation) = block_on(caller.until_stopped(found))?;
        let own = run.config()?.variant();
        if variant.is_some_and(|variant| variant != own) {
            return Err(Failure::Value(format!("the run {:?} plays {own} draughts", run.name())));
        }
        if let Some(generation) = generation.filter(|&generation| generation > run.generations()) {
            return Err(Failure::Value(format!("the run {:?} has not finished generation {generation}", run.name())));
        }
        // A generation that is not finished would lack some of its games.
        let [first, last] = generation.map(|only| [only; 2]).or(wanted.generations).unwrap_or([1, u32::MAX]);
        let filter = GameFilter { generations: Some(first..=last.min(run.generations())), ..GameFilter::default() };
        let source = Source::Run { location, pages: GamePages::new(run, filter).into(), page: VecDeque::new() };
        Ok(Self { source, variant: Some(own), count: 0 })
    }

    /// Whole games, until there are so many positions.
    async fn read(&mut self, enough: usize, caller: &Caller) -> Result<Positions, Failure> {
        let mut positions = Positions::default();
        let mut database = None;
        let mut left_out = Vec::new();
        while positions.moves.len() < enough && !caller.stopping.is_cancelled() {
            let game = match &mut self.source {
                Source::Run { location, pages, page } => {
                    let Some(game) = page.pop_front() else {
                        let database = match &mut database {
                            Some(database) => database,
                            None => database.insert(Database::open_again(location).await?),
                        };
                        let Some(games) = pages.next(database).await? else { break };
                        // A curve's games are the run's test, so they are no data to train on.
                        page.extend(games.into_iter().filter(|game| !is_of_a_curve(game)));
                        continue;
                    };
                    Ok(game)
                }
                Source::File { games, .. } => {
                    let Some(game) = games.next() else { break };
                    game.map_err(|error| error.to_string())
                }
            };
            self.count += 1;
            match game {
                Ok(game) if *self.variant.get_or_insert(game.variant()) == game.variant() => {
                    let stored = place_in_run(&game).filter(|_| matches!(self.source, Source::Run { .. }));
                    let in_generation = stored.unwrap_or([0, self.count as i32]);
                    positions.add(GameNumber { overall: self.count, in_generation }, &game)
                }
                Ok(game) => left_out.push(format!("game {} is {} draughts", self.count, game.variant())),
                Err(cause) => left_out.push(format!("game {}, {cause}", self.count)),
            }
        }
        if let Source::File { path, .. } = &self.source {
            let cause = left_out.first().map_or(String::new(), |first| format!(": {first}"));
            if self.count == left_out.len() as i64 {
                return Err(Failure::Value(format!("{} has no game that can be read{cause}", path.display())));
            } else if !left_out.is_empty() {
                caller.warn(format!("{} games of {} are left out; the first{cause}", left_out.len(), path.display()));
            }
        }
        Ok(positions)
    }
}

/// The games of a run or a file, and how far they have been read.
#[pyclass(frozen)]
pub struct PositionReader(Arc<Mutex<Reading>>);

#[pymethods]
impl PositionReader {
    #[new]
    fn new(progress: &Bound<'_, PyAny>, wanted: Wanted) -> PyResult<Self> {
        call(progress, move |caller| Ok(Self(Arc::new(Mutex::new(Reading::open(wanted, &caller)?)))))
    }

    /// The squares of a board, and the next columns in the order of [`Positions`]. At the end they are empty.
    fn read<'py>(&self, progress: &Bound<'py, PyAny>, enough: usize) -> PyResult<(u32, [Array<'py>; 8])> {
        let reading = Arc::clone(&self.0);
        let (read, variant) = call(progress, move |caller| {
            let mut reading = lock(&reading);
            Ok((block_on(caller.until_stopped(reading.read(enough, &caller)))?, reading.variant))
        })?;
        let py = progress.py();
        let columns = [
            array(py, &read.boards, i8::to_le_bytes)?,
            array(py, &read.moves, i16::to_le_bytes)?,
            array(py, &read.scores, f32::to_le_bytes)?,
            array(py, &read.results, f32::to_le_bytes)?,
            array(py, &read.games, i64::to_le_bytes)?,
            array(py, &read.plies, i32::to_le_bytes)?,
            array(py, &read.generations, i32::to_le_bytes)?,
            array(py, &read.games_in_generation, i32::to_le_bytes)?,
        ];
        Ok((variant.map_or(0, |variant| variant.board.squares), columns))
    }
}
