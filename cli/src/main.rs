//! The `blondie` command.

mod commands;
mod exit;
mod host;
mod logging;
mod output;
mod player;
mod recipe;
mod serving;
mod signals;
mod text;

use anyhow::Result;
use blondie_coordinator::Location;
use clap::{Parser, Subcommand};

use commands::{analyse, bench, contest, coordinator, evolve, export, plot, position, run, sql, study, worker};

const DEFAULT_DATABASE: &str = "blondie.db";

/// Evolves checkers players from the results of their own games.
#[derive(Parser)]
#[command(name = "blondie", version, after_help = "Start with: blondie evolve")]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// A postgres:// URL, or the path of a SQLite file [default: blondie.db]
    #[arg(
        long,
        global = true,
        env = "DATABASE_URL",
        hide_env_values = true,
        value_name = "URL|FILE",
        help_heading = "Common options"
    )]
    database: Option<String>,

    /// The format of the log on standard error. RUST_LOG sets its level
    #[arg(
        long,
        global = true,
        env = "BLONDIE_LOG_FORMAT",
        value_enum,
        ignore_case = true,
        default_value_t,
        help_heading = "Common options"
    )]
    log_format: logging::Format,
}

#[derive(Subcommand)]
enum Command {
    Evolve(evolve::Arguments),
    Study(study::Arguments),
    Coordinator(coordinator::Arguments),
    Worker(worker::Arguments),
    /// Start, inspect and manage runs
    #[command(subcommand)]
    Run(run::Command),
    Sql(sql::Arguments),
    Plot(plot::Arguments),
    Match(contest::Match),
    Tournament(contest::Tournament),
    Analyse(analyse::Arguments),
    Export(export::Arguments),
    Moves(position::Moves),
    Perft(position::Perft),
    Bench(bench::Arguments),
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn main() {
    let arguments = Arguments::parse();
    let is_server = matches!(arguments.command, Command::Coordinator(_) | Command::Worker(_));
    logging::start(arguments.log_format, if is_server { "info" } else { "warn" });
    let log_format = arguments.log_format;
    // A worker's games have threads of their own, so only a coordinator has work for more than one here.
    let mut builder = match arguments.command {
        Command::Evolve(_) | Command::Study(_) | Command::Coordinator(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    match builder.enable_all().build() {
        // Exiting from inside the runtime waits for no thread that is still in a long game.
        Ok(runtime) => runtime.block_on(async { exit::with(execute(arguments).await, log_format) }),
        Err(error) => exit::with(Err(error.into()), log_format),
    }
}

async fn execute(arguments: Arguments) -> Result<()> {
    let named = arguments.database.filter(|text| !text.trim().is_empty());
    let database = || named.as_deref().unwrap_or(DEFAULT_DATABASE).parse::<Location>();
    match arguments.command {
        Command::Evolve(command) => evolve::execute(command, database()?, arguments.log_format).await,
        Command::Study(command) => study::execute(command, database()?, arguments.log_format).await,
        Command::Coordinator(command) => coordinator::execute(command, database()?).await,
        Command::Worker(command) => worker::execute(command).await,
        Command::Run(command) => run::execute(command, database()?).await,
        Command::Sql(command) => sql::execute(command, database()?).await,
        Command::Plot(command) => plot::execute(command, database()?).await,
        Command::Match(command) => contest::play_match(command, database()?).await,
        Command::Tournament(command) => contest::play_tournament(command, database()?).await,
        Command::Analyse(command) => analyse::execute(command, database()?).await,
        Command::Export(command) => export::execute(command, database()?).await,
        Command::Moves(command) => position::moves(command),
        Command::Perft(command) => position::perft(command),
        Command::Bench(command) => bench::execute(command),
    }
}
