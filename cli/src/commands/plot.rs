//! `blondie plot`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use blondie_coordinator::{Database, Location, Run};

use crate::output::chart::{self, Series};

/// Draw the performance curves of runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blondie plot blondie-1999 blondie-2001 -o curves.png")]
pub struct Arguments {
    /// The runs' names
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,

    /// The file to write
    #[arg(short, long, value_name = "FILE.svg|png", default_value = "curves.svg")]
    output: PathBuf,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    chart::is_png(&arguments.output)?;
    let (mut database, mut all) = (Database::open(&location).await?, Vec::new());
    for name in &arguments.runs {
        let run = database.run(&name.parse()?).await?;
        let found = series(&mut database, &run).await?;
        ensure!(!found.is_empty(), "the run {:?} has no points on its curve yet", run.name());
        all.extend(found);
    }
    database.close().await;
    chart::save(&arguments.output, &all)?;
    Ok(crate::output::line(arguments.output.display())?)
}

/// A run's curves, one for each opponent.
pub async fn series(database: &mut Database, run: &Run) -> Result<Vec<Series>> {
    let curves = database.curve(run, 1).await?.into_iter();
    Ok(curves.map(|(opponent, points)| Series { run: run.name().to_string(), opponent, points }).collect())
}
