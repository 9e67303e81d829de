//! From the name of a network to its weights: built in, in a file or in a stored run.

use std::path::{Path, PathBuf};

use blondie_draughts::Variant;
use blondie_endgame::Library;
use blondie_engine::{PlayerError, PlayerSource, PlayerSpec, WeightFile};
use blondie_input::text::{Unreadable, at_home};
use blondie_store::{Database, Location, StoreError};

use crate::error::refuse;
use crate::run_names::{Meaning, ambiguous, individual, meanings, resolve};
use crate::{Judge, Refusal, RunError, Which, stored_network};

fn unknown(name: &str) -> Refusal {
    Refusal::new(match Path::new(name).is_file() {
        true => format!("unknown player {name:?}; for a file, write file:{name}"),
        false => format!(
            "unknown player {name:?}; the players are random, heuristic, material, champion, master, master:1 to master:{latest}, level:N, run:NAME[@GENERATION], run:NAME#INDIVIDUAL, file:PATH, policy[:PATH], policy:1, mcts[:PATH], hub:COMMAND, dxp:HOST:PORT and cb:LIBRARY",
            latest = blondie_engine::Edition::LATEST as u8
        ),
    })
}

fn is_policy(file: &WeightFile) -> bool {
    file.genome.architecture().kind().is_policy()
}

/// A built-in network. Where a variant has none, the error also names a player that has been trained for it.
async fn or_advice(
    found: Result<WeightFile, PlayerError>,
    variant: Variant,
    location: &Location,
) -> Result<WeightFile, RunError> {
    if let Err(error) = &found
        && let Ok(mut database) = Database::open(location).await
        && let Ok(Some(Judge { name, .. })) = Judge::trained(&mut database, variant).await
    {
        refuse!("{error}. You have trained one already, so write {name}");
    }
    Ok(found?)
}

/// The one network that a name stands for, and the options that are still to be applied to it.
pub async fn weights<'a>(
    spec: &'a PlayerSpec,
    variant: Variant,
    location: &Location,
) -> Result<(WeightFile, &'a str), RunError> {
    let file = match &spec.source {
        PlayerSource::Champion => or_advice(WeightFile::champion_of(variant), variant, location).await?,
        PlayerSource::Master(edition) => or_advice(WeightFile::master(variant, *edition), variant, location).await?,
        PlayerSource::Policy(None) => WeightFile::policy(spec.policy_edition),
        PlayerSource::Policy(Some(path)) => match read(path)? {
            file if is_policy(&file) => file,
            _ => refuse!("{path} is not a policy network; write file:{path}"),
        },
        PlayerSource::File(path) => read(path)?,
        PlayerSource::Run(run) => return of_run(run, &spec.options, Which::Latest, location).await,
        PlayerSource::Mcts { .. } => refuse!("mcts is not one network"),
        PlayerSource::Hub(_) | PlayerSource::CheckerBoard(_) | PlayerSource::Dxp(_) => {
            refuse!("an external engine is not one network")
        }
        PlayerSource::Fixed(player) => refuse!("{} is a fixed opponent, and has no weights", player.kind()),
        PlayerSource::WithoutGenome(_) | PlayerSource::Unknown => return Err(unknown(&spec.text).into()),
    };
    Ok((file, &spec.options))
}

/// The network that a name stands for. `variant` is the board of `champion` and `master`.
pub async fn network(spec: &PlayerSpec, variant: Variant, location: &Location) -> Result<WeightFile, RunError> {
    searching(&spec.text, weights(spec, variant, location).await?)
}

/// A policy network: `policy` for the built-in one, or a path with or without `policy:`.
pub fn policy(name: &str) -> Result<WeightFile, RunError> {
    let spec = PlayerSpec::parse(name)?;
    let file = match &spec.source {
        _ if Path::new(name).is_file() => read(name)?,
        PlayerSource::Policy(None) => WeightFile::policy(spec.policy_edition),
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
pub async fn run_named<'a>(spec: &'a PlayerSpec, location: &Location) -> Result<Option<&'a str>, RunError> {
    let as_player = match &spec.source {
        PlayerSource::Run(run) => Some(run.as_str()),
        PlayerSource::Unknown | PlayerSource::WithoutGenome(_) => return Ok(Some(&spec.text)),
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

    let bare = meanings(&mut database, &spec.text, &spec.options).await?;
    let others = match &spec.source {
        _ if bare.is_empty() => return Ok(as_player),
        PlayerSource::Run(run) => {
            let prefixed = meanings(&mut database, run, &spec.options).await?;
            if run.trim_start().starts_with('"') && !prefixed.is_empty() {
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
        return Ok(Some(&spec.text));
    }
    Err(ambiguous(&spec.text, bare.iter().map(Meaning::spelling).chain(others)))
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

/// The files of weights and of endgame tables that a player's name may stand for.
pub fn files(spec: &PlayerSpec) -> Vec<PathBuf> {
    let mut files = match &spec.source {
        PlayerSource::File(path) | PlayerSource::Policy(Some(path)) => vec![at_home(path)],
        PlayerSource::Mcts { file, value } => {
            file.as_deref().map(at_home).into_iter().chain(value.as_deref().into_iter().flat_map(files)).collect()
        }
        _ => Vec::new(),
    };
    if spec.options.to_ascii_lowercase().contains("tables") {
        files.extend(Library::standard().folder().read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    }
    files
}

/// A network of the run `NAME[@GENERATION|#INDIVIDUAL][,OPTION]…`, and its options. The text ends in what may be `options`. With a
/// generation, [`Which::Latest`] is that generation's champion.
async fn of_run<'a>(
    text: &'a str,
    options: &str,
    which: Which,
    location: &Location,
) -> Result<(WeightFile, &'a str), RunError> {
    let mut database = Database::open(location).await?;
    if let Some((run, id, options)) = individual(&mut database, text.trim(), options).await? {
        if which != Which::Latest {
            refuse!("{text} names an individual already");
        }
        return Ok((stored_network(&mut database, &run, Which::Individual(id)).await?, options));
    }
    let Meaning { run, generation, options } = resolve(&mut database, text.trim(), options).await?;
    if generation.is_some() && which != Which::Latest {
        refuse!("{text} names a generation already");
    }
    let which = generation.map_or(which, Which::Champion);
    Ok((stored_network(&mut database, &run, which).await?, options))
}

/// A network of the run `NAME[@GENERATION][,OPTION]…`, which searches as the options say.
pub async fn stored(text: &str, which: Which, location: &Location) -> Result<WeightFile, RunError> {
    let options = PlayerSpec::parse(&format!("run:{text}"))?.options;
    searching(text, of_run(text, &options, which, location).await?)
}

/// Applies the options of the player `name` to its network's search.
fn searching(name: &str, (mut file, options): (WeightFile, &str)) -> Result<WeightFile, RunError> {
    let player = file.contestant().player().with_options(options);
    file.search = player.map_err(|error| RunError::Player(name.into(), error))?.search().unwrap_or(file.search);
    Ok(file)
}
