//! `blondie policy eval`, and the table of accuracies.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use blondie_input::text;
use blondie_policy::{Accuracy, Archive, Evaluation, Split, evaluate};
use blondie_store::Cell;
use serde_json::{Value, json};

use crate::output;
use crate::output::rows::{Format, Rows};

/// Say how often a network's best guesses hold the first hop of each move in some games
///
/// Given the very games that the network was trained on, it takes only those that were held out.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie policy eval policy OCA_2.0.pdn
  blondie policy eval mine.safetensors tournament.pdn --json")]
pub struct Arguments {
    /// A network's file, or `policy` for the built-in one
    model: String,

    /// The games
    #[arg(value_name = "FILE.pdn")]
    file: PathBuf,

    /// Take all the games, also those that the network has learnt from
    #[arg(long)]
    all: bool,

    /// Take only the games that a training would hold out, and not those of its validation
    #[arg(long, conflicts_with = "all")]
    held_out: bool,

    /// Print JSON, with fractions
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let model = blondie_runs::weights::policy(&arguments.model)?;
    let split = Split::of(&model);
    let mut archive = Archive::read(&mut text::open(&arguments.file)?, &arguments.file, split, &output::note)?;
    if arguments.held_out {
        archive.unseal();
    }
    let held_out = archive.games[1];
    let others = archive.total() - held_out;
    let is_its_own = archive.has_trained(&model);
    let (games, training) = if arguments.held_out || is_its_own && !arguments.all && held_out > 0 {
        ensure!(held_out > 0, "none of the games is one that is held out");
        let which = match split.validation && !arguments.held_out {
            true => "kept for validation. --held-out takes those that are held out, and",
            false => "held out.",
        };
        output::note(format_args!("Taking the {held_out} games that are {which} --all takes the other {others} too."));
        (held_out, Some(&archive.training[..]).filter(|_| is_its_own))
    } else {
        archive.held_out.append(&mut archive.training);
        archive.held_out.append(&mut archive.sealed);
        (archive.total(), None)
    };
    let evaluation = evaluate(&model.genome, &archive.held_out, training).context("it is not a policy network")?;
    if arguments.json { output::json(&facts(&evaluation, games)) } else { print(&evaluation) }
}

fn rows(evaluation: &Evaluation) -> impl Iterator<Item = (&'static str, &'static str, Accuracy)> {
    let Evaluation { masked, unmasked, with_choice, unseen, training } = *evaluation;
    let always = [
        ("", "all, legal hops only", masked),
        ("unmasked", "all, without the mask", unmasked),
        ("choice", "with a real choice", with_choice),
    ];
    let unseen = unseen.map(|unseen| ("unseen", "not in the training games", unseen));
    always
        .into_iter()
        .chain(unseen)
        .chain(training.map(|sample| ("training", "a sample of the training games", sample)))
}

pub(super) fn facts(evaluation: &Evaluation, games: u32) -> Value {
    let mut facts = json!({ "games": games });
    for (key, _, accuracy) in rows(evaluation) {
        let part = if key.is_empty() { &mut facts } else { &mut facts[key] };
        part["positions"] = accuracy.positions.into();
        for (rank, share) in Accuracy::RANKS.iter().zip(accuracy.shares()) {
            part[format!("top{rank}")] = share.into();
        }
    }
    facts
}

pub(super) fn print(evaluation: &Evaluation) -> Result<()> {
    let mut table = Rows::new(Format::Table);
    let names =
        ["positions".into(), "count".into()].into_iter().chain(Accuracy::RANKS.map(|rank| format!("top-{rank}")));
    table.push(names.map(Cell::Text).collect())?;
    for (_, title, accuracy) in rows(evaluation).filter(|(.., accuracy)| accuracy.positions > 0) {
        let shares = accuracy.shares().map(|share| Cell::Text(format!("{:5.1}%", 100.0 * share)));
        let start = [Cell::Text(title.into()), Cell::Integer(accuracy.positions as i64)];
        table.push(start.into_iter().chain(shares).collect())?;
    }
    Ok(table.finish()?)
}
