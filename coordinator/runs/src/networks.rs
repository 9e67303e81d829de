//! A run's networks as weight files.

use blondie_engine::WeightFile;
use blondie_methods::{IndividualId, RunKind};
use blondie_store::{Database, Run, RunName, StoreError};
use serde_json::{Value, json};

use crate::rebuild;

/// One of a run's networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// The winner of the closing round that ended the run or, without one, the latest generation's champion.
    Latest,
    /// A generation's champion.
    Champion(u32),
    /// Any individual. It is rebuilt from the checkpoint before its birth.
    Individual(IndividualId),
}

/// Why a run has no such network.
#[derive(Debug, thiserror::Error)]
pub enum NetworkError {
    /// The run is a match.
    #[error("{0:?} is a match, and has no champion")]
    Match(RunName),
    /// The run has not finished a generation.
    #[error("the run {0:?} has no champion yet")]
    NotYet(RunName),
    /// The run has so many generations, and not the one asked for.
    #[error("the run {0:?} has generations 1 to {1}, not {2}")]
    Generation(RunName, u32, u32),
    /// No individual has that number.
    #[error("the run {0:?} has no individual {1}")]
    Individual(RunName, IndividualId),
    /// The database failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The network, with how it searches and where it comes from.
pub async fn stored_network(database: &mut Database, run: &Run, which: Which) -> Result<WeightFile, NetworkError> {
    let name = run.name().clone();
    let finished = run.generations();
    if let RunKind::Match(_) = run.config()?.kind() {
        return Err(NetworkError::Match(name));
    }
    let (generation, found) = match which {
        Which::Latest if let Some(winner) = database.winner(run, finished).await? => (finished, Some(winner)),
        Which::Latest => (finished, database.champion(run, finished).await?),
        Which::Champion(generation) => (generation, database.champion(run, generation).await?),
        Which::Individual(id) => {
            let born = database.birth(run, id).await?.ok_or(NetworkError::Individual(name.clone(), id))?;
            let generation = rebuild(database, run, born).await?;
            let mut everyone =
                generation.standings.into_iter().map(|standing| standing.individual).chain(generation.unranked);
            (born, everyone.find(|individual| individual.id == id).map(|individual| (id, individual.genome)))
        }
    };
    let (id, genome) = match found {
        Some(found) => found,
        None if finished == 0 => return Err(NetworkError::NotYet(name)),
        None => return Err(NetworkError::Generation(name, finished, generation)),
    };
    let config = database.config_at(run, generation).await?;
    let (digest, engine) = database.digest(run, generation).await?;
    let mut settings: Value = serde_json::from_str(&config.to_json()).unwrap_or_default();
    // How far the run went on afterwards says nothing about this network.
    settings.as_object_mut().map(|settings| settings.shift_remove("stop"));
    let origin = json!({
        "run": name.as_str(),
        "generation": generation,
        "individual": id.0,
        "digest": digest,
        "engine_version": engine,
        "config": settings,
    });
    Ok(WeightFile::new(genome, config.search().ok_or(NetworkError::Match(name))?, origin.to_string()))
}
