//! The commands that change runs.

use std::io::IsTerminal;

use anyhow::{Result, bail, ensure};
use blondie_coordinator::{Database, Location, Run, RunName, RunState};
use blondie_evolution::{Config, Setting};

use crate::exit::Usage;
use crate::output::{self, hint};
use crate::recipe::{Changes, Recipe, goes_further, require_same_history};

/// Says what was done, and what else a run needs if nobody is there to serve it.
async fn confirm(database: &mut Database, done: &str, name: &RunName) -> Result<()> {
    output::line(format_args!("{done} {name:?}."))?;
    if database.leader().await?.is_none() {
        let evolve = hint::command(database.location(), &["evolve", &format!("--name={name}")], None);
        output::note(format_args!("No coordinator is serving the database. To run it here: {evolve}"));
    }
    Ok(())
}

pub async fn start(recipe: &Recipe, location: &Location) -> Result<()> {
    let (config, start) = recipe.found(location).await?;
    let mut database = Database::create(location).await?;
    database.start_run(&recipe.name, &config, start.as_ref(), false).await?;
    confirm(&mut database, "Started", &recipe.name).await?;
    database.close().await;
    Ok(())
}

pub async fn pause(run: &Run, database: &mut Database) -> Result<()> {
    if !database.pause_run(run).await? {
        let state = database.run(run.name()).await?.state();
        ensure!(state == RunState::Paused, "the run {:?} is not running: its state is {}", run.name(), state.name());
    }
    Ok(output::line(format_args!("Paused {:?}.", run.name()))?)
}

pub async fn resume(run: &Run, database: &mut Database) -> Result<()> {
    ensure!(run.state() != RunState::Done, "the run {:?} is done; `blondie run extend` takes it further", run.name());
    database.resume_run(run, &run.config()?, false).await?;
    confirm(database, "Resumed", run.name()).await
}

/// The configuration of a run that is an evolution.
fn evolution_config(run: &Run) -> Result<Config> {
    let config = run.config()?;
    ensure!(!config.is_match(), Usage(format!("{:?} is a match, which cannot be extended or forked", run.name())));
    Ok(config)
}

pub async fn extend(run: &Run, database: &mut Database, by: Option<u32>, changes: &Changes) -> Result<()> {
    let (stored, mut settings) = (evolution_config(run)?, changes.over(Vec::new())?);
    settings.extend(
        by.map(|more| Setting::new("stop.generations", u64::from(stored.stop().generations) + u64::from(more))),
    );
    ensure!(
        !settings.is_empty(),
        Usage("give a new limit: --generations, --by, --games, --minutes or --plateau".into())
    );
    let config = stored.with(&settings)?;
    require_same_history(run, &stored, &config)?;
    if !goes_further(run, &config)? {
        let (generations, games, time) = (run.generations(), run.games(), output::duration(run.seconds()));
        bail!(Usage(format!(
            "the run has reached a limit already: it has {generations} generations and {games} games, in {time}"
        )));
    }
    database.resume_run(run, &config, false).await?;
    confirm(database, "Extended", run.name()).await
}

pub async fn fork(
    source: &Run,
    database: &mut Database,
    name: &RunName,
    at: Option<u32>,
    changes: &Changes,
) -> Result<()> {
    let (generation, finished) = (at.unwrap_or(source.generations()), source.generations());
    if !(1..=finished).contains(&generation) {
        bail!(Usage(format!(
            "cannot fork at generation {generation}: the run {:?} has finished {finished}",
            source.name()
        )));
    }
    let stored = evolution_config(source)?;
    let config = stored.with(&changes.over(Vec::new())?)?;
    let shapes_genomes = |key: &str| key.starts_with("network.") || ["preset", "variant", "start.from"].contains(&key);
    if let Some((key, ..)) = stored.differences(&config).into_iter().find(|(key, ..)| shapes_genomes(key)) {
        bail!(Usage(format!("a fork keeps its source's networks, so `{key}` cannot change")));
    }
    if config.stop().generations <= generation {
        bail!(Usage(format!("the fork would be done at once; give --generations above {generation}")));
    }
    database.fork_run(source, generation, name, &config).await?;
    confirm(database, &format!("Forked generation {generation} as"), name).await
}

pub async fn delete(run: &Run, database: &mut Database, yes: bool) -> Result<()> {
    if !yes && std::io::stdin().is_terminal() {
        output::note(format_args!("Delete {:?} and its {} generations? [y/N]", run.name(), run.generations()));
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        ensure!(["y", "yes"].contains(&&*answer.trim().to_ascii_lowercase()), "nothing was deleted");
    }
    database.delete_run(run).await?;
    Ok(output::line(format_args!("Deleted {:?}.", run.name()))?)
}
