//! The rules of Italian draughts. The clauses are those of the FID's Regolamento Tecnico, Capo I, as Rein Halbersma's dctl
//! cites them.

use crate::board::Board;
use crate::variant::Rules;
use crate::{Facts, Move, OfficialDraws, Position, Square, Variant, VariantName};

/// Italian draughts: English checkers on a mirrored board, where a man cannot take a king and the best capture is compulsory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Italian;

impl Variant for Italian {
    const NAME: VariantName = VariantName::Italian;
    const FACTS: Facts = Facts {
        names: &["italian"],
        title: "Italian draughts",
        code: 4,
        game_type: 22,
        pdn_names: &["italian"],
        results: ["1-0", "1/2-1/2", "0-1"],
        is_algebraic: false,
        capture_sign: 'x',
        // 9.3(b1) and 10.4.
        draws: Some(OfficialDraws { repetitions: 3, king_moves: 40, owner: "the FID's" }),
        hub_name: "italian",
        king_halves: 5,
        most_table_pieces: 4,
        quick_table_pieces: 4,
        has_ballots: false,
    };
    type Geometry = Self;
}

impl Rules for Italian {
    /// 2.1 and 2.3.
    const BOARD: Board = Board::new(8, true);
    /// 4.7 and 5.3(a).
    const KINGS_FLY: bool = false;
    /// 5.3(b).
    const MEN_TAKE_KINGS: bool = false;

    /// In turn: the most pieces (6.6), with a king (6.7), the most kings (6.8), and those kings first (6.9).
    #[inline(always)]
    fn rank(position: &Position<Self>, capture: Move, landings: &[Square]) -> u64 {
        let mut from = capture.from();
        let mut kings_met = 0;
        for &to in landings {
            kings_met = kings_met << 1 | u64::from(position.kings().contains(Square((from.0 + to.0) / 2)));
            from = to;
        }
        let is_by_king = position.kings().contains(capture.from());
        (landings.len() as u64) << 24
            | u64::from(is_by_king) << 20
            | u64::from(kings_met.count_ones()) << 16
            | kings_met
    }
}
