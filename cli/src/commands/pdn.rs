//! `blondie pdn`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use blondie_draughts::Variant;
use blondie_draughts::pdn::Reader;
use blondie_input::text;

use crate::output::notes::Notes;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replay every game of a file, and print its final position or what is wrong with it
    ///
    /// A line is the game's number, then `ok` and a FEN, or `error` and the line and cause, with tabs between. What had
    /// to be assumed goes to standard error. The exit code is 1 if any game fails.
    #[command(after_help = "Examples:
  blondie pdn check games.pdn
  blondie pdn check problems.pdn.gz --variant international | grep error")]
    Check {
        /// The file, which may be compressed with gzip, or - for standard input
        file: PathBuf,

        /// The board of games whose tags name none [default: worked out from each game]
        #[arg(long, value_parser = Variant::open)]
        variant: Option<Variant>,
    },
}

pub fn execute(Command::Check { file, variant }: Command) -> Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut games = 0;
    let mut failed = 0;
    let mut notes = Notes::default();
    for game in Reader::new(text::open(&file)?).with_variant(variant) {
        games += 1;
        match game {
            Ok(game) => {
                writeln!(out, "{games}\tok\t{}", game.final_fen())?;
                notes.add(games, &game);
            }
            Err(error) => {
                failed += 1;
                writeln!(out, "{games}\terror\t{}", text::printable(&error.to_string()))?;
            }
        }
    }
    out.flush()?;
    notes.finish();
    ensure!(games > 0, "{} has no games in it", file.display());
    ensure!(failed == 0, "{failed} of {games} games failed");
    Ok(())
}
