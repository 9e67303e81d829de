//! `blondie evolve`: a coordinator and local workers, for as long as one run takes.

mod summary;

use std::path::PathBuf;

use anyhow::{Result, bail};
use blondie_coordinator::OneRun;
use blondie_runs::check_state;
use blondie_store::{Database, Location, RunState};

use crate::error::Interrupted;
use crate::host::{self, Host};
use crate::output::status::Status;
use crate::output::{self, hint, picture};
use crate::{logging, run_arguments, signals};

/// Evolve players on this machine, until the run is done
///
/// A stored run's name resumes it if it was stopped, and extends it with a higher limit. If another coordinator is serving
/// the database, the run goes to that one, and this command takes over when that one stops.
#[derive(clap::Args)]
#[group(id = "evolve")]
#[command(after_help = "Examples:
  blondie evolve
  blondie evolve self-play
  blondie evolve blondie-1999 --name deep --seed 7 --generations 100 --set search.depth=6
  blondie evolve experiment.toml --minutes 30")]
pub struct Arguments {
    #[command(flatten)]
    run: run_arguments::Arguments,

    /// Where to draw the curve at the end [default: NAME-curve.svg]
    #[arg(long, value_name = "FILE.svg|png")]
    plot: Option<PathBuf>,

    /// Print the summary as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    host: host::Arguments,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let request = arguments.run.request()?;
    let inputs = output::inputs(&location, request.files());
    let plot =
        picture::output(arguments.plot.as_deref(), output::file_name(request.name.as_str(), "-curve.svg"), &inputs)?;
    let host = Host::bind(&arguments.host, &location).await?;
    let mut signal = std::pin::pin!(signals::first()?);
    let prepare = async {
        let mut database = request.open(&location).await?;
        anyhow::Ok((request.apply(&mut database, true).await?, database))
    };
    let (mut run, mut database) = tokio::select! {
        prepared = prepare => prepared?,
        signal = &mut signal => return Err(Interrupted { signal }.into()),
    };

    logging::warn(request.warnings(&run)?);
    if run.state() == RunState::Running {
        let from =
            if run.generations() == 0 { String::new() } else { format!(" from generation {}", run.generations() + 1) };
        let mut status = Status::new();
        host.announce(&status, &format!("Evolving {:?}{from}", run.name()));
        let mut watch = OneRun::new(run, |done, line| status.show(done, line));
        drop(database);
        let served = host.serve(&mut watch, signal).await;
        run = watch.run;
        status.clear();
        if served.as_ref().is_err_and(anyhow::Error::is::<Interrupted>) {
            status.say(&format!("Stopped after generation {}. The same command resumes the run.", run.generations()));
        }
        served?;
        database = Database::open(&location).await?;
    }
    if run.state() == RunState::Paused {
        let resume = hint::command(&location, &["run", "resume"], Some(run.name().as_str()));
        bail!("the run was paused; this command or `{resume}` resumes it");
    }
    check_state(&run)?;
    summary::report(&mut database, &run, &plot, arguments.json).await
}
