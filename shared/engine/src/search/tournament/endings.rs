//! How to win with more kings in English checkers: hold the centre, close in, clear the double corners, and trade.
//!
//! Evolution never teaches that, since its games end before such an ending is won.

use blondie_draughts::{Board, Color, Family, Position, Square, SquareSet, Variant};

use super::score::{MAN, Score};

/// A king is safe there until another drives it out.
const DOUBLE_CORNERS: [u32; 4] = [1, 5, 28, 32];
/// A king there can be shut in with a second one, by a single king of the other side. That is Payne's draw.
const SINGLE_CORNERS: [u32; 2] = [4, 29];

/// The score for White, where one side has more pieces and all are kings.
#[inline(always)]
pub(super) fn score<F: Family>(variant: Variant, position: &Position<F>) -> Option<Score> {
    let [white, black] = [Color::White, Color::Black].map(|side| position.pieces(side));
    let applies = white | black == position.kings() && white.size() != black.size() && variant == Variant::english();
    applies.then(|| score_of_kings(position.board(), white, black))
}

fn score_of_kings(board: &Board, white: SquareSet, black: SquareSet) -> Score {
    let (sign, hunters, hunted) = if white.size() > black.size() { (1, white, black) } else { (-1, black, white) };
    let steps = |from: Square, to: Square| {
        let (row, column) = from.coordinates(board);
        let (other_row, other_column) = to.coordinates(board);
        row.abs_diff(other_row).max(column.abs_diff(other_column)) as Score
    };
    let [many, few] = [hunters, hunted].map(|kings| kings.size() as Score);
    let distance: Score = hunters.map(|hunter| hunted.map(|prey| steps(hunter, prey)).sum::<Score>()).sum();
    let sheltered = hunted.filter(|prey| DOUBLE_CORNERS.contains(&prey.number(board))).count() as Score;
    let cornered = hunters.filter(|hunter| SINGLE_CORNERS.contains(&hunter.number(board))).count() as Score;
    let inward = |king: Square| {
        let (row, column) = king.coordinates(board);
        (row.min(7 - row) + column.min(7 - column)) as Score
    };
    let centre = hunters.map(inward).sum::<Score>() - hunted.map(inward).sum::<Score>();
    let material = MAN * (3 + 2 * (many - few)) + 6 * MAN / few;
    sign * (material - MAN * distance / (16 * few) - MAN * (sheltered + cornered) / 2 + MAN * centre / 32)
}
