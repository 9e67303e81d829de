//! `blondie analyse`.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use blondie_analysis::{Inquiry, win_in_words};
use blondie_draughts::Variant;
use blondie_engine::{Contestant, Kernel, Player};
use blondie_players::Lineup;
use blondie_runs::read_position;
use blondie_store::{Cell, Location};
use serde_json::Value;

use crate::error::Interrupted;
use crate::output::rows::{Format, Rows};
use crate::output::{self, line};
use crate::signals;

/// The exact search shows how far it is only once it has taken this long.
const QUIET: Duration = Duration::from_millis(500);

/// Show the best move in a position, each move's score, and the line that follows
///
/// Scores are for the side to move. The built-in `master` judges with the endgame tables, as in hints and reviews. It gives
/// an expected score from 0 to 1, or the result where it knows that. Any other network's scores go from -1 to 1, and those
/// of `material` are a lead in men. Those of `policy` are chances, and those of `mcts` shares of its visits. With a limit of
/// your own, the tournament search scores only its best move, and shows each depth as it comes. Ctrl-C gives the best so far.
#[derive(clap::Args)]
#[command(alias = "analyze", after_help = format!("{}

Examples:
  blondie analyse --fen 'W:WK14,K15:B12,K20,23'
  blondie analyse champion,depth=10
  blondie analyse master,move-time=60
  blondie analyse run:strong --fen 'W:W18,27,32:B9,10,12' --json", crate::help::PLAYERS))]
pub struct Arguments {
    /// Who analyses [default: master]
    player: Option<String>,

    /// The position [default: the start]
    #[arg(long)]
    fen: Option<String>,

    /// The board and its rules [default: the player's, or english]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,

    /// Seeds the move of `random` or `heuristic`
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let lineup = Lineup::for_person(arguments.player.as_deref(), arguments.variant, &location).await?;
    let contestant = lineup.own_player()?.contestant.clone();
    output::name_trained_judge(arguments.player.as_deref(), &lineup);
    let json = arguments.json;
    let player = contestant.player();
    let latest = Arc::new(Mutex::new(None));
    let signal = signals::first()?;
    let kept = Arc::clone(&latest);
    let keep = move |facts| drop(kept.lock().map(|mut latest| latest.replace(facts)));
    let work = move || analyse(&arguments, lineup.variant, &contestant, keep);
    let facts = tokio::select! {
        facts = tokio::task::spawn_blocking(work) => facts??,
        signal = signal => latest.lock().ok().and_then(|mut latest| latest.take()).ok_or(Interrupted { signal })?,
    };
    // The search may still be running, and holding this keeps it from printing.
    let _latest = latest.lock();
    if json { output::json(&facts) } else { print(&facts, player) }
}

/// `keep` gets the facts so far, after each depth.
fn analyse(arguments: &Arguments, variant: Variant, contestant: &Contestant, keep: impl Fn(Value)) -> Result<Value> {
    let began = Instant::now();
    let is_tournament = contestant.player().search().is_some_and(|search| search.is_tournament());
    let mut report = |facts: Value| {
        let step = step_in_words(&facts);
        keep(facts);
        match (is_tournament && !arguments.json, is_tournament || began.elapsed() > QUIET) {
            (true, _) => drop(output::line(step)),
            (false, true) => output::note(step),
            (false, false) => {}
        }
    };
    let stop = &AtomicBool::new(false);
    let inquiry = Inquiry { contestant, model: None, kernel: Kernel::from_env()?, seed: arguments.seed, stop };
    let position = read_position(variant, arguments.fen.as_deref()).context("--fen")?;
    let facts = inquiry.about(&position, &mut report);
    let result = if position.winner() == position.turn() { "won" } else { "lost" };
    facts.with_context(|| format!("the game is over: the side to move has no move, and has {result}"))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn line_in_words(facts: &Value) -> String {
    facts["line"].as_array().into_iter().flatten().map(text).collect::<Vec<_>>().join(" ")
}

fn score_in_words(scored: &Value) -> String {
    match scored["win_in"].as_i64() {
        _ if scored["verdict"].is_string() => text(&scored["verdict"]),
        Some(plies) => win_in_words(plies as i32),
        None => format!("{:+.4}", scored["score"].as_f64().unwrap_or_default()),
    }
}

fn step_in_words(facts: &Value) -> String {
    let [depth, nodes, pace] =
        ["depth", "nodes", "nodes_per_second"].map(|key| facts[key].as_u64().unwrap_or_default());
    let score = score_in_words(&facts["moves"][0]);
    format!("depth {depth:>2}  score {score}  {nodes:>10} nodes  {pace:>8} nodes/s  {}", line_in_words(facts))
}

/// What a player's scores are, and for which side.
fn heading(facts: &Value, player: Player) -> String {
    let scale = match player {
        _ if facts["moves"][0]["verdict"].is_string() => "expected score (0 to 1)",
        Player::Material(_) => "lead in men",
        Player::Network(_) => "network's value (-1 to 1)",
        Player::Policy(_) => "chance of the move",
        Player::Mcts(_) => "share of the visits",
        Player::Scorer | Player::Random | Player::Heuristic | Player::External(_) => "score",
    };
    format!("{scale} for {}", if text(&facts["fen"]).starts_with('B') { "Black" } else { "White" })
}

fn print(facts: &Value, player: Player) -> Result<()> {
    line(format_args!("position   {}", text(&facts["fen"])))?;
    line(format_args!("best move  {}", text(&facts["move"])))?;
    if facts["score"].is_null() {
        return line("This player does not search, so it has no scores.");
    }
    line(format_args!("line       {}\n", line_in_words(facts)))?;
    let mut rows = Rows::new(Format::Table);
    rows.push(["move".into(), heading(facts, player)].map(Cell::Text).into())?;
    for scored in facts["moves"].as_array().into_iter().flatten() {
        rows.push([text(&scored["move"]), score_in_words(scored)].map(Cell::Text).into())?;
    }
    Ok(rows.finish()?)
}
