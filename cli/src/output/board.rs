//! A position for the terminal: the pieces, and beside them the squares' names.

use blondie_draughts::{Color, Move, Position, Square};

/// `bottom` is the side whose men move up. The squares of the `latest` move are in brackets.
pub fn draw(position: &Position, bottom: Color, latest: Option<Move>) -> String {
    let board = position.board();
    let piece = |square: Square| {
        let letter = position.letter(square).unwrap_or('.');
        let has_moved = latest.is_some_and(|played| [played.from(), played.to()].contains(&square));
        if has_moved { format!("[{letter}]") } else { format!(" {letter} ") }
    };
    let number = |square: Square| format!("{:<3}", format!("{:>2}", square.name(position.variant())));
    let row = |row: u32, cell: &dyn Fn(Square) -> String| -> String {
        let seen = |square: Square| if bottom == Color::White { square } else { square.turned(board) };
        let squares = (0..board.side).map(|column| Square::at(board, row, column));
        squares.map(|square| square.map_or("   ".into(), |square| cell(seen(square)))).collect()
    };
    let rule = format!("  +{0}+   +{0}+", "-".repeat(3 * board.side as usize));
    let rows = (0..board.side).map(|index| format!("  |{}|   |{}|", row(index, &piece), row(index, &number)));
    [rule.clone()].into_iter().chain(rows).chain([rule]).collect::<Vec<_>>().join("\n")
}
