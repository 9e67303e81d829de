//! The rules of Russian draughts. The clauses of the moves are those of the Russian code of 2004, as Rein Halbersma's dctl
//! cites them. The draws are those of clause 7.2 of the FMJD's rules of draughts-64, as lidraughts quotes it.

use crate::board::Board;
use crate::variant::Rules;
use crate::{English, Facts, OfficialDraws, Position, Variant, VariantName};

/// Russian draughts: 8x8, men capture backwards too, kings fly, any capture may be chosen, and a man is crowned in passing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Russian;

impl Variant for Russian {
    const NAME: VariantName = VariantName::Russian;
    const FACTS: Facts = Facts {
        names: &["russian"],
        title: "Russian draughts",
        code: 2,
        game_type: 25,
        pdn_names: &["russian"],
        results: ["1-0", "1/2-1/2", "0-1"],
        is_algebraic: true,
        capture_sign: ':',
        // 7.2: the third repetition, and 15 moves of kings without a capture.
        draws: Some(OfficialDraws { repetitions: 2, king_moves: 15, owner: "the FMJD's" }),
        hub_name: "russian",
        king_halves: 6,
        most_table_pieces: 4,
        quick_table_pieces: 4,
        has_ballots: false,
    };
    type Geometry = English;
}

impl Rules for Russian {
    const BOARD: Board = Board::new(8, false);
    /// 1.4.5 and 1.5.3.
    const KINGS_FLY: bool = true;
    /// 1.5.15.
    const CROWNS_IN_PASSING: bool = true;
    const FEWEST_LONE_KING_PLIES: u32 = 2 * 5;

    #[inline(always)]
    fn lone_king_plies(position: &Position<Self>) -> Option<u32> {
        lone_king_plies(position)
    }

    #[inline(always)]
    fn long_diagonal_plies(position: &Position<Self>) -> Option<u16> {
        long_diagonal_plies(position)
    }

    #[inline(always)]
    fn plies_for_progress(position: &Position<Self>) -> Option<u16> {
        plies_for_progress(position)
    }
}

/// From h8 to a1.
const LONG_DIAGONAL: u64 = 0x8888_8888;

/// 7.2: 5 moves for one or two pieces with a king, and 15 for three kings or more.
#[inline(always)]
pub(super) fn lone_king_plies<V: Variant>(position: &Position<V>) -> Option<u32> {
    let hunters = position.against_lone_king()?;
    if hunters.count_ones() < 3 {
        Some(2 * 5)
    } else {
        ((hunters & position.kings).count_ones() >= 3).then_some(2 * 15)
    }
}

/// 7.2: 5 moves for three pieces with a king.
#[inline(always)]
pub(super) fn long_diagonal_plies<V: Variant>(position: &Position<V>) -> Option<u16> {
    let hunters = position.against_lone_king()?;
    let is_held = position.kings & !hunters & LONG_DIAGONAL != 0 && hunters & LONG_DIAGONAL == 0;
    (is_held && hunters.count_ones() == 3).then_some(2 * 5)
}

/// 7.2: with kings on both sides, 30 moves for four or five pieces, and 60 for six or seven.
#[inline(always)]
pub(super) fn plies_for_progress<V: Variant>(position: &Position<V>) -> Option<u16> {
    match position.both_have_kings().then(|| position.piece_count())? {
        4 | 5 => Some(2 * 30),
        6 | 7 => Some(2 * 60),
        _ => None,
    }
}
