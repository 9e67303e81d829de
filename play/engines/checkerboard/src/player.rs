//! What the library does when CheckerBoard asks for a move.

use std::ffi::c_int;
use std::sync::atomic::Ordering;

use blondie_draughts::{DrawRules, Move, Position};
use blondie_engine::{Choice, Engine, Kernel, MoveValue, Random, ScoreScale};
use blondie_engines::checkerboard::{Board, MoveDescription, ResultCode, read_board, read_history, write_board};
use blondie_engines::until_hurried;

use crate::settings::Terms;

pub struct LibraryPlayer {
    engine: Engine,
    ties: Random,
    /// The game so far, as far as it is known.
    line: Vec<Position>,
}

impl LibraryPlayer {
    pub fn new() -> Self {
        let mut engine = Engine::new(Kernel::best());
        engine.new_game(DrawRules::tournament(u32::MAX));
        Self { engine, ties: Random::new(1, 0, "ties", 0), line: Vec::new() }
    }

    /// Plays a move on the board, and describes it. `show` gets what there is to say, and the board stays as it is if there is no move.
    pub fn play(
        &mut self,
        board: &mut Board,
        colour: c_int,
        Terms { variant, contestant, history, is_new_game, .. }: Terms,
        is_hurried: impl Fn() -> bool + Sync,
        show: impl Fn(&str),
    ) -> (ResultCode, MoveDescription) {
        let told = history.and_then(|history| read_history(variant, &history));
        let mut line = told.unwrap_or_else(|| self.line.clone());
        let position = read_board(variant, board, colour).ok_or_else(|| "the board is no position".to_owned());
        let (position, contestant) = match position.and_then(|position| Ok((position, contestant?))) {
            Ok(both) => both,
            Err(problem) => {
                show(&problem);
                return (ResultCode::Unknown, MoveDescription::default());
            }
        };
        if is_new_game {
            self.engine.new_game(DrawRules::tournament(u32::MAX));
        }
        arrive_at(&mut line, position);
        let scale = self.engine.score_scale(&contestant, variant);
        let is_forced = position.legal_moves().len() == 1;
        let choice = until_hurried(is_hurried, |stop| {
            self.engine.think_aloud(&contestant, &line, &mut self.ties, stop, &mut |choice, expected| {
                show(&status(position, scale, choice, expected));
                stop.fetch_or(is_forced, Ordering::Relaxed);
            })
        });
        let Some(choice) = choice else { return (ResultCode::Loss, MoveDescription::default()) };
        line.push(position.after(choice.played));
        self.line = line;
        *board = write_board(&position.after(choice.played)).0;
        let result = match choice.search {
            Some((_, MoveValue::Win(_))) => ResultCode::Win,
            Some((_, MoveValue::Loss(_))) => ResultCode::Loss,
            _ => ResultCode::Unknown,
        };
        (result, MoveDescription::new(&position, choice.played))
    }
}

/// Keeps the game so far if the position is its last, or one move on.
fn arrive_at(line: &mut Vec<Position>, position: Position) {
    match line.last() {
        Some(&last) if last == position => {}
        Some(last) if last.move_to(&position).is_some() => line.push(position),
        _ => *line = vec![position],
    }
}

/// A value is in men.
fn status(position: Position, scale: ScoreScale, choice: Choice, expected: &[Move]) -> String {
    let (depth, value) = choice.shown().unwrap_or((0, MoveValue::Value(0.0)));
    let value = match value {
        MoveValue::Win(plies) => format!("wins in {plies}"),
        MoveValue::Value(value) => format!("value {:+.2}", scale.men(value, &position)),
        MoveValue::Loss(plies) => format!("loses in {plies}"),
    };
    format!("depth {depth}, {value}, {} nodes, pv {}", choice.nodes, position.written_line(expected).join(" "))
}
