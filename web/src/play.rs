//! A game against the engine. The browser keeps the game, and sends all of it with each request.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use blondie_analysis::{Reviewer, WantedTables};
use blondie_draughts::{Color, Move, Variant};
use blondie_engine::{Contestant, FriendlyGame, InteractiveEngine};
use blondie_runs::{Judge, Which, stored_network};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::lanes::wait_for_tables;
use crate::refusal::{Answer, Refusal};
use crate::replay::{board, colour, legal, ply, start};
use crate::resources::{Resources, Shared};

/// No search for a browser takes longer, whatever depth it asks for.
const PATIENCE: Duration = Duration::from_secs(2);

/// A search that needs more than this starts again among the long ones.
const QUICK: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    /// Only the state of the game.
    Look,
    Reply,
    Hint,
    /// Whether the engine takes a draw.
    Draw,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Agreement {
    Resigned,
    Drawn,
}

#[derive(Deserialize)]
pub(crate) struct Request {
    wish: Action,
    variant: String,
    /// Empty for the start position.
    fen: String,
    moves: Vec<String>,
    /// Whether the person plays White.
    white: bool,
    /// A built-in player's kind. It counts only without a `run`, so no text ever names a file or a command.
    player: String,
    run: Option<String>,
    generation: Option<u32>,
    options: String,
    seed: u64,
    agreed: Option<Agreement>,
}

impl Request {
    fn label(&self) -> String {
        let generation = self.generation.map_or(String::new(), |generation| format!("@{generation}"));
        let name = self.run.as_ref().map_or(self.player.clone(), |run| format!("run:{run}{generation}"));
        format!("{name},{}", self.options).trim_end_matches(',').into()
    }

    async fn opponent(&self, resources: &Resources, variant: Variant) -> Result<Contestant, Refusal> {
        let contestant = match &self.run {
            None => Contestant::built_in(&self.player, variant),
            Some(run) => {
                let (mut reader, run) = resources.open(run).await?;
                let file =
                    stored_network(&mut reader, &run, self.generation.map_or(Which::Latest, Which::Champion)).await?;
                reader.release();
                let judge = Judge::of_opponent("", &file.contestant()).filter(|_| self.options.is_empty());
                judge.map_or_else(|| file.contestant(), |judge| judge.contestant).without_model()
            }
        };
        let contestant =
            contestant.and_then(|contestant| contestant.with_options(&self.options)).map_err(Refusal::wrong)?;
        contestant.player().check_resources().map_err(Refusal::wrong)?;
        match contestant.variant() {
            Some(own) if own != variant => {
                Err(Refusal::wrong(format!("{} plays {} draughts", self.label(), own.told_from(variant))))
            }
            _ if contestant.player().search().and_then(|search| search.tables()).is_none() => Ok(contestant),
            _ => {
                wait_for_tables(WantedTables::for_player(&contestant, variant), Duration::MAX).await;
                let load = move |_| contestant.tables(variant).map(|_| contestant).map_err(Refusal::wrong);
                resources.lanes.long.compute(load).await?
            }
        }
    }
}

pub(crate) async fn play(State(resources): Shared, Json(request): Json<Request>) -> Answer {
    let start = start(&request.variant, &request.fen)?;
    let variant = start.variant();
    let mut game = FriendlyGame::new(start, if request.white { Color::White } else { Color::Black });
    for written in &request.moves {
        let played = game.game().position().read_move(written).map_err(Refusal::wrong)?;
        game.result().map_or(Ok(()), |_| Err(Refusal::wrong("the moves go on after the game has ended")))?;
        game.play(played);
    }
    match request.agreed {
        Some(Agreement::Resigned) => game.resign(),
        Some(Agreement::Drawn) => game.agree_draw(),
        None => {}
    }
    let opponent = request.opponent(&resources, variant).await?;
    if request.wish == Action::Look || game.result().is_some() {
        return Ok(Json(state(&game, &request.label(), request.seed)));
    }
    let seed = request.seed;
    let wish = request.wish;
    let label = request.label();
    let judge = match Judge::of_opponent(&label, &opponent) {
        Some(judge) => judge,
        None if wish == Action::Reply => Judge::built_in(variant),
        None => resources.judge(variant).await?,
    };
    if wish != Action::Reply {
        wait_for_tables(WantedTables::for_position(game.game().position()), PATIENCE).await;
    }
    let act = move |kernel, stop: Arc<AtomicBool>| {
        let engine = &mut InteractiveEngine::new(kernel, seed, PATIENCE).unless(Arc::clone(&stop));
        let reviewer = Reviewer::new(judge.contestant.clone(), kernel, &stop).expect("a judge searches");
        let mut extra = act(wish, &mut game, &opponent, engine, &reviewer.without_waiting());
        extra["judge"] = judge.in_words().into();
        let mut state = state(&game, &label, seed);
        state["extra"] = extra;
        state
    };
    if wish != Action::Reply {
        return Ok(Json(resources.lanes.long.within(PATIENCE, act).await?.0));
    }
    Ok(Json(match resources.lanes.quick.within(QUICK, act.clone()).await? {
        (state, true) => state,
        (_, false) => resources.lanes.long.within(PATIENCE, act).await?.0,
    }))
}

/// Does what was asked for, and gives what the page gets beside the state of the game.
fn act(
    action: Action,
    game: &mut FriendlyGame,
    opponent: &Contestant,
    engine: &mut InteractiveEngine,
    judge: &Reviewer<'_>,
) -> Value {
    let position = *game.game().position();
    let mut extra = json!({});
    match action {
        Action::Reply => {
            let guess =
                |(played, chance): (Move, f64)| json!({ "written": position.written(played), "chance": chance });
            extra["guesses"] = engine.guesses(opponent, &position).into_iter().map(guess).collect();
            engine.reply(opponent, game.game().line()).into_iter().for_each(|played| game.play(played));
        }
        Action::Hint => {
            let outlook = judge.best(game.game().line());
            extra["hint"] = outlook.line.first().map(|&hint| ply(&position, hint)).into();
            extra["outlook"] = outlook.in_words().into();
        }
        Action::Draw if judge.advises_draw(game.game(), !game.person()) => game.agree_draw(),
        Action::Draw | Action::Look => {}
    }
    extra
}

fn state(game: &FriendlyGame, opponent: &str, seed: u64) -> Value {
    let position = game.game().position();
    let line = game.game().line();
    json!({
        "board": board(position),
        "fen": format!("{position:#}"),
        "turn": colour(position.turn()),
        "second_starts": line[0].turn() != position.variant().first,
        "legal": if game.result().is_none() { legal(position) } else { Vec::new() },
        "moves": line.iter().zip(game.moves()).map(|(position, &played)| ply(position, played)).collect::<Vec<_>>(),
        "result": game.result().map(|(winner, reason)| json!({ "winner": winner.map(colour), "reason": reason })),
        "pdn": game.pdn(opponent, seed).to_string(),
    })
}
