//! `blondie export`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use blondie_draughts::{Outcome, Variant};
use blondie_engine::PlayerSpec;
use blondie_input::save::Output;
use blondie_methods::IndividualId;
use blondie_runs::{Which, after_prefix, weights, whole_run};
use blondie_store::{Database, GameFilter, Location, Purpose};

use crate::error::Usage;
use crate::{output, signals};

/// Write a network as a safetensors file, or stored games as PDN
///
/// Games are written if the file ends in .pdn, or if a flag picks games.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie export strong
  blondie export run:blondie-2001@120,depth=6 -o early.safetensors
  blondie export blondie-2001 --individual 4711
  blondie export blondie-2001 --generation 100-110 --player 1500 --outcome win -o wins.pdn")]
pub struct Arguments {
    /// A run's name for its latest champion, NAME@GENERATION, or any player that is a network. For games, a run's name
    /// [default for games: all runs]
    #[arg(value_name = "RUN|PLAYER")]
    source: Option<String>,

    /// The run's name, as an alternative to giving it first
    #[arg(long, conflicts_with = "source")]
    run: Option<String>,

    /// This generation's champion or its games. For games it may be a range, such as 10-20
    #[arg(long, value_name = "G", value_parser = generations)]
    generation: Option<RangeInclusive<u32>>,

    /// The individual with this number in `individual_history`, or its games
    #[arg(long, value_name = "N", conflicts_with = "player")]
    individual: Option<u64>,

    /// The board of the built-in `champion` or `master` [default: english]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,

    /// The file to write, or - for games on standard output [default: one in this folder, named after the source]
    #[arg(short, long, value_name = "FILE.safetensors|pdn")]
    output: Option<PathBuf>,

    /// Write games
    #[arg(long, visible_alias = "games", help_heading = "Games")]
    pdn: bool,

    /// Only those of this player: an individual's number, a fixed opponent, or a match's player
    #[arg(long, help_heading = "Games")]
    player: Option<String>,

    /// Only those with this result for that player, or else for the one who moved first
    #[arg(long, value_name = "win|draw|loss", allow_hyphen_values = true, value_parser = outcome, help_heading = "Games")]
    outcome: Option<Outcome>,

    /// Only those that were played for this
    #[arg(long, value_parser = Purpose::ALL.map(Purpose::name), help_heading = "Games")]
    purpose: Option<String>,

    /// Only the game with this number in its generation
    #[arg(long, value_name = "N", help_heading = "Games")]
    game: Option<u32>,
}

fn generations(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once("..").or_else(|| text.split_once('-')).unwrap_or((text, text));
    let ends = first.trim().parse().ok().zip(last.trim().parse().ok()).filter(|(first, last)| first <= last);
    ends.map(|(first, last)| first..=last).ok_or("give a number, or a range such as 10-20")
}

fn outcome(text: &str) -> Result<Outcome, &'static str> {
    match &*text.trim().to_ascii_lowercase() {
        "win" | "1" => Ok(Outcome::Win),
        "draw" | "0" => Ok(Outcome::Draw),
        "loss" | "-1" => Ok(Outcome::Loss),
        _ => Err("give win, draw or loss"),
    }
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

pub async fn execute(mut arguments: Arguments, location: Location) -> Result<()> {
    let as_player = |run: String| if after_prefix(&run).is_some() { run } else { format!("run:{run}") };
    arguments.source = arguments.source.or(arguments.run.take().map(as_player));
    let Arguments { pdn, player, outcome, purpose, game, output, .. } = &arguments;
    let picks_games = *pdn || player.is_some() || outcome.is_some() || purpose.is_some() || game.is_some();
    match output.as_deref() {
        Some(path) if ends_in(path, "pdn") || path == "-" => games(arguments, &location).await,
        Some(path) if picks_games => bail!(Usage(format!("{} must end in .pdn", path.display()))),
        Some(path) if !ends_in(path, "safetensors") => {
            bail!(Usage(format!("{} must end in .safetensors or .pdn", path.display())))
        }
        None if picks_games => games(arguments, &location).await,
        _ => network(arguments, &location).await,
    }
}

async fn network(arguments: Arguments, location: &Location) -> Result<()> {
    let Arguments { source, generation, individual, variant, output, .. } = arguments;
    let source = source
        .ok_or_else(|| Usage("name a run or a player; or, for the games of all runs, give -o FILE.pdn".into()))?;
    let board = variant.unwrap_or(Variant::english());
    let spec = PlayerSpec::parse(&source)?;
    let run = weights::run_named(&spec, location).await?;
    let (file, stem) = match (run, generation.map(RangeInclusive::into_inner), individual) {
        (Some(run), None, Some(id)) => (
            weights::stored(run, Which::Individual(IndividualId(id)), location).await?,
            format!("{run}-individual-{id}"),
        ),
        (Some(run), Some((number, last)), None) if number == last => {
            (weights::stored(run, Which::Champion(number), location).await?, format!("{run}-{number}"))
        }
        (Some(run), None, None) => (weights::stored(run, Which::Latest, location).await?, run.replace('@', "-")),
        (Some(_), ..) => bail!(Usage("a network is that of one generation, or one individual".into())),
        (None, None, None) => (weights::network(&spec, board, location).await?, source.clone()),
        (None, ..) => bail!(Usage("--generation and --individual need a run".into())),
    };
    let own = file.genome.architecture().variant();
    ensure!(
        variant.is_none_or(|variant| own == variant),
        Usage(format!("{source} plays {} draughts", own.told_from(board)))
    );
    let inputs = output::inputs(location, weights::files(&spec));
    let output = Output::named_or(output.as_deref(), output::file_name(&stem, ".safetensors"), &inputs)?;
    let path = output.write(|out| file.write(out))?;
    output::line(path.display())
}

async fn games(arguments: Arguments, location: &Location) -> Result<()> {
    ensure!(arguments.variant.is_none(), Usage("--variant picks a built-in network, and no games".into()));
    let filter = GameFilter {
        generations: arguments.generation,
        game: arguments.game,
        player: arguments.player.map(|player| player.trim().into()).or(arguments.individual.map(|id| id.to_string())),
        outcome: arguments.outcome,
        purpose: arguments.purpose.as_deref().and_then(Purpose::named),
    };
    let mut database = Database::open(location).await?;
    let (stem, runs) = match &arguments.source {
        Some(source) => {
            let run = whole_run(&mut database, source).await?;
            (run.name().to_string(), vec![run])
        }
        None => ("games".into(), database.runs().await?),
    };
    let output =
        Output::named_or(arguments.output.as_deref(), output::file_name(&stem, ".pdn"), &output::inputs(location, []))?;
    let (count, path) = signals::interruptible(async {
        Ok(blondie_matches::write_stored(&output, &mut database, runs, &filter).await?)
    })
    .await?;
    output::note(format_args!("Wrote {count} games."));
    if output.is_standard_output() { Ok(()) } else { output::line(path.display()) }
}
