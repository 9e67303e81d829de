//! From the name of a network to its weights: built in, in a file or in a stored run.

use std::path::{Path, PathBuf};

use blondie_draughts::VariantName;
use blondie_endgame::Library;
use blondie_engine::{Kind, PlayerError, PlayerSource, PlayerSpec, WeightFile};
use blondie_engines::Program;
use blondie_input::text::Unreadable;
use blondie_store::{Database, Location, StoreError};

use crate::refuse;
use crate::run_names::{Meaning, after_kind, ambiguous, meanings, resolve};
use crate::{RunError, Which, stored_network};

fn unknown(spec: PlayerSpec<'_>) -> RunError {
    RunError::Refused(match spec.text {
        path if Path::new(path).is_file() => format!("unknown player {path:?}; for a file, write file:{path}"),
        name => format!(
            "unknown player {name:?}; the players are random, heuristic, material, champion, master[:EDITION], level:N, run:NAME[@GENERATION], file:PATH, policy[:PATH], mcts[:PATH], hub:COMMAND and cb:LIBRARY"
        ),
    })
}

/// Puts the name before an error of its options.
pub fn wrong(spec: PlayerSpec<'_>) -> impl Fn(PlayerError) -> RunError {
    move |error| RunError::Player(spec.text.into(), error)
}

fn is_policy(file: &WeightFile) -> bool {
    matches!(file.genome.architecture().kind(), Kind::Policy(_))
}

/// The one network that a name stands for, and the options that are still to be applied to it.
pub async fn weights<'a>(
    spec: PlayerSpec<'a>,
    variant: VariantName,
    location: &Location,
) -> Result<(WeightFile, &'a str), RunError> {
    let file = match spec.source {
        PlayerSource::Champion => WeightFile::champion_of(variant),
        PlayerSource::Master(edition) => WeightFile::master(variant, edition),
        PlayerSource::Policy(None) => WeightFile::policy(),
        PlayerSource::Policy(Some(path)) => match read(path)? {
            file if is_policy(&file) => file,
            _ => refuse!("{path} is not a policy network; write file:{path}"),
        },
        PlayerSource::File(path) => read(path)?,
        PlayerSource::Run(_) => return of_run(after_kind(spec), Which::Latest, location).await,
        PlayerSource::Mcts { .. } => refuse!("mcts is not one network"),
        PlayerSource::Hub(_) | PlayerSource::CheckerBoard(_) => refuse!("an external engine is not one network"),
        PlayerSource::Fixed(player) => refuse!("{} is a fixed opponent, and has no weights", player.kind()),
        PlayerSource::WithoutGenome(_) | PlayerSource::Unknown => return Err(unknown(spec)),
    };
    Ok((file, spec.options))
}

/// The network that a name stands for. `variant` is the board of `champion` and `master`.
pub async fn network(name: &str, variant: VariantName, location: &Location) -> Result<WeightFile, RunError> {
    let spec = PlayerSpec::parse(name)?;
    let (file, options) = weights(spec, variant, location).await?;
    searching(file, options).map_err(wrong(spec))
}

/// A policy network: `policy` for the built-in one, or a path with or without `policy:`.
pub fn policy(name: &str) -> Result<WeightFile, RunError> {
    let file = match PlayerSpec::parse(name)?.source {
        _ if Path::new(name).is_file() => read(name)?,
        PlayerSource::Policy(None) => WeightFile::policy(),
        PlayerSource::Policy(Some(path)) | PlayerSource::File(path) => read(path)?,
        _ => read(name)?,
    };
    if !is_policy(&file) {
        refuse!("{name} is not a policy network");
    }
    Ok(file)
}

