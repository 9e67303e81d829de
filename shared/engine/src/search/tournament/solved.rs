//! A search whose root is in its endgame tables.

use blondie_draughts::{Countdown, Move, Position};
use blondie_endgame::{Tables, Value};

use crate::search::{Choice, MoveValue};

/// For each move, how many positions may go into the question whether the draw rules leave time for a win.
const SPARE: u32 = 500;

/// What the tables say of the root.
pub(super) enum RootValue {
    /// The move to play, and the line that it begins.
    Play(Choice, Vec<Move>),
    /// The moves that keep a draw. The judge picks among them, so that the opponent has the most chance to go wrong.
    Draw(Vec<Move>),
}

/// Nothing, unless the position is in the tables. `moves` are its legal ones, and the first of equal ones is played.
pub(super) fn verdict(tables: &Tables, position: &Position, counts: Countdown, moves: &[Move]) -> Option<RootValue> {
    tables.probe(position)?;
    let mut valued = tables.ranked(position, moves)?;
    let best = valued[0];
    let sign = valued[0].1.sign();
    valued.retain(|(_, value)| value.sign() == sign);
    if sign == 0 {
        return Some(RootValue::Draw(valued.into_iter().map(|(played, _)| played).collect()));
    }
    let mut nodes = moves.len() as u64;
    let mut holds = |played: Move| {
        let next = position.after(played);
        tables.value_in_game(&next, counts.after(position.variant(), position, &next), SPARE, &mut || nodes += 1)
            != Some(Value::Draw)
    };
    // The winner takes the quickest win that the draw rules allow, and the loser any way to outlast them. Without one, both
    // still play as if there were no draw rules, since the opponent may go wrong.
    let found = valued.into_iter().find(|&(played, _)| holds(played) == (sign > 0));
    let (played, value) = found.unwrap_or(best);
    let value = match value {
        Value::Win(plies) if found.is_some() => MoveValue::Win(plies),
        Value::Loss(plies) if found.is_none() => MoveValue::Loss(plies),
        _ => MoveValue::Value(0.0),
    };
    Some(RootValue::Play(
        Choice { played, search: Some((1, value)), nodes, without_bonus: None },
        tables.line(position.after(played)),
    ))
}
