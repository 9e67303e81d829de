//! How to win with more kings in English checkers: hold the centre, close in, clear the double corners, and trade.
//!
//! Evolution never teaches that, since its games end before such an ending is won.

use blondie_draughts::{Color, Position, Square, Variant, VariantName};

use super::score::{MAN, Score};

/// A king is safe there until another drives it out.
const DOUBLE_CORNERS: [u32; 4] = [1, 5, 28, 32];
/// A king there can be shut in with a second one, by a single king of the other side. That is Payne's draw.
const SINGLE_CORNERS: [u32; 2] = [4, 29];

/// The score for White, where one side has more pieces and all are kings.
#[inline(always)]
pub(super) fn score<V: Variant>(position: &Position<V>) -> Option<Score> {
    let [white, black] = [Color::White, Color::Black].map(|side| position.pieces(side));
    if V::NAME != VariantName::English || white | black != position.kings() || white.size() == black.size() {
        return None;
    }
    let (sign, hunters, hunted) = if white.size() > black.size() { (1, white, black) } else { (-1, black, white) };
    let steps = |from: Square, to: Square| {
        let (row, column) = from.coordinates::<V>();
        let (other_row, other_column) = to.coordinates::<V>();
        row.abs_diff(other_row).max(column.abs_diff(other_column)) as Score
    };
    let [many, few] = [hunters, hunted].map(|kings| kings.size() as Score);
    let distance: Score = hunters.map(|hunter| hunted.map(|prey| steps(hunter, prey)).sum::<Score>()).sum();
    let sheltered = hunted.filter(|prey| DOUBLE_CORNERS.contains(&prey.number::<V>())).count() as Score;
    let cornered = hunters.filter(|hunter| SINGLE_CORNERS.contains(&hunter.number::<V>())).count() as Score;
    let inward = |king: Square| {
        let (row, column) = king.coordinates::<V>();
        (row.min(7 - row) + column.min(7 - column)) as Score
    };
    let centre = hunters.map(inward).sum::<Score>() - hunted.map(inward).sum::<Score>();
    let material = MAN * (3 + 2 * (many - few)) + 6 * MAN / few;
    Some(sign * (material - MAN * distance / (16 * few) - MAN * (sheltered + cornered) / 2 + MAN * centre / 32))
}
