//! `blondie tables`.

mod accuracy;
mod build;

use anyhow::Result;
use blondie_draughts::Variant;
use blondie_endgame::{Counts, Library};
use blondie_store::{Cell, Location};
use serde_json::json;

use crate::commands::position;
use crate::output::rows::{Format, Rows};
use crate::output::status::Tally;
use crate::output::{self, line};

#[derive(clap::Subcommand)]
pub enum Command {
    Build(build::Arguments),
    /// Print a position's value for the side to move: win PLIES, loss PLIES or draw
    ///
    /// The plies are those until the loser has no move, with best play and no draw rule.
    #[command(
        after_help = "Examples:\n  blondie tables probe --fen 'B:WK1:BK18,K19'\n  blondie tables probe --fen - < positions.txt"
    )]
    Probe {
        /// The position, or - for one a line on standard input
        #[arg(long, allow_hyphen_values = true)]
        fen: String,

        /// The board and its rules
        #[arg(long, default_value = "english", value_parser = Variant::open)]
        variant: Variant,

        /// Print each line as JSON
        #[arg(long)]
        json: bool,
    },
    /// Check the files, and that each value follows from those of its moves; and count the values
    #[command(after_help = "Example:\n  blondie tables verify 4")]
    Verify {
        /// Up to how many pieces [default: all that are built]
        pieces: Option<u32>,

        /// The board and its rules
        #[arg(long, default_value = "english", value_parser = Variant::open)]
        variant: Variant,

        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    Accuracy(accuracy::Arguments),
}

pub async fn execute(command: Command, location: Location) -> Result<()> {
    match command {
        Command::Build(arguments) => build::execute(&arguments),
        Command::Probe { fen, variant, json } => probe(&fen, variant, json),
        Command::Verify { pieces, variant, json } => verify(pieces, variant, json),
        Command::Accuracy(arguments) => accuracy::execute(arguments, location).await,
    }
}

fn probe(fen: &str, variant: Variant, json: bool) -> Result<()> {
    position::answer_each(variant, Some(fen), |position| {
        let value = Library::standard().probe(position)?;
        let result = ["loss", "draw", "win"][(value.sign() + 1) as usize];
        let facts = || json!({ "fen": format!("{position:#}"), "result": result, "plies": value.plies() });
        Ok(if json { facts().to_string() } else { value.to_string() })
    })
}

fn verify(pieces: Option<u32>, variant: Variant, json: bool) -> Result<()> {
    let library = Library::standard();
    let tables = library.tables(variant, pieces.unwrap_or_else(|| library.begun(variant).max(2)))?;
    let tally = Tally::new(tables.places());
    let counts = tables.verify(&|places| tally.add(places))?;
    drop(tally);
    let names = ["pieces", "positions", "won", "drawn", "lost", "longest"].map(|name| Cell::Text(name.into()));
    let mut rows = Rows::new(if json { Format::Json } else { Format::Table });
    rows.push(names.into())?;
    for (pieces, own @ Counts { won, drawn, lost, longest, .. }) in (2..).zip(counts) {
        let counts = [pieces, own.positions(), won, drawn, lost, longest.into()];
        rows.push(counts.map(|count| Cell::Integer(count as i64)).into())?;
    }
    rows.finish()?;
    let verdict = format!("The tables in {} are in order.", library.folder().display());
    match json {
        true => output::note(verdict),
        false => line(format_args!("\n{verdict}"))?,
    }
    Ok(())
}
