//! `blondie analyse`.

use anyhow::{Context, Result, bail};
use blondie_draughts::{Move, Position, Variant, VariantName, with_variant};
use blondie_engine::{Contestant, Engine, Kernel, MoveValue, Player, Random};
use blondie_runs::players;
use blondie_store::{Cell, Location};
use serde_json::{Value, json};

use crate::output::rows::{Format, Rows};
use crate::output::{self, line};

/// Show a player's best move in a position, each move's score, and the line that it expects
///
/// Scores are for the side to move. A network's go from -1 to 1, and those of `material` are a lead in men. Those of
/// `policy` are chances, and those of `mcts` shares of its visits.
#[derive(clap::Args)]
#[command(alias = "analyze", after_help = format!("{}

Examples:
  blondie analyse champion,depth=10
  blondie analyse run:strong --fen 'W:W18,27,32:B9,10,12' --json", crate::help::PLAYERS))]
pub struct Arguments {
    /// Who analyses
    #[arg(default_value = "champion")]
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
    let facts = with_variant!(variant, V => analyse::<V>(&arguments, &entrant.contestant))?;
    if arguments.json { Ok(output::json(&facts)?) } else { print(&facts) }
}

fn analyse<V: Variant>(arguments: &Arguments, contestant: &Contestant) -> Result<Value> {
    let position = arguments.fen.as_deref().map_or(Ok(Position::<V>::start()), str::parse).context("--fen")?;
    let (mut engine, mut ties) = (Engine::new(Kernel::from_env()?), Random::new(arguments.seed, 0, "ties", 0));
    let (moves, line) = match engine.analyse(contestant, &position) {
        Some(analysis) => (analysis.moves, analysis.line),
        None => (Vec::new(), engine.choose(contestant, &position, &mut ties).into_iter().collect()),
    };
    if line.is_empty() {
        bail!("the game is over: {} has no move, and has lost", position.turn());
    }
    let scored = |(played, worth): (Move, MoveValue)| {
        // `material` has no score that stands for a win, so it gets one beyond any lead.
        let is_network = matches!(contestant.player(), Player::Network(_));
        let win = if is_network { 1.0 } else { 100.0 };
        let (score, value, plies) = match worth {
            MoveValue::Win(plies) => (win, None, Some(i64::from(plies))),
            MoveValue::Loss(plies) => (-win, None, Some(-i64::from(plies))),
            MoveValue::Value(value) => (if is_network { value.tanh() } else { value }, Some(value), None),
        };
        json!({ "move": position.written(played), "score": score, "value": value, "win_in": plies })
    };
    let moves: Vec<Value> = moves.into_iter().map(scored).collect();
    let play = |at: &mut Position<V>, played: Move| Some(std::mem::replace(at, at.after(played)).written(played));
    let line: Vec<String> = line.into_iter().scan(position, play).collect();
    let score = moves.first().map(|best| best["score"].clone());
    Ok(json!({ "fen": position.to_string(), "move": line[0], "score": score, "line": line, "moves": moves }))
}

fn print(facts: &Value) -> Result<()> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let list = |key: &str| facts[key].as_array().into_iter().flatten();
    line(format_args!("position   {}", text(&facts["fen"])))?;
    line(format_args!("best move  {}", text(&facts["move"])))?;
    if facts["score"].is_null() {
        return Ok(line("This player does not search, so it has no scores.")?);
    }
    line(format_args!("line       {}\n", list("line").map(text).collect::<Vec<_>>().join(" ")))?;
    let mut rows = Rows::new(Format::Table);
    rows.push(["move", "score"].map(|name| Cell::Text(name.into())).into())?;
    for scored in list("moves") {
        let score = match scored["win_in"].as_i64() {
            Some(plies) => format!("{} at ply {}", if plies > 0 { "wins" } else { "loses" }, plies.abs()),
            None => format!("{:+.4}", scored["score"].as_f64().unwrap_or_default()),
        };
        rows.push([text(&scored["move"]), score].map(Cell::Text).into())?;
    }
    Ok(rows.finish()?)
}
