//! From the name of a player, `KIND[:ARG][,key=value]…`, to a contestant.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use blondie_coordinator::{Database, Location, Run, StoreError};
use blondie_engine::{Contestant, Genome, Player, PlayerError, WeightFile};
use blondie_evolution::{Entrant, IndividualId};
use serde_json::json;

use crate::exit::Usage;

/// What the help says of players.
pub const HELP: &str = "Players:
  random, heuristic, material   The fixed opponents
  champion                      The built-in network
  run:NAME, run:NAME@120        A run's latest champion, or that of a generation
  file:PATH                     A network that `blondie export` wrote
One that searches takes options, as in material,depth=6 or run:NAME,depth=8,captures=true.";

/// Who a name stands for.
pub enum Found {
    Fixed(Player),
    Network(WeightFile),
}

/// Splits off the options at the end. A path or a run's name may have commas of its own.
fn split_options(argument: &str) -> (&str, &str) {
    let is_option = |part: &&str| {
        let key = part.split('=').next().unwrap_or_default().trim().to_ascii_lowercase();
        key == "captures"
            || part.contains('=') && key.chars().all(|c| c.is_ascii_alphabetic()) && !part.contains(['.', '/'])
    };
    let options: usize =
        argument.rsplit(',').take(argument.matches(',').count()).take_while(is_option).map(|part| part.len() + 1).sum();
    argument.split_at(argument.len() - options)
}

/// Reads a file or the database if it has to.
pub async fn find(name: &str, location: &Location) -> Result<Found> {
    let name = name.trim();
    if name.contains(char::is_control) || name.len() > 4096 {
        bail!(Usage("a player's name is one line of at most 4096 bytes".into()));
    }
    let (kind, rest) = name.split_at(name.find([':', ',']).unwrap_or(name.len()));
    let (argument, options) = rest.strip_prefix(':').map_or(("", rest), split_options);
    let mut file = match (&*kind.trim().to_ascii_lowercase(), argument.trim()) {
        ("champion", "") => WeightFile::champion(),
        ("file", path) if !path.is_empty() => read(&at_home(path))?,
        ("run", run) if !run.is_empty() => stored(run, None, location).await?,
        ("random" | "heuristic" | "material", "") => {
            return Ok(Found::Fixed(name.parse().map_err(|error: PlayerError| Usage(format!("{name}: {error}")))?));
        }
        _ if Path::new(kind).is_file() => {
            bail!(Usage(format!("unknown player {name:?}; for a file, write file:{name}")))
        }
        _ => bail!(Usage(format!(
            "unknown player {name:?}; the players are random, heuristic, material, champion, run:NAME[@GENERATION] and file:PATH"
        ))),
    };
    if let Player::Network(search) =
        Player::Network(file.search).with_options(options).map_err(|error| Usage(format!("{name}: {error}")))?
    {
        file.search = search;
    }
    Ok(Found::Network(file))
}

/// The network that a name stands for.
pub async fn network(name: &str, location: &Location) -> Result<WeightFile> {
    match find(name, location).await? {
        Found::Network(file) => Ok(file),
        Found::Fixed(player) => bail!(Usage(format!("{} is a fixed opponent, and has no weights", player.kind()))),
    }
}

/// A player, labelled as the user named it.
pub async fn entrant(name: &str, location: &Location) -> Result<Entrant> {
    let contestant = match find(name, location).await? {
        Found::Fixed(player) => Contestant::new(player, None)?,
        Found::Network(file) => Contestant::network(file.genome, file.search),
    };
    Ok(Entrant { label: name.trim().into(), contestant })
}

/// A shell leaves the `~` of `file:~/…` alone.
fn at_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

fn read(path: &Path) -> Result<WeightFile> {
    let unusable = |cause: &dyn std::fmt::Display| Usage(format!("cannot read {}: {cause}", path.display()));
    let (mut bytes, limit) = (Vec::new(), WeightFile::MAX_BYTES);
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unusable(&error))?;
    if bytes.len() > limit {
        bail!(unusable(&format!("it is over the limit of {limit} bytes")));
    }
    Ok(WeightFile::from_bytes(&bytes).map_err(|error| unusable(&error))?)
}

/// A champion of `NAME` or `NAME@GENERATION`, or else another `individual` of that run.
pub async fn stored(name: &str, individual: Option<IndividualId>, location: &Location) -> Result<WeightFile> {
    let mut database = Database::open(location).await?;
    let found = async {
        let (run, generation) = match (database.run(&name.parse()?).await, name.rsplit_once('@')) {
            (Err(StoreError::NoSuchRun(_)), Some((name, generation))) => {
                let senseless = |_| Usage(format!("{generation:?} is not a generation; write run:NAME@120"));
                (database.run(&name.parse()?).await?, Some(generation.trim().parse().map_err(senseless)?))
            }
            (run, _) => (run?, None),
        };
        let (generation, id, genome) = match individual {
            Some(id) => rebuilt(&mut database, &run, id).await?,
            None => champion(&mut database, &run, generation.unwrap_or(run.generations())).await?,
        };
        let (config, (digest, engine)) =
            (database.config_at(&run, generation).await?, database.digest(&run, generation).await?);
        let mut settings: serde_json::Value = serde_json::from_str(&config.to_json())?;
        // How far the run went on afterwards says nothing about this network.
        settings.as_object_mut().map(|settings| settings.shift_remove("stop"));
        let origin = json!({
            "run": run.name().as_str(),
            "generation": generation,
            "individual": id.0,
            "digest": digest,
            "engine_version": engine,
            "config": settings,
        });
        Ok(WeightFile::new(genome, config.search().context("the run has no networks")?, origin.to_string()))
    }
    .await;
    database.close().await;
    found
}

async fn champion(database: &mut Database, run: &Run, generation: u32) -> Result<(u32, IndividualId, Genome)> {
    let (name, finished) = (run.name(), run.generations());
    match database.champion(run, generation).await? {
        Some((id, genome)) => Ok((generation, id, genome)),
        None if run.config()?.is_match() => bail!(Usage(format!("{name:?} is a match, and has no champion"))),
        None if finished == 0 => bail!("the run {name:?} has no champion yet"),
        None => bail!(Usage(format!("the run {name:?} has generations 1 to {finished}, not {generation}"))),
    }
}

async fn rebuilt(database: &mut Database, run: &Run, id: IndividualId) -> Result<(u32, IndividualId, Genome)> {
    let missing = || anyhow!(Usage(format!("the run {:?} has no individual {id}", run.name())));
    let born = database.birth(run, id).await?.ok_or_else(missing)?;
    let generation = blondie_coordinator::rebuild(database, run, born).await?;
    let mut everyone = generation.standings.into_iter().map(|standing| standing.individual).chain(generation.unranked);
    Ok((born, id, everyone.find(|individual| individual.id == id).ok_or_else(missing)?.genome))
}

#[cfg(test)]
mod tests {
    #[test]
    fn options_come_off_the_end_and_names_keep_their_commas() {
        for (argument, name) in [
            ("a.safetensors,depth=6, Captures = true", "a.safetensors"),
            ("one, two@5,captures", "one, two@5"),
            ("runs/seed=1,depth=4/a.safetensors", "runs/seed=1,depth=4/a.safetensors"),
            ("seed=1", "seed=1"),
            ("main,dept=6", "main"),
        ] {
            assert_eq!(super::split_options(argument).0, name);
        }
    }
}
