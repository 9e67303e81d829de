//! The rules of international draughts. The clauses are those of the FMJD's Annex 1, as Rein Halbersma's dctl cites them.

use crate::board::Board;
use crate::variant::Rules;
use crate::{Facts, Move, OfficialDraws, Position, Square, Variant, VariantName};

/// International draughts: 10x10, men capture backwards too, kings fly, and the longest capture is compulsory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct International;

impl Variant for International {
    const NAME: VariantName = VariantName::International;
    const FACTS: Facts = Facts {
        names: &["international", "10x10"],
        title: "10×10 draughts",
        code: 1,
        game_type: 20,
        pdn_names: &["international"],
        results: ["2-0", "1-1", "0-2"],
        is_algebraic: false,
        capture_sign: 'x',
        // 6.1 and 6.2.
        draws: Some(OfficialDraws { repetitions: 2, king_moves: 25, owner: "the FMJD's" }),
        hub_name: "normal",
        king_halves: 6,
        most_table_pieces: 4,
        quick_table_pieces: 4,
        has_ballots: false,
    };
    type Geometry = Self;
}

impl Rules for International {
    /// 2.1 and 2.4.
    const BOARD: Board = Board::new(10, false);
    /// 3.9 and 4.1.
    const KINGS_FLY: bool = true;
    const FEWEST_LONE_KING_PLIES: u32 = 2 * 5;

    /// 4.13: the most pieces.
    #[inline(always)]
    fn rank(_: &Position<Self>, _: Move, landings: &[Square]) -> u64 {
        landings.len() as u64
    }

    /// Section 6: 16 moves for three pieces with a king, and 5 for fewer.
    #[inline(always)]
    fn lone_king_plies(position: &Position<Self>) -> Option<u32> {
        match position.against_lone_king()?.count_ones() {
            ..3 => Some(Self::FEWEST_LONE_KING_PLIES),
            3 => Some(2 * 16),
            _ => None,
        }
    }
}
