//! `blondie annotate`.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Result, bail, ensure};
use blondie_draughts::VariantName;
use blondie_draughts::pdn::{Document, PdnError, PdnGame};
use blondie_engine::{Contestant, Kernel};
use blondie_input::text::{self, Unreadable};
use blondie_runs::review::{Review, Reviewer};
use blondie_runs::{RunError, players};
use blondie_store::Location;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::error::Interrupted;
use crate::logging::Format;
use crate::output::status::Tally;
use crate::output::{self, file, line};
use crate::signals;

/// Mark the mistakes and blunders in a file of games, with the better lines
///
/// A move gets ? if it loses 0.1 of the expected score, and ?? if it loses 0.2. The rest of the file stays as it is. A game that
/// cannot be replayed is copied through and named. Ctrl-C writes the games that are done, and copies the others.
#[derive(clap::Args)]
#[command(after_help = format!("{}

Examples:
  blondie annotate games.pdn -o reviewed.pdn
  blondie annotate games.pdn -o reviewed.pdn --player master,nodes=1000000,tables=4", crate::help::PLAYERS))]
pub struct Arguments {
    /// The games, in PDN. The file may be compressed with gzip, or be - for standard input
    file: PathBuf,

    /// The file to write
    #[arg(short, long, value_name = "OUT.pdn")]
    output: PathBuf,

    /// Who judges the moves
    #[arg(long, default_value = "master")]
    player: String,

    /// The board of games whose tags name none [default: worked out from each game]
    #[arg(long)]
    variant: Option<VariantName>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The player on each board that a game has. Where it is refused for only one, that board's games are copied through.
async fn judges(
    player: &str,
    games: &[&PdnGame],
    location: &Location,
) -> Result<HashMap<VariantName, Result<Contestant, RunError>>> {
    let mut judges = HashMap::new();
    for board in [VariantName::English, VariantName::International] {
        if games.iter().any(|game| game.variant == board) {
            judges.insert(
                board,
                players::own(player, Some(board), location).await.map(|(_, entrant)| entrant.contestant),
            );
        }
    }
    match games.first().filter(|_| judges.values().all(Result::is_err)).and_then(|game| judges.remove(&game.variant)) {
        Some(Err(error)) => Err(error.into()),
        _ => Ok(judges),
    }
}

pub async fn execute(arguments: Arguments, location: Location, log_format: Format) -> Result<()> {
    let Arguments { file: source, output: path, player, variant, json } = arguments;
    file::check_writable(&path)?;
    let mut document =
        Document::read(text::open(&source)?, variant).map_err(|cause| Unreadable::new(&source, cause))?;
    ensure!(!document.games().is_empty(), "{} has no games in it", source.display());
    let games: Vec<&PdnGame> = document.games().iter().flatten().collect();
    let (judges, kernel) = (judges(&player, &games, &location).await?, Kernel::from_env()?);
    let tally = Tally::new(log_format, games.iter().map(|game| game.moves.len() as u64 + 1).sum());
    let (reviewed, signal) = signals::stoppable(move |stop| {
        let review = |game: &Result<PdnGame, PdnError>| {
            let game = match game.as_ref().map(|game| (game, &judges[&game.variant])) {
                Err(error) => return Ok(Err(error.to_string())),
                Ok((_, Err(error))) => return Ok(Err(error.to_string())),
                Ok((game, Ok(judge))) => {
                    (!stop.load(Ordering::Relaxed)).then_some((game, Reviewer::new(judge.clone(), kernel, stop)?))
                }
            };
            let review = game.map(|(game, reviewer)| reviewer.review(game, true, &|| tally.add(1)));
            Ok(review.filter(|_| !stop.load(Ordering::Relaxed)).ok_or_else(|| "the review was stopped".into()))
        };
        let reviews: Vec<Result<Review, String>> =
            document.games().par_iter().map(review).collect::<Result<_, RunError>>()?;
        for (game, review) in reviews.iter().enumerate() {
            document.remark(game, review.iter().flat_map(Review::remarks));
        }
        Ok::<_, RunError>((document, reviews))
    })
    .await?;
    let (document, reviews) = reviewed?;
    file::replace(&path, |file| write!(file, "{document}"))?;
    report(&reviews, json, signal.is_some())?;
    if let Some(signal) = signal {
        bail!(Interrupted { signal });
    }
    ensure!(reviews.iter().any(Result::is_ok), "no game of {} could be reviewed", source.display());
    Ok(())
}

fn report(reviews: &[Result<Review, String>], json: bool, was_stopped: bool) -> Result<()> {
    let mut facts = Vec::new();
    for (number, review) in (1..).zip(reviews) {
        match review {
            Ok(review) if !json => line(format_args!("game {number}  {}", review.summary().join("  ")))?,
            Err(cause) if !was_stopped => output::note(format_args!("game {number} is copied as it is: {cause}")),
            _ => {}
        }
        let mut own = review.as_ref().map_or_else(|cause| json!({ "error": cause }), |review| json!(review));
        own["game"] = number.into();
        facts.push(own);
    }
    Ok(if json { output::json(&Value::from(facts)) } else { Ok(()) }?)
}
