//! `blondie moves` and `blondie perft`.

use anyhow::{Context, Result};
use blondie_draughts::{Counting, Position, Variant};
use blondie_input::text;
use blondie_runs::read_position;

use crate::output;

/// List the legal moves of a position
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blondie moves --fen 'B:W14,32:B1,9'")]
pub struct Moves {
    #[command(flatten)]
    board: PositionArguments,
}

/// Count the lines of play of a given length
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blondie perft 10")]
pub struct Perft {
    /// The length, in plies
    #[arg(value_parser = clap::value_parser!(u32).range(0..=64))]
    depth: u32,

    #[command(flatten)]
    board: PositionArguments,
}

#[derive(clap::Args)]
struct PositionArguments {
    /// The position, or - to read one a line from standard input [default: the start]
    #[arg(long)]
    fen: Option<String>,

    /// The board and its rules
    #[arg(long, default_value = "english", value_parser = Variant::open)]
    variant: Variant,

    /// Count each path of a capture, where several share start, end and victims
    #[arg(long)]
    all_paths: bool,
}

impl PositionArguments {
    /// Prints a line for each position that was asked for.
    fn answer(&self, answer: impl Fn(Position, Counting) -> String) -> Result<()> {
        let counting = if self.all_paths { Counting::AllPaths } else { Counting::Merged };
        answer_each(self.variant, self.fen.as_deref(), |&position| Ok(answer(position, counting)))
    }
}

/// Prints a line for the position of `--fen`, for each on standard input if that is `-`, or else for the start.
pub fn answer_each(variant: Variant, fen: Option<&str>, answer: impl Fn(&Position) -> Result<String>) -> Result<()> {
    match fen {
        Some("-") => {
            for (number, line) in (1..).zip(text::lines(std::io::stdin())) {
                let line = line?;
                if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
                    let position = read_position(variant, Some(&line)).map_err(anyhow::Error::from);
                    let answered = position.and_then(|position| answer(&position));
                    output::line(answered.with_context(|| format!("line {number}"))?)?;
                }
            }
        }
        _ => output::line(answer(&read_position(variant, fen).context("--fen")?)?)?,
    }
    Ok(())
}

pub fn moves(Moves { board }: Moves) -> Result<()> {
    board.answer(|position, counting| position.written_moves(counting).join(" "))
}

pub fn perft(Perft { depth, board }: Perft) -> Result<()> {
    board.answer(|position, counting| position.perft(depth, counting).to_string())
}
