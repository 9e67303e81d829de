//! The rules of English checkers.

use crate::board::Board;
use crate::variant::Rules;
use crate::{Color, Facts, Variant, VariantName};

/// English checkers: 8x8, men move and capture forwards only, kings step one square, any capture may be chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct English;

impl Variant for English {
    const NAME: VariantName = VariantName::English;
    const FACTS: Facts = Facts {
        names: &["english", "8x8"],
        title: "8×8 checkers",
        code: 0,
        game_type: 21,
        pdn_names: &["english", "american", "american/english", "checkers"],
        results: ["1-0", "1/2-1/2", "0-1"],
        is_algebraic: false,
        capture_sign: 'x',
        draws: None,
        hub_name: "english",
        king_halves: 3,
        most_table_pieces: 6,
        quick_table_pieces: 4,
        has_ballots: true,
    };
    type Geometry = Self;
    const FIRST: Color = Color::Black;
}

impl Rules for English {
    const BOARD: Board = Board::new(8, false);
    const KINGS_FLY: bool = false;
}
