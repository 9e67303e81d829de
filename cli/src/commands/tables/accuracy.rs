//! `blondie tables accuracy`.

use anyhow::{Result, bail};
use blondie_draughts::Variant;
use blondie_engine::Kernel;
use blondie_matches::endings::{Endings, Share};
use blondie_players::Lineup;
use blondie_store::{Cell, Database, Location};
use serde_json::{Value, json};

use crate::error::Interrupted;
use crate::output::rows::{Format, Rows};
use crate::output::status::{Status, Tally};
use crate::output::{self, hint, line};
use crate::signals;

/// Say how often a player's move keeps a won ending won, and a drawn one drawn
///
/// The positions are drawn at random from those in which some move spoils the value. With --run, its champions are asked, and
/// their shares go to the view `metric_history`.
#[derive(clap::Args)]
#[group(id = "accuracy")]
#[command(after_help = format!("{}

Examples:
  blondie tables accuracy champion
  blondie tables accuracy --run blondie-1999 --every 25", crate::help::PLAYERS))]
pub struct Arguments {
    /// Who is asked
    #[arg(required_unless_present = "run")]
    player: Option<String>,

    /// Ask the champions of this run
    #[arg(long, value_name = "NAME", conflicts_with_all = ["player", "variant"])]
    run: Option<String>,

    /// Ask the champions of the first generation, each multiple of N, and the latest
    #[arg(long, value_name = "N", default_value_t = 10, requires = "run", value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,

    /// The most pieces in an ending
    #[arg(long, value_name = "N", default_value_t = 4)]
    pieces: u32,

    /// How many won endings, and how many drawn ones
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    positions: u32,

    /// Seeds the positions, and the players that break ties at random
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// The board and its rules [default: the player's, or english]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,

    /// How many positions to ask at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn facts(shares: [Share; 2]) -> Value {
    let of_share = |own: Share| {
        let [low, high] = own.interval();
        json!({ "positions": own.positions, "share": own.share(), "share_low": low, "share_high": high, "by_chance": own.by_chance })
    };
    json!({ "won": of_share(shares[0]), "drawn": of_share(shares[1]) })
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let Arguments { player, run, every, pieces, positions, seed, variant, threads, json } = arguments;
    let machine = (threads.map(|threads| threads as usize), Kernel::from_env()?);
    let Some(name) = run else {
        let lineup = Lineup::named(player.as_deref().as_slice(), variant, &location).await?;
        let endings = Endings::draw(lineup.variant, pieces, positions, seed)?;
        let tally = Tally::new(endings.count() as u64);
        let (shares, signal) =
            signals::stoppable(move |stop| endings.ask(&lineup, machine, stop, &|| tally.add(1))).await?;
        let Some(shares) = shares? else { bail!(Interrupted { signal: signal.unwrap_or_default() }) };
        return if json { output::json(&facts(shares)) } else { print(shares) };
    };
    let mut database = Database::open(&location).await?;
    let run = database.run(&name.parse()?).await?;
    let endings = Endings::draw(run.config()?.variant(), pieces, positions, seed)?;
    let [won, _] = endings.metric_names();
    let (points, signal) = signals::stoppable_async(async move |stop| {
        let mut status = Status::new();
        let show = |done: usize, total: usize| {
            status.show(done as f64 / total as f64, format!("champion {} of {total}", done + 1))
        };
        endings.ask_champions((&mut database, &run), every, machine, stop, show).await
    })
    .await?;
    let mut rows = Rows::new(if json { Format::Json } else { Format::Table });
    rows.push(["generation", "won", "drawn"].map(|name| Cell::Text(name.into())).into())?;
    for (generation, [won, drawn]) in points? {
        rows.push(vec![Cell::Integer(generation.into()), Cell::Real(won.share()), Cell::Real(drawn.share())])?;
    }
    rows.finish()?;
    output::note(format_args!("To draw it: {}", hint::command(&location, &["plot", "--metric", &won], Some(&name))));
    signal.map_or(Ok(()), |signal| Err(Interrupted { signal }.into()))
}

fn print(shares: [Share; 2]) -> Result<()> {
    for (kind, own) in ["won  ", "drawn"].into_iter().zip(shares).filter(|(_, own)| own.positions > 0) {
        let [low, high] = own.interval();
        let Share { positions, by_chance, .. } = own;
        line(format_args!(
            "{kind}  keeps {:.3} of {positions}  (95%: {low:.3} to {high:.3}; a random move keeps {by_chance:.3})",
            own.share()
        ))?;
    }
    Ok(())
}