/// Where a command takes a player or a run's bare name: the text for [`stored`], unless it names a player of another kind.
/// A run that is called `master` comes before that network. Any other text that is both is refused.
pub async fn run_named<'a>(text: &'a str, location: &Location) -> Result<Option<&'a str>, RunError> {
    let spec = PlayerSpec::parse(text)?;
    let as_player = match spec.source {
        PlayerSource::Run(_) => Some(after_kind(spec)),
        PlayerSource::Unknown | PlayerSource::WithoutGenome(_) => return Ok(Some(spec.text)),
        _ => None,
    };
    let mut database = match Database::open(location).await {
        Ok(database) => database,
        Err(error) if spec.source == PlayerSource::Master(None) && !matches!(error, StoreError::Missing(_)) => {
            return Err(error.into());
        }
        // The other networks need no database, and a run's will report what is wrong with it.
        Err(_) => return Ok(as_player),
    };

    let bare = meanings(&mut database, spec.text, spec.options).await?;
    let others = match spec.source {
        _ if bare.is_empty() => return Ok(as_player),
        PlayerSource::Run(run) => {
            let prefixed = meanings(&mut database, after_kind(spec), spec.options).await?;
            if run.starts_with('"') && !prefixed.is_empty() {
                return Ok(as_player);
            }
            prefixed.iter().map(Meaning::spelling).collect()
        }
        PlayerSource::Champion | PlayerSource::Policy(None) => vec![format!("built-in:{}", spec.text)],
        PlayerSource::File(path) | PlayerSource::Policy(Some(path)) if at_home(path).exists() => {
            vec!["the file's path in another way".into()]
        }
        _ => Vec::new(),
    };
    if others.is_empty() {
        return Ok(Some(spec.text));
    }
    Err(ambiguous(spec.text, bare.iter().map(Meaning::spelling).chain(others)))
}

/// A shell leaves the `~` of `file:~/…` alone.
fn at_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// A weight file, whose path may begin with `~`.
pub fn read(path: &str) -> Result<WeightFile, Unreadable> {
    let path = at_home(path);
    let file = WeightFile::open(&path).map_err(|error| Unreadable::new(&path, error))?;
    for key in &file.ignored {
        tracing::warn!("{}: its metadata's {key:?} means nothing for this network, and is ignored", path.display());
    }
    Ok(file)
}

/// The files that a player's name may stand for: weights, tables, a program, or any word of its command.
pub fn files(name: &str) -> Vec<PathBuf> {
    let Ok(spec) = PlayerSpec::parse(name) else { return Vec::new() };
    let mut files = match spec.source {
        PlayerSource::File(path) | PlayerSource::Policy(Some(path)) => vec![at_home(path)],
        PlayerSource::Mcts { file, value } => {
            file.map(at_home).into_iter().chain(value.into_iter().flat_map(files)).collect()
        }
        _ => Program::named(spec).ok().flatten().map(|program| program.files()).unwrap_or_default(),
    };
    if spec.options.to_ascii_lowercase().contains("tables") {
        files.extend(Library::standard().folder().read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    }
    files
}

/// A network of the run `NAME[@GENERATION][,OPTION]…`, and those options. With a generation, its latest is that
/// generation's champion.
async fn of_run<'a>(text: &'a str, which: Which, location: &Location) -> Result<(WeightFile, &'a str), RunError> {
    let as_player = format!("run:{text}");
    let options = PlayerSpec::parse(&as_player)?.options;
    let mut database = Database::open(location).await?;

    let Meaning { run, generation, options } = resolve(&mut database, text.trim(), options).await?;
    let which = generation.filter(|_| which == Which::Latest).map_or(which, Which::Champion);
    Ok((stored_network(&mut database, &run, which).await?, options))
}

/// A network of the run `NAME[@GENERATION][,OPTION]…`, which searches as the options say.
pub async fn stored(text: &str, which: Which, location: &Location) -> Result<WeightFile, RunError> {
    let (file, options) = of_run(text, which, location).await?;
    searching(file, options).map_err(|error| RunError::Player(text.into(), error))
}

fn searching(mut file: WeightFile, options: &str) -> Result<WeightFile, PlayerError> {
    file.search = file.contestant().player().with_options(options)?.search().unwrap_or(file.search);
    Ok(file)
}
