//! The rules of Brazilian draughts: the moves of international draughts on 8x8, with the draws of Russian draughts. Their
//! files have the sources of the clauses.

use super::russian;
use crate::board::Board;
use crate::variant::Rules;
use crate::{English, Facts, Move, Position, Russian, Square, Variant, VariantName};

/// Brazilian draughts: 8x8, men capture backwards too, kings fly, and the longest capture is compulsory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Brazilian;

impl Variant for Brazilian {
    const NAME: VariantName = VariantName::Brazilian;
    const FACTS: Facts = Facts {
        names: &["brazilian"],
        title: "Brazilian draughts",
        code: 3,
        game_type: 26,
        pdn_names: &["brazilian"],
        results: ["1-0", "1/2-1/2", "0-1"],
        is_algebraic: true,
        capture_sign: 'x',
        draws: Russian::FACTS.draws,
        hub_name: "brazilian",
        king_halves: 6,
        most_table_pieces: 4,
        quick_table_pieces: 4,
        has_ballots: false,
    };
    type Geometry = English;
}

impl Rules for Brazilian {
    const BOARD: Board = Board::new(8, false);
    /// 3.9 and 4.1.
    const KINGS_FLY: bool = true;
    const FEWEST_LONE_KING_PLIES: u32 = Russian::FEWEST_LONE_KING_PLIES;

    /// 4.13: the most pieces.
    #[inline(always)]
    fn rank(_: &Position<Self>, _: Move, landings: &[Square]) -> u64 {
        landings.len() as u64
    }

    #[inline(always)]
    fn lone_king_plies(position: &Position<Self>) -> Option<u32> {
        russian::lone_king_plies(position)
    }

    #[inline(always)]
    fn long_diagonal_plies(position: &Position<Self>) -> Option<u16> {
        russian::long_diagonal_plies(position)
    }

    #[inline(always)]
    fn plies_for_progress(position: &Position<Self>) -> Option<u16> {
        russian::plies_for_progress(position)
    }
}
