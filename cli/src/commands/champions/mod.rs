//! `blondie measure` and `blondie ciao`, which have a run's champions play on this machine.

pub mod ciao;
pub mod measure;

use anyhow::Result;
use blondie_engine::Kernel;
use blondie_matches::champions::Terms;
use blondie_store::{Database, Location, Run};

#[derive(clap::Args)]
struct SharedArguments {
    /// The run's name
    run: String,

    /// How many games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl SharedArguments {
    fn terms(&self, games: u32) -> Result<Terms> {
        Ok(Terms { games, threads: self.threads.map(|threads| threads as usize), kernel: Kernel::from_env()? })
    }

    async fn open(&self, location: &Location) -> Result<(Database, Run)> {
        let mut database = Database::open(location).await?;
        let run = database.run(&self.run.parse()?).await?;
        Ok((database, run))
    }
}
