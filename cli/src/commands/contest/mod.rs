//! `blondie match` and `blondie tournament`.

mod playing;
mod results;

use anyhow::{Result, bail};
use blondie_draughts::VariantName;
use blondie_evolution::{Config, Entrant, Report, Setting};
use blondie_runs::matches::tournament_entrants;
use blondie_runs::players;
use blondie_store::Location;

use crate::error::Usage;
use crate::output;
use crate::run_arguments::given;

/// Play two players against each other, and say how much stronger the first is
///
/// Each opening is played with both colours. The score counts a draw as a half, and the intervals are 95% ones.
#[derive(clap::Args)]
#[command(after_help = format!("{}

Examples:
  blondie match champion material,depth=8
  blondie match run:strong run:strong@400 --openings random --sprt 0,20
  blondie match file:mine.safetensors material --cluster --name trial
  blondie match champion 'hub:./scan hub,move-time=0.1' --games 20 --pdn games.pdn", crate::help::PLAYERS))]
pub struct Match {
    /// The player whom the results are for
    a: String,

    /// Its opponent
    b: String,

    /// Stop as soon as a sequential test can tell whether A is stronger by ELO1, or only by ELO0, as in 0,20
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<String>,

    /// The test's chance of accepting ELO1 when ELO0 is true [default: 0.05]
    #[arg(long, requires = "sprt")]
    alpha: Option<String>,

    /// The test's chance of accepting ELO0 when ELO1 is true [default: 0.05]
    #[arg(long, requires = "sprt")]
    beta: Option<String>,

    #[command(flatten)]
    shared: SharedArguments,
}

/// Rate players on one scale, on which material,depth=4 is zero
///
/// That player joins in, and everyone plays a match against everyone else.
#[derive(clap::Args)]
#[command(after_help = format!("{}

Example:
  blondie tournament champion run:strong run:blondie-2001 material,depth=6 heuristic", crate::help::PLAYERS))]
pub struct Tournament {
    /// Who is rated
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,

    #[command(flatten)]
    shared: SharedArguments,
}

#[derive(clap::Args)]
struct SharedArguments {
    /// Games for every two players, rounded up to an even number [default: two for each ballot, or else 300; with
    /// --sprt, at most 20000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: Option<u32>,

    /// Where the games start [default: three-move, or random on 10x10]
    #[arg(long, ignore_case = true, value_parser = ["start", "two-move", "three-move", "random"])]
    openings: Option<String>,

    /// Seeds the openings, and the players that break ties at random [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    seed: Option<String>,

    /// A game is drawn after this many moves by each player [default: 100, or 1000 on 10x10]
    #[arg(long, value_name = "N")]
    move_limit: Option<String>,

    /// The board and its rules [default: the players', or english]
    #[arg(long)]
    variant: Option<VariantName>,

    #[command(flatten)]
    playing: playing::Arguments,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl SharedArguments {
    async fn hold(
        &self,
        mut settings: Vec<Setting>,
        (variant, entrants): (VariantName, Vec<Entrant>),
        location: &Location,
    ) -> Result<(Report, Option<String>)> {
        settings.extend(given([
            ("match.openings", self.openings.as_deref()),
            ("seed", self.seed.as_deref()),
            ("game.move_limit", self.move_limit.as_deref()),
        ]));
        settings.extend([Setting::new("match.games", self.games.unwrap_or(0)), Setting::new("variant", variant)]);
        let (report, run) = self.playing.play(&Config::for_match(&settings)?, entrants, location).await?;
        if let Some(short) = report.matchups.iter().find(|matchup| matchup.exhausted) {
            let [a, b] = short.players.map(|place| &report.labels[place]);
            output::note(format_args!(
                "{a} and {b} are deterministic, so these openings give only {} different games. For more, use --openings random.",
                short.pairs.games()
            ));
        }
        Ok((report, run))
    }
}

pub async fn play_match(arguments: Match, location: Location) -> Result<()> {
    let mut settings = given([("match.alpha", arguments.alpha.as_deref()), ("match.beta", arguments.beta.as_deref())]);
    if let Some(bounds) = &arguments.sprt {
        let Some((elo0, elo1)) = bounds.trim().trim_matches(['[', ']']).split_once(',') else {
            bail!(Usage(format!("--sprt takes two differences in Elo, such as 0,20, not {bounds:?}")));
        };
        settings.extend(given([("match.sprt", Some("true")), ("match.elo0", Some(elo0)), ("match.elo1", Some(elo1))]));
    }
    let entrants = players::entrants(&[&arguments.a, &arguments.b], arguments.shared.variant, &location).await?;
    let (report, run) = arguments.shared.hold(settings, entrants, &location).await?;
    results::of_match(&report, run, arguments.shared.json)
}

pub async fn play_tournament(arguments: Tournament, location: Location) -> Result<()> {
    let names: Vec<&str> = arguments.players.iter().map(String::as_str).collect();
    let entrants = tournament_entrants(&names, arguments.shared.variant, &location).await?;
    let (report, run) = arguments.shared.hold(vec![Setting::new("match.rate", true)], entrants, &location).await?;
    results::of_tournament(&report, run, arguments.shared.json)
}
