//! The commands that change runs.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use blondie_runs::{RunRequest, changes};
use blondie_store::{Database, Location, Run, RunName};

use crate::error::Usage;
use crate::logging;
use crate::output::{self, hint};
use crate::run_arguments::Changes;

/// Says what was done, and what else a run needs if nobody is there to serve it.
async fn confirm(database: &mut Database, done: &str, name: &RunName) -> Result<()> {
    output::line(format_args!("{done} {name:?}."))?;
    if database.leader().await?.is_none() {
        let evolve = hint::command(database.location(), &["evolve", &format!("--name={name}")], None);
        output::note(format_args!("No coordinator is serving the database. To run it here: {evolve}"));
    }
    Ok(())
}

pub async fn start(request: &RunRequest, location: &Location) -> Result<()> {
    let mut database = request.start(location).await?;
    logging::warn(request.warnings(&database.run_called(&request.name).await?)?);
    confirm(&mut database, "Started", &request.name).await
}

pub async fn pause((database, run): &mut (Database, Run)) -> Result<()> {
    changes::pause(database, run).await?;
    output::line(format_args!("Paused {:?}.", run.name()))
}

pub async fn resume((database, run): &mut (Database, Run)) -> Result<()> {
    changes::resume(database, run).await?;
    confirm(database, "Resumed", run.name()).await
}

pub async fn extend((database, run): &mut (Database, Run), by: Option<u32>, changes: &Changes) -> Result<()> {
    changes::extend(database, run, by, changes.settings()?).await?;
    logging::warn(run.config()?.warnings(&changes.settings()?));
    confirm(database, "Extended", run.name()).await
}

pub async fn fork((database, run): &mut (Database, Run), name: &str, at: Option<u32>, changes: &Changes) -> Result<()> {
    let name = &name.parse()?;
    let settings = changes.settings()?;
    let fork = changes::fork(database, run, name, at, &settings).await?;
    logging::warn(fork.config()?.later_warnings(&settings));
    confirm(database, &format!("Forked generation {} as", fork.generations()), name).await
}

pub async fn delete((database, run): &mut (Database, Run), yes: bool) -> Result<()> {
    if !yes {
        let stdin = std::io::stdin();
        ensure!(stdin.is_terminal(), Usage("without a terminal to ask on, deleting a run needs --yes".into()));
        output::note(format_args!("Delete {:?} and its {} generations? [y/N]", run.name(), run.generations()));
        let mut answer = String::new();
        stdin.read_line(&mut answer)?;
        ensure!(["y", "yes"].contains(&&*answer.trim().to_ascii_lowercase()), "nothing was deleted");
    }
    database.delete_run(run).await?;
    output::line(format_args!("Deleted {:?}.", run.name()))
}
