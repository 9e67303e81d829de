//! A run's networks as weight files.

use blondie_engine::WeightFile;
use blondie_methods::{Config, IndividualId, RunKind};
use blondie_store::{Database, Origin, Run, RunName, StoreError};
use serde_json::{Value, json};

use crate::{Advice, Blame, Explain, rebuild};

/// One of a run's networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// The winner of the closing round that ended the run or, without one, the latest generation's champion.
    Latest,
    /// A generation's champion.
    Champion(u32),
    /// Any individual, which is rebuilt from the checkpoint before its birth.
    Individual(IndividualId),
}

/// Why a run has no such network.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what the variant is")]
pub enum NetworkError {
    #[error("{0:?} is a match, and has no champion")]
    Match(RunName),
    #[error("the run {0:?} has no champion yet")]
    NotYet(RunName),
    #[error("the run {0:?} has generations 1 to {1}, not {2}")]
    Generation(RunName, u32, u32),
    #[error("the run {0:?} has no individual {1}")]
    Individual(RunName, IndividualId),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Explain for NetworkError {
    fn explain(&self) -> (Blame, &[Advice]) {
        match self {
            Self::Match(_) | Self::Generation(..) | Self::Individual(..) => (Blame::Request, &[]),
            Self::NotYet(_) => (Blame::State, &[]),
            Self::Store(cause) => cause.explain(),
        }
    }
}

/// The configuration of a run that has champions. A match has none.
pub fn champions_config(run: &Run) -> Result<Config, NetworkError> {
    let config = run.config()?;
    match config.kind() {
        RunKind::Evolution(_) => Ok(config),
        RunKind::Match(_) => Err(NetworkError::Match(run.name().clone())),
    }
}

/// The network, with how it searches and where it comes from.
pub async fn stored_network(database: &mut Database, run: &Run, which: Which) -> Result<WeightFile, NetworkError> {
    let name = run.name().clone();
    let finished = run.generations();
    champions_config(run)?;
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

/// The run and the generation that a network of [`stored_network`] comes from.
pub fn origin_of(file: &WeightFile) -> Option<Origin> {
    let origin: Value = serde_json::from_str(&file.origin).ok()?;
    let run = origin["run"].as_str()?.parse().ok()?;
    Some(Origin { is_fork: false, run, generation: origin["generation"].as_u64()? as u32 })
}
