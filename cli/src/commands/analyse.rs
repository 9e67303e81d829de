//! `blondie analyse`.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use blondie_analysis::{Outlook, Reviewer, is_master, with_tables};
use blondie_draughts::{Move, Position, Variant, VariantName, with_variant};
use blondie_engine::{Choice, Contestant, Engine, Kernel, MoveValue, Player, Random, WeightFile};
use blondie_matches::players;
use blondie_runs::read_position;
use blondie_store::{Cell, Location};
use serde_json::{Value, json};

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
    /// Who analyses
    #[arg(default_value = "master")]
    player: String,

    /// The position [default: the start]
    #[arg(long)]
    fen: Option<String>,

    /// The board and its rules [default: the player's, or english]
    #[arg(long)]
    variant: Option<VariantName>,

    /// Seeds the move of `random` or `heuristic`
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let (variant, entrant) = players::own(&arguments.player, arguments.variant, &location).await?;
    let json = arguments.json;
    let latest = Arc::new(Mutex::new(None));
    let signal = signals::first()?;
    let kept = Arc::clone(&latest);
    let keep = move |facts| drop(kept.lock().map(|mut latest| latest.replace(facts)));
    let work = move || with_variant!(variant, V => analyse::<V>(&arguments, &entrant.contestant, keep));
    let facts = tokio::select! {
        facts = tokio::task::spawn_blocking(work) => facts??,
        signal = signal => latest.lock().ok().and_then(|mut latest| latest.take()).ok_or(Interrupted { signal })?,
    };
    // The search may still be running, and holding this keeps it from printing.
    let _latest = latest.lock();
    if json { Ok(output::json(&facts)?) } else { print(&facts) }
}

/// `keep` gets the facts so far, after each depth.
fn analyse<V: Variant>(arguments: &Arguments, contestant: &Contestant, keep: impl Fn(Value)) -> Result<Value> {
    let position = arguments.fen.as_deref().map_or(Ok(Position::<V>::start()), read_position).context("--fen")?;
    if !position.can_move() {
        bail!("the game is over: {} has no move, and has lost", position.turn());
    }
    let kernel = Kernel::from_env()?;
    let began = Instant::now();
    if *contestant == WeightFile::master_of(V::NAME).contestant() {
        let ranked =
            Reviewer::usual(V::NAME, kernel, &AtomicBool::new(false)).rank(&[position], &position.legal_moves());
        return Ok(with_effort(
            judged(&position, &ranked),
            ranked[0].depth,
            ranked.iter().map(|own| own.nodes).sum(),
            began,
        ));
    }
    let contestant = &with_tables(contestant, &position);
    let mut engine = Engine::new(kernel);
    let mut ties = Random::new(arguments.seed, 0, "ties", 0);
    let player = contestant.player();
    let is_tournament = player.search().is_some_and(|search| search.is_tournament());
    let describe = |choice: Choice, expected: &[Move]| {
        let facts = match is_tournament && is_master(contestant) {
            true => judged(&position, &[Outlook::of(contestant, &position, choice, expected)]),
            false => facts(
                player,
                &position,
                &Vec::from_iter(choice.search.map(|(_, value)| (choice.played, value))),
                expected,
            ),
        };
        with_effort(facts, choice.search.map_or(0, |(depth, _)| depth), choice.nodes, began)
    };
    let mut expected = Vec::new();
    let mut report = |choice, line: &[Move]| {
        let facts = describe(choice, line);
        let step = step_in_words(&facts);
        keep(facts);
        expected = line.into();
        match (is_tournament && !arguments.json, is_tournament || began.elapsed() > QUIET) {
            (true, _) => drop(output::line(step)),
            (false, true) => output::note(step),
            (false, false) => {}
        }
    };
    let choice = player
        .search()
        .and_then(|_| engine.think_aloud(contestant, &[position], &mut ties, &AtomicBool::new(false), &mut report));
    if let Some(choice) = choice.filter(|_| is_tournament) {
        // The last depth may have found another move without finishing.
        return Ok(describe(
            choice,
            if expected.first() == Some(&choice.played) { &expected } else { std::slice::from_ref(&choice.played) },
        ));
    }
    Ok(match engine.analyse(contestant, &position) {
        Some(analysis) => facts(player, &position, &analysis.moves, &analysis.line),
        None => facts(player, &position, &[], engine.choose(contestant, &position, &mut ties).as_slice()),
    })
}

