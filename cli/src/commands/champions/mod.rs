//! `blondie measure` and `blondie ciao`, which have a run's champions play on this machine.

pub mod ciao;
pub mod measure;

use anyhow::Result;
use blondie_engine::Kernel;
use blondie_matches::champions::Terms;

use crate::run_arguments::Named;

#[derive(clap::Args)]
struct SharedArguments {
    #[command(flatten)]
    named: Named,

    /// How many games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl SharedArguments {
    fn terms(&self, games: u32) -> Result<Terms> {
        Ok(Terms {
            games,
            threads: self.threads.map(|threads| threads as usize),
            kernel: Kernel::from_env()?,
            model: None,
        })
    }
}
