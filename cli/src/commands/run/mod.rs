//! `blondie run`. Every change goes through the database, so it works with or without a live coordinator.

mod inspect;
mod manage;
mod transfer;

use std::path::PathBuf;

use anyhow::Result;
use blondie_store::{Database, Location};

use crate::run_arguments::{self, Changes, Named};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a new run, for a coordinator to serve
    #[command(after_help = "Example:\n  blondie run start blondie-1999 --name seed-2 --seed 2")]
    Start(run_arguments::Arguments),
    /// Store a run that `run export` has written
    #[command(after_help = "Example:\n  blondie run import blondie-2001.blondie --name from-the-cluster")]
    Import {
        /// The file, or - for standard input
        file: PathBuf,
        /// The run's name here [default: the one that it had]
        #[arg(long)]
        name: Option<String>,
    },
    /// List the runs
    #[command(after_help = "Example:\n  blondie run list")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a run's state, why it is waiting, and its settings
    #[command(
        after_help = "Examples:\n  blondie run show blondie-2001\n  blondie run show blondie-2001 --toml > again.toml"
    )]
    Show {
        #[command(flatten)]
        named: Named,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Print only a file of settings with which `evolve` repeats the run
        #[arg(long, conflicts_with = "json")]
        toml: bool,
    },
    /// Stop a run until it is resumed
    #[command(after_help = "Example:\n  blondie run pause blondie-2001")]
    Pause(Named),
    /// Let a paused or failed run go on
    #[command(after_help = "Example:\n  blondie run resume blondie-2001")]
    Resume(Named),
    /// Move a run's limits, and let it go on
    #[command(
        after_help = "Examples:\n  blondie run extend blondie-2001 --generations 2000\n  blondie run extend blondie-2001 --by 100"
    )]
    Extend {
        #[command(flatten)]
        named: Named,
        /// Add this many generations to the limit, or to those of a run that is done
        #[arg(long, value_name = "G", conflicts_with = "generations")]
        by: Option<u32>,
        #[command(flatten)]
        changes: Changes,
    },
    /// Start a run that shares another's history up to a generation, and has other settings after it
    #[command(after_help = "Example:\n  blondie run fork blondie-2001 --at 100 --name deeper --set search.depth=6")]
    Fork {
        #[command(flatten)]
        named: Named,
        /// The new run's name
        #[arg(long)]
        name: String,
        /// The last generation that they share [default: the latest]
        #[arg(long, value_name = "G")]
        at: Option<u32>,
        #[command(flatten)]
        changes: Changes,
    },
    /// Play a run's games again, and compare the moves and digests
    #[command(after_help = "Example:\n  blondie run verify blondie-2001 --from 200 --to 210")]
    Verify {
        #[command(flatten)]
        named: Named,
        /// The first generation to check
        #[arg(long, value_name = "G", default_value_t = 1)]
        from: u32,
        /// The last generation to check [default: the latest]
        #[arg(long, value_name = "G")]
        to: Option<u32>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a whole run to a file, which `run import` reads into any database
    #[command(after_help = "Example:\n  blondie run export blondie-2001 -o blondie-2001.blondie")]
    Export {
        #[command(flatten)]
        named: Named,
        /// The file, or - for standard output [default: RUN.blondie]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Delete a run and its history
    #[command(after_help = "Example:\n  blondie run delete blondie-2001")]
    Delete {
        #[command(flatten)]
        named: Named,
        /// Do not ask. Without a terminal, this is required
        #[arg(short, long)]
        yes: bool,
    },
}

pub async fn execute(command: Command, location: Location) -> Result<()> {
    let open = async |named: Named| named.open(&location).await;
    match command {
        Command::Start(arguments) => manage::start(&arguments.request()?, &location).await,
        Command::Import { file, name } => {
            transfer::import(&file, name.as_deref().map(str::parse).transpose()?, &location).await
        }
        Command::List { json } => inspect::list(&mut Database::open(&location).await?, json).await,
        Command::Show { named, json, toml } => inspect::show(&mut open(named).await?, json, toml).await,
        Command::Verify { named, from, to, json } => inspect::verify(&mut open(named).await?, from, to, json).await,
        Command::Pause(named) => manage::pause(&mut open(named).await?).await,
        Command::Resume(named) => manage::resume(&mut open(named).await?).await,
        Command::Extend { named, by, changes } => manage::extend(&mut open(named).await?, by, &changes).await,
        Command::Fork { named, name, at, changes } => manage::fork(&mut open(named).await?, &name, at, &changes).await,
        Command::Export { named, output } => transfer::export(&mut open(named).await?, output.as_deref()).await,
        Command::Delete { named, yes } => manage::delete(&mut open(named).await?, yes).await,
    }
}
