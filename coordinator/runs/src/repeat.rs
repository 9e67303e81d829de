//! Writes the file of settings that repeats a stored run.

use blondie_methods::{Config, RunKind, Setting};
use blondie_store::{Database, Run, RunState};

use crate::founders::Founders;
use crate::run_names::{after_prefix, listed, player_at};
use crate::{Advice, Refusal, RunError, phases};

/// TOML with which `evolve` plays the same games again, to the same digests. A run that starts from stored networks needs
/// the same database.
pub async fn repeating_file(database: &mut Database, run: &Run) -> Result<String, RunError> {
    let own = run.config()?;
    let first = database.config_at(run, 1).await?;
    if let RunKind::Match(_) = own.kind() {
        let reason = format!("{:?} is a match, which no file describes", run.name());
        return Err(Refusal::new(reason).with(Advice::Verify).into());
    }
    let limits = own.entries().filter(|(key, _)| key.starts_with("stop."));
    let mut settings: Vec<Setting> = limits.map(|(key, value)| Setting::new(key, value)).collect();
    // The clock, and limits that were moved on the way, would end it at another generation.
    if run.state() == RunState::Done && run.generations() > 0 {
        settings.push(Setting::new("stop.generations", run.generations()));
        settings.extend(["stop.games", "stop.minutes", "stop.plateau"].map(|key| Setting::new(key, 0)));
    }
    if let Some(names) = first.starts_from() {
        settings.push(Setting::new("start.from", lasting_start(database, run, &first, names).await?));
    }
    let mut lines = vec![format!("# The settings that repeat the run {:?}.", run.name())];
    lines.extend(first.with(&settings)?.entries().map(|(key, value)| format!("{key} = {value}")));
    let mut section = 0;
    for (generation, key, value) in phases::changes(&first, &database.phases(run).await?) {
        if std::mem::replace(&mut section, generation) != generation {
            lines.push(format!("\n[{}.{generation}]", phases::SECTION));
        }
        lines.push(format!("{key} = {value}"));
    }
    Ok(lines.join("\n"))
}

/// A `start.from` that gives a run's founders however far other runs go on: its own with a generation for each run, if
/// that gives them, and otherwise the run's generation 0.
async fn lasting_start(database: &mut Database, run: &Run, first: &Config, names: &str) -> Result<String, RunError> {
    let location = database.location().clone();
    let mut origins = database.origins(run).await?;
    origins.retain(|origin| !origin.is_fork);
    // A run from before origins were stored may have a source that has not gone on.
    if origins.is_empty() {
        origins = Founders::of(first, &location).await.ok().flatten().map_or(origins, |founders| founders.origins);
    }
    let mut dated = origins.iter().map(|origin| player_at(origin.run.as_str(), origin.generation));
    let pin = |name: String| if after_prefix(&name).is_some() { dated.next().unwrap_or(name) } else { name };
    let pinned = listed(names).into_iter().map(pin).collect::<Vec<_>>().join(Config::PLAYER_SEPARATOR);
    let config = first.with(&[Setting::new("start.from", &pinned)])?;
    Ok(if has_same_start(database, run, &config).await? { pinned } else { player_at(run.name().as_str(), 0) })
}

/// Whether what a configuration starts from can be had, and is what the run started from.
pub(crate) async fn has_same_start(database: &mut Database, run: &Run, config: &Config) -> Result<bool, RunError> {
    let founders = Founders::of(config, &database.location().clone()).await.ok().flatten();
    let Some(start) = founders.and_then(|founders| founders.start(config).ok()) else { return Ok(false) };
    Ok(database.checkpoint(run, 0..=0).await?.is_some_and(|(_, stored)| stored == start))
}
