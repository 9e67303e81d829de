//! `blondie annotate`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use blondie_analysis::{Annotation, Review, Reviewer};
use blondie_draughts::Variant;
use blondie_draughts::pdn::Passage;
use blondie_engine::{Kernel, check_hash_memory};
use blondie_input::save::Output;
use blondie_players::{Lineup, PlayerName};
use blondie_store::Location;
use serde_json::json;

use crate::error::{Interrupted, explain};
use crate::output::notes::Notes;
use crate::output::status::Status;
use crate::output::{self, line};
use crate::signals;

/// Mark the mistakes and blunders in a file of games, with the better lines
///
/// A move gets ? if it loses 0.1 of the expected score, and ?? if it loses 0.2. These remarks replace those of an earlier
/// review, and the rest of the file stays as it is, byte for byte. A game that cannot be replayed is copied through and
/// named. Ctrl-C writes the games that are done, and copies the others.
#[derive(clap::Args)]
#[command(after_help = format!("{}

Examples:
  blondie annotate games.pdn -o reviewed.pdn
  blondie annotate games.pdn -o reviewed.pdn --player master,nodes=1000000", crate::help::PLAYERS))]
pub struct Arguments {
    /// The games, in PDN. The file may be compressed with gzip, or be - for standard input
    file: PathBuf,

    /// The file to write, which may be the same one. It is compressed if its name ends in .gz
    #[arg(short, long, value_name = "OUT.pdn")]
    output: PathBuf,

    /// Who judges the moves. Master has the endgame tables [default: master]
    #[arg(long)]
    player: Option<String>,

    /// The board of games whose tags name none [default: worked out from each game]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Says what has come of each game. A reader that leaves does not keep the file from being written.
struct Report {
    json: bool,
    /// Whether standard output has the games themselves.
    is_aside: bool,
    games: u64,
    printed: Result<()>,
}

impl Report {
    fn print(&mut self, text: &str) {
        match self.is_aside {
            true => output::note(text),
            false if self.printed.is_ok() => self.printed = line(text),
            false => {}
        }
    }

    fn add(&mut self, review: &Result<Review, String>, is_stopped: bool) {
        self.games += 1;
        match review {
            Ok(review) if !self.json => self.print(&format!("game {}  {}", self.games, review.summary().join("  "))),
            Err(cause) if !is_stopped => output::note(format_args!("game {} is copied as it is: {cause}", self.games)),
            _ => {}
        }
        if self.json {
            let mut facts = review.as_ref().map_or_else(|cause| json!({ "error": cause }), |review| json!(review));
            facts["game"] = self.games.into();
            self.print(&format!("{} {facts}", if self.games == 1 { '[' } else { ',' }));
        }
    }
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let Arguments { file, output, player, variant, json } = arguments;
    let name: PlayerName = player.as_deref().unwrap_or("master").parse()?;
    // The games may be annotated in place, since the new file has all that they had.
    let output = Output::named(&output, &output::inputs(&location, name.files()))?;
    let kernel = Kernel::from_env()?;
    let write = async move |stop: &AtomicBool| {
        let find = async |board| {
            let lineup = Lineup::for_person(player.as_deref(), Some(board), &location).await?;
            let judge = lineup.own_player()?.contestant.clone();
            output::name_trained_judge(player.as_deref(), &lineup);
            check_hash_memory(judge.hash_megabytes() * rayon::current_num_threads() as u64)?;
            anyhow::Ok(Reviewer::new(judge, kernel, stop)?)
        };
        let mut report = Report { json, is_aside: output.is_standard_output(), games: 0, printed: Ok(()) };
        let mut status = Status::new();
        let mut notes = Notes::default();
        let size = file.metadata().map_or(0, |file| file.len());
        let mut done = 0;
        let show = |passage: &Passage, review| {
            report.add(&review, stop.load(Ordering::Relaxed));
            if let Ok(game) = &passage.game {
                notes.add(report.games, game);
            }
            done += passage.bytes.len() as u64;
            status.show(done as f64 / size.max(done) as f64, format!("{} games", report.games));
        };
        let annotation = Annotation { file: &file, variant, output: &output, stop };
        let written = annotation.write(find, |error| explain(error).1, show).await;
        notes.finish();
        status.clear();
        if json && report.games > 0 {
            report.print("]");
        }
        written.and(report.printed)
    };
    let (written, signal) = signals::stoppable_async(write).await?;
    written?;
    signal.map_or(Ok(()), |signal| Err(Interrupted { signal }.into()))
}
