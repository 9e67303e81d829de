//! From the checked values of the keys to the rules that the code reads.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::keys::Values;
use crate::family::FamilyName;
use crate::rules::{Captures, Crowning, Draws, Goal, Hunt, Kings, Landing, Men, Movement, Priority, Rules};
use crate::{Board, Color, Position};

fn number(value: &Value) -> Option<u32> {
    value.as_u64().map(|number| number as u32)
}

fn pieces(entry: &Value) -> RangeInclusive<u32> {
    let [least, most] = [0, 1].map(|end| number(&entry["pieces"][end]).unwrap_or_default());
    least..=most
}

fn moves(entry: &Value) -> u16 {
    number(&entry["moves"]).unwrap_or_default() as u16
}

fn hunt(entry: &Value) -> Hunt {
    Hunt { pieces: pieces(entry), kings: number(&entry["kings"]).unwrap_or_default(), moves: moves(entry) }
}

fn priority(word: &Value) -> Priority {
    match word.as_str() {
        Some("most") => Priority::Most,
        Some("by-king") => Priority::ByKing,
        Some("most-kings") => Priority::MostKings,
        Some("kings-first") => Priority::KingsFirst,
        _ => Priority::Value,
    }
}

/// A list that lasts as long as the process, as its variant does.
fn list<T>(value: &Value, read: fn(&Value) -> T) -> &'static [T] {
    Vec::from_iter(value.as_array().into_iter().flatten().map(read)).leak()
}

fn movement(values: &Values) -> Movement {
    let flag = |key: &str| values[key] == true;
    let word = |key: &str| values[key].as_str().unwrap_or_default();
    let crowning = match word("men.crowning") {
        "ends-move" => Crowning::EndsMove,
        "at-end" => Crowning::AtEnd,
        _ => Crowning::InPassing,
    };
    let landing = match word("kings.landing") {
        "anywhere" => Landing::Anywhere,
        "behind" => Landing::Behind,
        _ => Landing::BehindLastKing,
    };
    let most_steps = number(&values["draws.one_king_moves"]).unwrap_or_default() as u8;
    Movement {
        board: Board::wide(number(&values["board.size"]).unwrap_or_default(), flag("board.mirrored")),
        men: Men { capture_backwards: flag("men.capture_backwards"), take_kings: flag("men.take_kings"), crowning },
        kings: Kings { fly: flag("kings.fly"), landing, most_steps },
        captures: Captures {
            compulsory: flag("captures.compulsory"),
            straight: flag("captures.straight"),
            remove_at_once: word("captures.remove") == "at-once",
            priority: list(&values["captures.priority"], priority),
        },
        goal: match word("game.goal") {
            "last-move" => Goal::LastMove,
            "give-away" => Goal::GiveAway,
            _ => Goal::FirstKing,
        },
    }
}

/// The rules, and the family that plays them.
pub(super) fn rules(values: &Values) -> (Rules, FamilyName) {
    let (movement, family) = FamilyName::for_movement(movement(values));
    let start = match values["board.start"].as_str() {
        Some(fen) => Position::from_numeric_fen(movement.board, fen),
        None => {
            let first = if values["board.first"] == "black" { Color::Black } else { Color::White };
            movement.board.with_rows(number(&values["board.rows"]).unwrap_or_default(), first)
        }
    };
    let draws = Draws {
        repetitions: number(&values["draws.repetitions"]).map(|times| times.saturating_sub(1)),
        king_moves: number(&values["draws.king_moves"]),
        lone_king: list(&values["draws.lone_king"], hunt),
        long_diagonal: list(&values["draws.long_diagonal"], hunt),
        no_progress: list(&values["draws.no_progress"], |entry| (pieces(entry), moves(entry))),
    };
    let is_algebraic = values["board.notation"] == "algebraic";
    (Rules { movement, start, first: start.turn, draws, is_algebraic }, family)
}
