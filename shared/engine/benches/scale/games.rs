//! Games of `master` against itself from all stages of a game, with what its search made of each position.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, DrawRules, Game, Move, Position, Square, Variant};
use blondie_engine::{Contestant, Engine, MoveValue, Random};

/// The nodes with which the judge looks at a game's first position.
pub const JUDGE_NODES: u32 = 100_000;
/// The nodes for each move on the way to that position.
const QUICK_NODES: u32 = 100;

/// A game with kings on both sides is a draw once its value has been within this for so many plies.
const LEVEL_VALUE: f64 = 0.05;
const LEVEL_PLIES: u32 = 10;

fn draw_rules() -> DrawRules {
    DrawRules::tournament(200)
}

/// The value of a game's last position, and its best move. The game must not be over.
fn search(engine: &mut Engine, game: &[Position], nodes: u32) -> (MoveValue, Move) {
    let variant = game[0].variant();
    let master = Contestant::built_in(&format!("master,nodes={nodes}"), variant).expect("master is built in");
    let ties = &mut Random::new(0, 0, "ties", 0);
    let choice = engine.think_aloud(&master, game, ties, &AtomicBool::new(false), &mut |_, _| {});
    let choice = choice.expect("the game is not over");
    (choice.search.map_or(MoveValue::Value(0.0), |(_, value)| value), choice.played)
}

/// The start position, less up to two men.
fn handicap(variant: Variant, random: &mut Random) -> Position {
    let start = Position::start(variant);
    let mut men: Vec<Square> = start.pieces([Color::White, Color::Black][random.below(2)]).collect();
    random.shuffle(&mut men);
    men.iter().take([0, 1, 1, 1, 2][random.below(5)]).fold(start, |position, &man| position.without_piece(man))
}

/// The position after some plies of quick play, of which the first four and one in twelve are random.
fn after_careless_play(engine: &mut Engine, random: &mut Random, start: Position, plies: usize) -> Position {
    let mut game = Game::from_position(draw_rules(), start);
    for ply in 0..plies {
        if game.ending().is_some() {
            break;
        } else if ply < 4 || random.below(12) == 0 {
            game.play(random.below(game.legal().len()));
        } else {
            game.play_move(search(engine, game.line(), QUICK_NODES).1);
        }
    }
    *game.position()
}

/// One to three pieces against as many or up to three more, on random squares.
fn scattered(variant: Variant, random: &mut Random) -> Position {
    let mut position = Position::without_pieces(variant);
    let mut squares: Vec<Square> = Square::all(variant.board).collect();
    random.shuffle(&mut squares);
    let fewer = 1 + random.below(3);
    let more = fewer + [0, 1, 1, 2, 2, 3][random.below(6)];
    for (place, &square) in squares.iter().take(fewer + more).enumerate() {
        let owner = if place < fewer { Color::Black } else { Color::White };
        position = position.with_piece(square, owner, random.below(2) == 0).unwrap_or(position);
    }
    position.with_turn([Color::White, Color::Black][random.below(2)])
}

/// A quiet position whose end a short search does not see.
fn first_position(variant: Variant, engine: &mut Engine, number: u64) -> Position {
    let random = &mut Random::new(number, 0, "first position", 0);
    loop {
        engine.new_game(draw_rules());
        let (position, most_value) = match number % 8 {
            0 => {
                let (start, plies) = (handicap(variant, random), random.below(4));
                (after_careless_play(engine, random, start, plies), f64::MAX)
            }
            1..6 => {
                let plies = 4 + random.below(2 * variant.board.squares as usize);
                (after_careless_play(engine, random, Position::start(variant), plies), 1.3)
            }
            _ => (scattered(variant, random), f64::MAX),
        };
        if Game::from_position(draw_rules(), position).ending().is_none()
            && !position.must_capture()
            && matches!(search(engine, &[position], 1000).0, MoveValue::Value(value) if value.abs() < most_value)
        {
            return position;
        }
    }
}

/// Plays the game of this number, with so many `nodes` for a move. Each row has that number, the nodes of a search, its
/// value, the score that the side to move went on to get, and the position.
pub fn play(variant: Variant, engine: &mut Engine, number: u64, nodes: u32) -> String {
    let mut game = Game::from_position(draw_rules(), first_position(variant, engine, number));
    let mut searches = Vec::new();
    engine.new_game(draw_rules());
    if let (MoveValue::Value(value), _) = search(engine, game.line(), JUDGE_NODES) {
        searches.push((JUDGE_NODES, value, *game.position()));
    }
    engine.new_game(draw_rules());
    let mut level_plies = 0;
    let winner = loop {
        let position = *game.position();
        if let Some(ending) = game.ending() {
            break ending.is_decisive().then(|| position.winner());
        } else if level_plies == LEVEL_PLIES {
            break None;
        } else if game.legal().len() == 1 {
            game.play(0);
            continue;
        }
        match search(engine, game.line(), nodes) {
            (MoveValue::Win(_), _) => break Some(position.turn()),
            (MoveValue::Loss(_), _) => break Some(!position.turn()),
            (MoveValue::Value(value), played) => {
                let has_king = |side| !(position.pieces(side) & position.kings()).is_empty();
                let is_level = value.abs() < LEVEL_VALUE && has_king(Color::White) && has_king(Color::Black);
                level_plies = if is_level { level_plies + 1 } else { 0 };
                game.play_move(played);
                searches.push((nodes, value, position));
            }
        }
    };
    let mut rows = String::new();
    for (nodes, value, position) in searches {
        let score = winner.map_or(0.5, |winner| f64::from(winner == position.turn()));
        _ = writeln!(rows, "{number}\t{nodes}\t{value:.4}\t{score}\t{position}");
    }
    rows
}
