//! The `blondie` command.

mod commands;
mod error;
mod exit;
mod help;
mod host;
mod logging;
mod output;
#[cfg(test)]
mod reference;
mod run_arguments;
mod seconds;
mod serving;
mod signals;

use std::ffi::OsString;

use anyhow::Result;
use blondie_store::Location;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use commands::{
    analyse, annotate, bench, champions, contest, coordinator, engine, evolve, export, pdn, play, plot, policy,
    position, run, sql, study, tables, ui, variants, worker,
};

// The Python package draws the command's pictures.
pub use commands::plot::{Arguments as Plot, draw as plot};
pub use error::explain;
pub use output::heat_map::AncestryPicture;

/// Evolves checkers players from the results of their own games.
#[derive(Parser)]
#[command(name = "blondie", version, after_help = "Start with: blondie evolve")]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// A postgres:// URL, or the path of a SQLite file [default: blondie.db]
    #[arg(long, global = true, env = "DATABASE_URL")]
    #[arg(hide_env_values = true, value_name = "URL|FILE", help_heading = "Common options")]
    database: Option<String>,

    /// The format of the log on standard error. RUST_LOG sets its level
    #[arg(long, global = true, env = "BLONDIE_LOG_FORMAT", value_enum, ignore_case = true, default_value_t)]
    #[arg(help_heading = "Common options")]
    log_format: logging::Format,
}

#[derive(Subcommand)]
enum Command {
    Evolve(evolve::Arguments),
    Study(study::Arguments),
    Coordinator(coordinator::Arguments),
    Worker(worker::Arguments),
    /// Start, inspect and manage runs
    #[command(subcommand, after_help = "Examples:\n  blondie run list\n  blondie run extend blondie-2001 --by 100")]
    Run(run::Command),
    Sql(sql::Arguments),
    Plot(plot::Arguments),
    Measure(champions::measure::Arguments),
    Ciao(champions::ciao::Arguments),
    Match(contest::Match),
    Tournament(contest::Tournament),
    Play(play::Arguments),
    Ui(ui::Arguments),
    Analyse(analyse::Arguments),
    Annotate(annotate::Arguments),
    /// Solve the endings, look positions up, and hold players against them
    #[command(
        subcommand,
        after_help = "The tables are kept in BLONDIE_TABLES, or else in your cache folder.\n\nExample:\n  blondie tables build 4"
    )]
    Tables(tables::Command),
    Export(export::Arguments),
    /// Read games in Portable Draughts Notation
    #[command(subcommand, after_help = "Example:\n  blondie pdn check games.pdn")]
    Pdn(pdn::Command),
    /// Train, evaluate and reinforce the network that predicts moves
    #[command(subcommand, after_help = "Example:\n  blondie policy train OCA_2.0.pdn -o mine.safetensors --minutes 5")]
    Policy(policy::Command),
    Hub(engine::Hub),
    Dxp(engine::Dxp),
    #[command(name = blondie_engines::HOST_COMMAND, hide = true)]
    CheckerBoardHost {
        library: std::path::PathBuf,
    },
    #[cfg(unix)]
    #[command(name = blondie_store::HOLDER_COMMAND, hide = true)]
    SqliteHolder,
    Variants(variants::Arguments),
    Moves(position::Moves),
    Perft(position::Perft),
    Bench(bench::Arguments),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Examples:
  source <(blondie completions bash)
  blondie completions zsh > ~/.zfunc/_blondie
  blondie completions fish > ~/.config/fish/completions/blondie.fish")]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Runs the command with these arguments, and ends the process. `typed` is what the user has typed before them.
pub fn run(typed: Vec<OsString>, arguments: Vec<OsString>) -> ! {
    let words = typed.last().cloned().into_iter().chain(arguments).collect();
    output::hint::TYPED.get_or_init(|| typed);
    // Windows gives the first thread an eighth of this.
    let thread = std::thread::Builder::new().name("blondie".into()).stack_size(8 << 20);
    match thread.spawn(|| run_here(words)) {
        Ok(thread) => drop(thread.join()),
        Err(error) => exit::with(Err(error.into())),
    }
    // It has panicked, and said why.
    std::process::exit(101)
}

fn run_here(words: Vec<OsString>) {
    let matches = help::grouped(Arguments::command()).get_matches_from(words);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let is_server = matches!(arguments.command, Command::Coordinator(_) | Command::Worker(_));
    logging::start(arguments.log_format, if is_server { tracing::Level::INFO } else { tracing::Level::WARN });
    // A worker's games have threads of their own, so only a coordinator has work for more than one here.
    let mut builder = match arguments.command {
        Command::Evolve(_) | Command::Study(_) | Command::Coordinator(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    match builder.enable_all().build() {
        // Exiting from inside the runtime waits for no thread that is still in a long game.
        Ok(runtime) => runtime.block_on(async { exit::with(execute(arguments).await) }),
        Err(error) => exit::with(Err(error.into())),
    }
}

async fn execute(arguments: Arguments) -> Result<()> {
    let named = arguments.database.filter(|text| !text.trim().is_empty());
    let database = || named.as_deref().unwrap_or(Location::DEFAULT).parse::<Location>();
    match arguments.command {
        Command::Evolve(command) => evolve::execute(command, database()?).await,
        Command::Study(command) => study::execute(command, database()?).await,
        Command::Coordinator(command) => coordinator::execute(command, database()?).await,
        Command::Worker(command) => worker::execute(command).await,
        Command::Run(command) => run::execute(command, database()?).await,
        Command::Sql(command) => sql::execute(command, database()?).await,
        Command::Plot(command) => plot::execute(command, database()?).await,
        Command::Measure(command) => champions::measure::execute(command, database()?).await,
        Command::Ciao(command) => champions::ciao::execute(command, database()?).await,
        Command::Match(command) => contest::play_match(command, database()?).await,
        Command::Tournament(command) => contest::play_tournament(command, database()?).await,
        Command::Analyse(command) => analyse::execute(command, database()?).await,
        Command::Annotate(command) => annotate::execute(command, database()?).await,
        Command::Tables(command) => tables::execute(command, database()?).await,
        Command::Export(command) => export::execute(command, database()?).await,
        Command::Play(command) => play::execute(command, database()?).await,
        Command::Ui(command) => ui::execute(command, database()?, named.is_some()).await,
        Command::Pdn(command) => pdn::execute(command),
        Command::Policy(command) => policy::execute(command).await,
        Command::Hub(command) => engine::hub(command, database()?).await,
        Command::Dxp(command) => engine::dxp(command, database()?).await,
        Command::CheckerBoardHost { library } => engine::host(&library),
        #[cfg(unix)]
        Command::SqliteHolder => Ok(blondie_store::serve_as_holder()?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "blondie", &mut script);
            output::line(String::from_utf8_lossy(&script).trim_end())
        }
        Command::Variants(command) => variants::execute(command),
        Command::Moves(command) => position::moves(command),
        Command::Perft(command) => position::perft(command),
        Command::Bench(command) => bench::execute(command),
    }
}
