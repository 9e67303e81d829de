//! The changes that can be made to a stored run. Each goes through the database, so it works with or without a live
//! coordinator.

use blondie_methods::{Config, RunKind, Setting, Stop};
use blondie_store::{Database, Progress, Run, RunName, RunState};

use crate::error::refuse;
use crate::{Advice, Refusal, RunError};

/// Whether new limits lie beyond where a run is.
pub(crate) fn goes_further(run: &Run, config: &Config) -> Result<bool, RunError> {
    let reached = config.stop().reason(run.generations(), run.games(), run.seconds(), &[]).is_some();
    Ok(!reached && (run.state() != RunState::Done || config.stop() != run.config()?.stop()))
}

/// A run's `stored` configuration with some settings changed. New limits replace the one on games, minutes or the curve that has
/// stopped the run, since it would end the run again at once.
pub(crate) fn changed(run: &Run, stored: &Config, settings: &[Setting]) -> Result<Config, RunError> {
    let config = stored.with(settings)?;
    let limits = stored.stop();
    if config.stop() == limits {
        return Ok(config);
    }
    let is_within_counts = limits.reason(run.generations(), run.games(), run.seconds(), &[]).is_none();
    let is_level =
        run.state() == RunState::Done && is_within_counts && config.stop().plateau_gain == limits.plateau_gain;
    let reached = [
        ("stop.games", limits.games > 0 && run.games() >= limits.games),
        ("stop.minutes", limits.minutes > 0.0 && run.seconds() >= 60.0 * limits.minutes),
        ("stop.plateau", is_level),
    ];
    let lifted = reached.into_iter().filter(|(_, is_reached)| *is_reached).map(|(key, _)| Setting::new(key, 0));
    Ok(stored.with(&lifted.chain(settings.iter().cloned()).collect::<Vec<_>>())?)
}

/// Refuses any change but to the limits.
pub(crate) fn require_same_history(run: &Run, stored: &Config, wanted: &Config) -> Result<(), RunError> {
    if stored.variant() != wanted.variant() {
        let [was, now] = [stored.variant().told_from(wanted.variant()), wanted.variant().told_from(stored.variant())];
        let reason = format!("the run {:?} has other settings: `variant` is {was}, not {now}", run.name());
        return Err(Refusal::new(reason).with(Advice::RenameOrResume).into());
    }
    let changes = stored.differences(wanted).into_iter().filter(|(key, ..)| !key.starts_with("stop."));
    let changes: Vec<_> = changes.map(|(key, was, now)| format!("`{key}` is {was}, not {now}")).collect();
    if changes.is_empty() { Ok(()) } else { Err(other_settings(run, &changes.join("; "))) }
}

/// The error for a stored run whose history differs from the wanted one.
pub(crate) fn other_settings(run: &Run, differences: &str) -> RunError {
    let reason = format!("the run {:?} has other settings: {differences}", run.name());
    Refusal::new(reason).with(Advice::RenameOrFork).into()
}

/// The configuration of a run that is an evolution.
fn evolution_config(run: &Run) -> Result<Config, RunError> {
    let config = run.config()?;
    match config.kind() {
        RunKind::Evolution(_) => Ok(config),
        RunKind::Match(_) => refuse!("{:?} is a match, which cannot be extended or forked", run.name()),
    }
}

/// Stops a run until it is resumed. A paused run stays so.
pub async fn pause(database: &mut Database, run: &Run) -> Result<(), RunError> {
    if database.pause_run(run).await? {
        return Ok(());
    }
    match database.run_called(run.name()).await?.state() {
        RunState::Paused => Ok(()),
        state => Err(RunError::NotRunning(run.name().clone(), state)),
    }
}

/// Lets a paused or failed run go on.
pub async fn resume(database: &mut Database, run: &Run) -> Result<(), RunError> {
    if run.state() == RunState::Done {
        return Err(RunError::Done(run.name().clone()));
    }
    Ok(database.resume_run(run, &run.config()?, false).await?)
}

/// Moves a run's limits, and lets it go on. `by` adds to its limit on generations, or to the generations that it has
/// if it is done or has no such limit.
pub async fn extend(
    database: &mut Database,
    run: &Run,
    by: Option<u32>,
    mut settings: Vec<Setting>,
) -> Result<(), RunError> {
    let stored = evolution_config(run)?;
    let limit = stored.stop().generations;
    let base = if run.state() == RunState::Done || limit == Stop::ENDLESS { run.generations() } else { limit };
    settings.extend(by.map(|more| Setting::new("stop.generations", u64::from(base) + u64::from(more))));
    if settings.is_empty() {
        return Err(Refusal::new("give a new limit").with(Advice::NameLimit).into());
    }
    let config = changed(run, &stored, &settings)?;
    require_same_history(run, &stored, &config)?;
    if !goes_further(run, &config)? {
        let Progress { generations, games, seconds, .. } = run.progress;
        refuse!(
            "the run has reached a limit already: it has {generations} generations and {games} games, in {seconds:.0} s"
        );
    }
    Ok(database.resume_run(run, &config, false).await?)
}

/// Starts a run that shares the history of `source` up to a generation, by default the latest, and has other settings
/// after it.
pub async fn fork(
    database: &mut Database,
    source: &Run,
    name: &RunName,
    at: Option<u32>,
    settings: &[Setting],
) -> Result<Run, RunError> {
    let finished = source.generations();
    let generation = at.unwrap_or(finished);
    if !(1..=finished).contains(&generation) {
        refuse!("cannot fork at generation {generation}: the run {:?} has finished {finished}", source.name());
    }
    let stored = evolution_config(source)?;
    let config = changed(source, &stored, settings)?;
    if let Some(key) = stored.obstacle_to(&config) {
        refuse!("a fork keeps its source's networks and the state of its method, so `{key}` cannot change");
    }
    config.check_checkpoint()?;
    let is_at_the_end = generation == finished && !goes_further(source, &config)?;
    if is_at_the_end || config.stop().generations <= generation {
        return Err(Refusal::new("the fork would be done at once").with(Advice::GenerationsAbove(generation)).into());
    }
    Ok(database.fork_run(source, generation, name, &config).await?)
}
