//! Positions as a letter for each square, and moves as numbers of squares. Hub and DXP both have those.

use blondie_draughts::{Color, Move, Position, Square, Variant};

/// The side to move, and a letter for each square.
pub fn write_position(position: &Position) -> String {
    let letter = |square| position.letter(square).unwrap_or('e');
    let turn = if position.turn() == Color::White { 'W' } else { 'B' };
    [turn].into_iter().chain(Square::all(position.board()).map(letter)).collect()
}

pub fn read_position(variant: Variant, text: &str) -> Result<Position, String> {
    let squares = variant.board.squares;
    let is_shaped = text.len() == 1 + squares as usize
        && text.starts_with(['W', 'B'])
        && text.chars().all(|letter| "wbWBe".contains(letter));
    if !is_shaped {
        return Err(format!(
            "a position is W or B, and then one of w, b, W, B and e for each of the {squares} squares"
        ));
    }
    let list = |side: char| {
        let own = (0..).zip(text.chars()).skip(1).filter(|(_, letter)| letter.eq_ignore_ascii_case(&side));
        let piece = |(number, letter): (u32, char)| format!("{}{number}", if letter == side { "K" } else { "" });
        Vec::from_iter(own.map(piece)).join(",")
    };
    Position::from_fen(variant, &format!("{}:W{}:B{}", &text[..1], list('W'), list('B')))
        .map_err(|error| format!("{error}"))
}

/// A move's start, its end, and then its victims.
pub fn numbers(variant: Variant, played: Move) -> Vec<u32> {
    let squares = [played.from(), played.to()].into_iter().chain(played.victims(variant.board));
    squares.map(|square| square.number(variant.board)).collect()
}

/// The legal move with these [`numbers`]. The victims may come in any order, or not at all where only one capture has those ends.
pub fn find_move(position: &Position, numbers: &[u32]) -> Option<Move> {
    let mut squares =
        numbers.iter().map(|&own| Square::from_number(position.board(), own)).collect::<Option<Vec<_>>>()?;
    let [from, to, victims @ ..] = &mut squares[..] else { return None };
    victims.sort();
    let fits = |legal: &Move| {
        (legal.from(), legal.to()) == (*from, *to) && position.victims(*legal).eq(victims.iter().copied())
    };
    let exact = position.legal_moves().into_iter().find(fits);
    exact.or_else(|| position.find_move(&squares).ok().filter(|_| squares.len() == 2))
}
