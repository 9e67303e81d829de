//! `blondie annotate`.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};
use blondie_analysis::{Review, Reviewer};
use blondie_draughts::VariantName;
use blondie_draughts::pdn::{Document, Passage};
use blondie_engine::{Kernel, check_hash_memory};
use blondie_input::save::{Draft, Output};
use blondie_input::text::{self, Form, Unreadable};
use blondie_matches::players;
use blondie_runs::{RunError, weights};
use blondie_store::Location;
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde_json::json;

use crate::error::Interrupted;
use crate::logging::Format;
use crate::output::notes::Notes;
use crate::output::status::Status;
use crate::output::{self, line};
use crate::signals;

/// Games are read, reviewed and written in batches of about this size, which keep all cores busy.
const BATCH_BYTES: usize = 16 << 10;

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

    /// Who judges the moves. The built-in master has the endgame tables
    #[arg(long, default_value = "master")]
    player: String,

    /// The board of games whose tags name none [default: worked out from each game]
    #[arg(long)]
    variant: Option<VariantName>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The player on each board that a game has had. Where it is refused for a board, that board's games are copied through.
struct Judges<'a> {
    player: &'a str,
    location: &'a Location,
    stop: &'a AtomicBool,
    by_board: HashMap<VariantName, Result<Reviewer<'a>, RunError>>,
}

impl Judges<'_> {
    /// It is an error if the player can judge on no board at all.
    async fn prepare(&mut self, board: VariantName) -> Result<()> {
        for board in std::iter::once(board).chain(VariantName::ALL) {
            if !self.by_board.contains_key(&board) {
                let kernel = Kernel::from_env()?;
                let found = players::own(self.player, Some(board), self.location).await;
                let reviewer = found.and_then(|(_, judge)| {
                    check_hash_memory(judge.contestant.hash_megabytes() * rayon::current_num_threads() as u64)?;
                    Reviewer::new(judge.contestant, kernel, self.stop)
                });
                self.by_board.insert(board, reviewer);
            }
            if self.by_board.values().any(Result::is_ok) {
                return Ok(());
            }
        }
        Ok(self.by_board.remove(&board).transpose().map(drop)?)
    }

    fn review(&self, passage: &Passage) -> Result<Review, String> {
        let game = passage.game.as_ref().map_err(ToString::to_string)?;
        let judge = self.by_board[&game.variant].as_ref().map_err(ToString::to_string)?;
        let is_stopped = || self.stop.load(Ordering::Relaxed);
        let review = (!is_stopped()).then(|| judge.review(game, true));
        review.filter(|_| !is_stopped()).ok_or_else(|| "the review was stopped".into())
    }
}

/// Says what has come of each game. A reader that leaves does not keep the file from being written.
struct Report {
    json: bool,
    /// Whether standard output has the games themselves.
    is_aside: bool,
    games: u64,
    reviewed: u64,
    printed: io::Result<()>,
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
        self.reviewed += u64::from(review.is_ok());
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

fn next_batch(document: &mut Document<impl BufRead>) -> io::Result<Vec<Passage>> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(passage) = document.next().transpose()?
    {
        bytes += passage.bytes.len();
        batch.push(passage);
    }
    Ok(batch)
}

/// Copies the games of a source, with their remarks.
async fn annotate(
    arguments: &Arguments,
    (source, form): (impl BufRead, Form),
    mut out: &mut dyn Write,
    judges: &mut Judges<'_>,
    report: &mut Report,
    status: &mut Status,
) -> Result<()> {
    let mut document = Document::new(source, arguments.variant);
    let size = arguments.file.metadata().map_or(0, |file| file.len());
    let mut done = 0;
    let mut notes = Notes::default();
    form.begin(&mut out)?;
    while let batch @ [_, ..] = &next_batch(&mut document).map_err(|cause| Unreadable::new(&arguments.file, cause))?[..]
    {
        for game in batch.iter().flat_map(|passage| &passage.game) {
            judges.prepare(game.variant).await?;
        }
        let reviews: Vec<_> = batch.par_iter().map(|passage| judges.review(passage)).collect();
        for (passage, review) in batch.iter().zip(reviews) {
            match &review {
                Ok(review) => form.write(&mut out, &passage.annotated(review))?,
                Err(_) => form.write(&mut out, &passage.bytes)?,
            }
            report.add(&review, judges.stop.load(Ordering::Relaxed));
            if let Ok(game) = &passage.game {
                notes.add(report.games, game);
            }
            done += passage.bytes.len() as u64;
        }
        status.show(done as f64 / size.max(done) as f64, format!("{} games", report.games));
    }
    notes.finish();
    Ok(form.write(&mut out, &document.rest())?)
}

pub async fn execute(arguments: Arguments, location: Location, log_format: Format) -> Result<()> {
    // The games may be annotated in place, since the new file has all that they had.
    let output = Output::named(&arguments.output, &output::inputs(&location, weights::files(&arguments.player)))?;
    let write = async move |stop: &AtomicBool| {
        let Arguments { file, player, json, .. } = &arguments;
        let version = || file.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        let first_version = version();
        let source = text::open_with_form(file)?;
        let judges = &mut Judges { player, location: &location, stop, by_board: HashMap::new() };
        let mut report =
            Report { json: *json, is_aside: output.is_standard_output(), games: 0, reviewed: 0, printed: Ok(()) };
        let status = &mut Status::new(log_format);
        let mut draft: Draft = output.draft()?;
        let written = if output.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz")) {
            let mut packed = GzEncoder::new(&mut draft, Compression::default());
            annotate(&arguments, source, &mut packed, judges, &mut report, status)
                .await
                .and_then(|()| Ok(packed.try_finish()?))
        } else {
            annotate(&arguments, source, &mut draft, judges, &mut report, status).await
        };
        status.clear();
        written?;
        ensure!(report.games > 0, "{} has no games in it", file.display());
        if *json {
            report.print("]");
        }
        if report.reviewed == 0 && !stop.load(Ordering::Relaxed) {
            judges.by_board.drain().try_for_each(|(_, judge)| judge.map(drop))?;
            bail!("no game of {} could be reviewed", file.display());
        }
        let is_in_place = blondie_input::save::is_same_file(file, output.path());
        ensure!(
            !is_in_place || version() == first_version,
            "{} has changed during the review, and is left as it is",
            file.display()
        );
        draft.finish()?;
        Ok(report.printed?)
    };
    let (written, signal) = signals::stoppable_async(write).await?;
    written?;
    signal.map_or(Ok(()), |signal| Err(Interrupted { signal }.into()))
}
