//! `blondie match` and `blondie tournament`.

mod playing;
mod results;

use anyhow::{Result, bail};
use blondie_draughts::Variant;
use blondie_matches::{MatchRequest, Sheet};
use blondie_methods::Setting;
use blondie_players::{Lineup, Participant};
use blondie_store::Location;

use crate::error::{Interrupted, Usage};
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
  blondie match champion,clock=10+0.1 'hub:./scan hub,clock=10+0.1' --games 20 --pdn games.pdn
  blondie match master,move-time=0.01 cb:./cake.so,move-time=0.01 --openings book.pdn", crate::help::PLAYERS))]
pub struct Match {
    /// The player whom the results are for
    a: String,

    /// The opponent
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
/// The piece counter joins in, and everyone plays a match against everyone else.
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
    /// Games for every two players, rounded up to an even number [default: two for each ballot or given opening, or else
    /// 300; with --sprt, at most 20000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: Option<u32>,

    /// Where the games start: start, two-move, three-move, random, or a file of PDN games or of one opening a line
    /// [default: three-move in English checkers, and else random]
    #[arg(long, value_name = "KIND|FILE")]
    openings: Option<String>,

    /// Start every game from this position
    #[arg(long, conflicts_with = "openings")]
    fen: Option<String>,

    /// When a game is drawn: classic, only by --move-limit; or tournament, also by a third repetition and after 40 moves of
    /// kings [default: tournament with the tournament search, an external 8x8 engine or given openings, and else classic]
    #[arg(long, ignore_case = true, value_parser = ["classic", "tournament"])]
    rules: Option<String>,

    /// Seeds the openings, and the players that break ties at random [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    seed: Option<String>,

    /// A game is drawn after this many moves by each player [default: 100 in English checkers with classic rules, and else 1000]
    #[arg(long, value_name = "N")]
    move_limit: Option<String>,

    /// The board and its rules [default: the players', or english]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,

    #[command(flatten)]
    playing: playing::Arguments,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl SharedArguments {
    /// Has the games played, and their results printed by `print`.
    async fn hold(
        &self,
        mut settings: Vec<Setting>,
        lineup: Lineup,
        location: &Location,
        print: fn(&Sheet<'_>, bool) -> Result<()>,
    ) -> Result<()> {
        settings.extend(given([
            ("seed", self.seed.as_deref()),
            ("game.rules", self.rules.as_deref()),
            ("game.move_limit", self.move_limit.as_deref()),
        ]));
        let request =
            MatchRequest { games: self.games, openings: self.openings.clone(), fen: self.fen.clone(), settings };
        let prepared = request.prepare(&lineup)?;
        let config = prepared.config.clone();
        prepared.notes.iter().for_each(output::note);
        let inputs = output::inputs(location, lineup.files().into_iter().chain(request.file()));
        let ending = self.playing.play(prepared, lineup, location, &inputs).await?;
        let Some(report) = &ending.results.report else {
            output::note(
                "Stopped before every two players had finished both games of an opening, so there is no score.",
            );
            bail!(Interrupted { signal: ending.signal.unwrap_or_default() });
        };
        let sheet = Sheet { report, results: &ending.results, config: &config, run: ending.run.as_deref() };
        if let Some(shortfall) = sheet.shortfall() {
            output::note(shortfall + " For more, use --openings random.");
        }
        if ending.signal.is_some() {
            output::note("Stopped early. The score is that of the openings that have had both their games.");
        }
        print(&sheet, self.json)?;
        ending.signal.map_or(Ok(()), |signal| Err(Interrupted { signal }.into()))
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
    let entrants = Lineup::named(&[&arguments.a, &arguments.b], arguments.shared.variant, &location).await?;
    arguments.shared.hold(settings, entrants, &location, results::of_match).await
}

pub async fn play_tournament(arguments: Tournament, location: Location) -> Result<()> {
    let players = arguments.players.iter().map(|name| Participant::named(name)).collect::<Result<_, _>>()?;
    let entrants = Lineup::for_tournament(players, arguments.shared.variant, &location).await?;
    arguments.shared.hold(vec![Setting::new("match.rate", true)], entrants, &location, results::of_tournament).await
}
