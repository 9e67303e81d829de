//! `blondie measure`.

use anyhow::{Result, bail};
use blondie_matches::champions::{MeasuredCurve, Point, Scores};
use blondie_methods::Subject;
use blondie_players::Lineup;
use blondie_ratings::Estimate;
use blondie_store::Location;

use super::SharedArguments;
use crate::error::Interrupted;
use crate::output::sketch::sketch;
use crate::output::status::Status;
use crate::output::{self, hint, line};
use crate::signals;

/// Add a curve against any player to a run, without changing its history
///
/// The run's champions, or all its parents, play that player from random openings, with both colours. The points go to the view `performance_curve`,
/// and `plot` and the pages draw them. The same command goes on where it stopped. Against an external engine, or with
/// other --games, it plays the whole curve again.
#[derive(clap::Args)]
#[group(id = "measure")]
#[command(after_help = format!("{}

Examples:
  blondie measure strong --against champion
  blondie measure blondie-1999 --against 'hub:python3 mine.py' --as mine --subject parents --follow", crate::help::PLAYERS))]
pub struct Arguments {
    /// Whom they play
    #[arg(long, value_name = "PLAYER")]
    against: String,

    /// Who plays for a generation: its champion, or all its parents, whose mean payoff is the curve of the papers
    #[arg(long, value_name = "champion|parents", default_value = "champion", value_parser = Subject::to_measure)]
    subject: Subject,

    /// What the curve is called [default: the player]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,

    /// Measure the first generation, each multiple of N, and the last
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,

    /// Games for each point, rounded up to an even number for each player
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    games: u32,

    /// Keep up with a run that is running, until it stops
    #[arg(long)]
    follow: bool,

    /// Begin the curve of that name again, even if it is against another player
    #[arg(long)]
    replace: bool,

    #[command(flatten)]
    shared: SharedArguments,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let Arguments { against, subject, name, every, games, follow, replace, shared } = arguments;
    let terms = shared.terms(games)?;
    let (database, run) = shared.named.open(&location).await?;
    let opponent = Lineup::named(&[&against], Some(run.config()?.variant()), &location).await?;
    let mut curve = MeasuredCurve::open(database, run, opponent, (name.as_deref(), subject), terms, replace).await?;
    let (measured, signal) = signals::stoppable_async(async move |stop| {
        let mut status = Status::new();
        curve.complete((every, follow), stop, &mut |done, line| status.show(done, line)).await?;
        status.clear();
        anyhow::Ok((curve.scores().await?, status))
    })
    .await?;
    let (scores, status) = measured?;
    if let Some(signal) = signal {
        status.say(&format!("Stopped with {} points stored.", scores.points.len()));
        bail!(Interrupted { signal });
    }
    if shared.json { output::json(&scores.to_json()) } else { print(&scores, &location) }
}

fn print(curve @ Scores { run, name, points, .. }: &Scores, location: &Location) -> Result<()> {
    let (Some(first), Some(last)) = (points.first(), points.last()) else {
        return line(format_args!("The run {:?} has no champion yet. --follow waits for them.", run));
    };
    let Point { generation, estimate: Estimate { score, low, high }, payoff } = last;
    let opponent = &name.opponent;
    let of_parents = name.subject == Subject::MeasuredParents;
    if of_parents {
        let first = first.payoff;
        line(format_args!(
            "The parents' mean payoff against {opponent}: {first:.3} at first, and {payoff:.3} in generation {generation}"
        ))?;
    }
    let whose = if of_parents { "Their score".into() } else { format!("The champion's score against {opponent}") };
    let first = first.estimate.score;
    line(format_args!(
        "{whose}: {first:.3} at first, and {score:.3} ({low:.3} to {high:.3}) in generation {generation}"
    ))?;
    let drawn = |point: &Point| (point.generation, if of_parents { point.payoff } else { point.estimate.score });
    sketch(&points.iter().map(drawn).collect::<Vec<_>>()).iter().try_for_each(line)?;
    match curve.passed_at() {
        Some(generation) if of_parents => {
            line(format_args!("\nThe first that are clearly stronger are generation {generation}'s."))?
        }
        Some(generation) => line(format_args!("\nThe first that is clearly stronger is generation {generation}'s."))?,
        None => line("\nNone is clearly stronger.")?,
    }
    line(format_args!("To draw it: {}", hint::command(location, &["plot"], Some(run.as_str()))))
}
