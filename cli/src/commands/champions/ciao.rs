//! `blondie ciao`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use blondie_matches::champions::{Ancestry, against_ancestors};
use blondie_ratings::Triples;
use blondie_store::Location;

use super::SharedArguments;
use crate::error::Interrupted;
use crate::output::heat_map::AncestryPicture;
use crate::output::status::Status;
use crate::output::{self, line};
use crate::signals;

/// Draw each sampled champion of a run against its ancestors, and count the cycles among them
///
/// Every two play the same random openings, with both colours. In a run that makes steady progress each champion beats
/// all that came before it. In one that goes in circles, A beats B, B beats C, and C beats A.
#[derive(clap::Args)]
#[group(id = "ciao")]
#[command(after_help = "Examples:
  blondie ciao blondie-1999 -o ciao.png
  blondie ciao strong --every 40 --games 100 --json")]
pub struct Arguments {
    /// The file to write [default: RUN-ciao.svg]
    #[arg(short, long, value_name = "FILE.svg|png")]
    output: Option<PathBuf>,

    /// Sample the first generation, each multiple of N, and the latest: at most 100 in all [default: at most 25 in all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,

    /// Games for every two champions, rounded up to an even number
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    games: u32,

    #[command(flatten)]
    shared: SharedArguments,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let Arguments { output, every, games, shared } = arguments;
    let terms = shared.terms(games)?;
    let (mut database, run) = shared.named.open(&location).await?;
    let name = run.name().to_string();
    let picture = AncestryPicture::new(output.as_deref(), &name, &location)?;
    let (played, signal) = signals::stoppable_async(async move |stop| {
        let mut status = Status::new();
        let show = &mut |done, line| status.show(done, line);
        against_ancestors(&mut database, &run, every, &terms, stop, show).await
    })
    .await?;
    let Some(ancestry) = played? else {
        bail!(Interrupted { signal: signal.unwrap_or_default() });
    };
    let path = picture.save(&ancestry)?;
    if shared.json {
        return output::json(&ancestry.to_json(&name, &path));
    }
    let Ancestry { generations, results, games } = ancestry;
    let triples = Triples::of(&results);
    let Triples { all, decided, cycles, clear_cycles, .. } = triples;
    let percent = 100.0 * triples.share_of_cycles();
    line(format_args!("{} champions played {games} games against each other.\n", generations.len()))?;
    line(format_args!("  cycles        {cycles} of {all} triples, or {percent:.1}%"))?;
    line(format_args!("  by chance     {:.0}, if all were equally strong", f64::from(decided) / 4.0))?;
    line(format_args!("  clear cycles  {clear_cycles}, in which each lead is beyond its 95% interval"))?;
    line(format_args!("  plot          {}", path.display()))
}