fn with_effort(mut facts: Value, depth: u32, nodes: u64, began: Instant) -> Value {
    facts["depth"] = depth.into();
    facts["nodes"] = nodes.into();
    facts["nodes_per_second"] = ((nodes as f64 / began.elapsed().as_secs_f64()) as u64).into();
    facts
}

/// The facts of the judge's outlooks, best first. They have the keys of any other network's, and the judge's own scale.
fn judged<V: Variant>(position: &Position<V>, ranked: &[Outlook]) -> Value {
    let scored = |outlook: &Outlook| {
        let score = 2.0 * outlook.score - 1.0;
        json!({
            "move": position.written(outlook.line[0]),
            "score": score,
            "value": outlook.win_in.is_none().then(|| score.atanh()),
            "win_in": outlook.win_in,
            "expected_score": outlook.score,
            "is_draw": outlook.is_draw,
            "verdict": outlook.in_words(),
        })
    };
    summed_up(position, ranked.iter().map(scored).collect(), &ranked[0].line)
}

fn facts<V: Variant>(player: Player, position: &Position<V>, moves: &[(Move, MoveValue)], line: &[Move]) -> Value {
    let scored = |&(played, value): &(Move, MoveValue)| {
        // `material` has no score that stands for a win, so it gets one beyond any lead.
        let is_network = matches!(player, Player::Network(_));
        let win = if is_network { 1.0 } else { 100.0 };
        let (score, value, plies) = match value {
            MoveValue::Win(plies) => (win, None, Some(i64::from(plies))),
            MoveValue::Loss(plies) => (-win, None, Some(-i64::from(plies))),
            MoveValue::Value(value) => (if is_network { value.tanh() } else { value }, Some(value), None),
        };
        json!({ "move": position.written(played), "score": score, "value": value, "win_in": plies })
    };
    summed_up(position, moves.iter().map(scored).collect(), line)
}

fn summed_up<V: Variant>(position: &Position<V>, moves: Vec<Value>, line: &[Move]) -> Value {
    let line = position.written_line(line);
    let score = moves.first().map(|best| best["score"].clone());
    json!({ "fen": position.to_string(), "move": line[0], "score": score, "line": line, "moves": moves })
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
        Some(plies) => format!("{} in {}", if plies > 0 { "wins" } else { "loses" }, plies.abs()),
        None => format!("{:+.4}", scored["score"].as_f64().unwrap_or_default()),
    }
}

fn step_in_words(facts: &Value) -> String {
    let [depth, nodes, pace] =
        ["depth", "nodes", "nodes_per_second"].map(|key| facts[key].as_u64().unwrap_or_default());
    let score = score_in_words(&facts["moves"][0]);
    format!("depth {depth:>2}  score {score}  {nodes:>10} nodes  {pace:>8} nodes/s  {}", line_in_words(facts))
}

fn print(facts: &Value) -> Result<()> {
    line(format_args!("position   {}", text(&facts["fen"])))?;
    line(format_args!("best move  {}", text(&facts["move"])))?;
    if facts["score"].is_null() {
        return Ok(line("This player does not search, so it has no scores.")?);
    }
    line(format_args!("line       {}\n", line_in_words(facts)))?;
    let mut rows = Rows::new(Format::Table);
    rows.push(["move", "score"].map(|name| Cell::Text(name.into())).into())?;
    for scored in facts["moves"].as_array().into_iter().flatten() {
        rows.push([text(&scored["move"]), score_in_words(scored)].map(Cell::Text).into())?;
    }
    Ok(rows.finish()?)
}
