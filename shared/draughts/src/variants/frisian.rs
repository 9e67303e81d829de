//! The rules of Frisian draughts, by the Official Rules for Frisian Draughts of 2011. The clauses of the moves were not
//! at hand, so those follow Rein Halbersma's dctl and the games of lidraughts.

use crate::board::Board;
use crate::streaks::Streaks;
use crate::variant::Rules;
use crate::{Facts, International, Move, OfficialDraws, Position, Square, Variant, VariantName};

/// Frisian draughts: international draughts with captures along rows and columns too, of which the most valuable is compulsory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frisian(Streaks);

impl Variant for Frisian {
    const NAME: VariantName = VariantName::Frisian;
    const FACTS: Facts = Facts {
        names: &["frisian"],
        title: "Frisian draughts",
        code: 5,
        game_type: 40,
        pdn_names: &["frisian"],
        results: ["1-0", "1/2-1/2", "0-1"],
        is_algebraic: false,
        capture_sign: 'x',
        // Nothing but the endings of kings is drawn.
        draws: Some(OfficialDraws { repetitions: 0, king_moves: 0, owner: "the Frisian federation's" }),
        hub_name: "frisian",
        king_halves: 4,
        most_table_pieces: 4,
        quick_table_pieces: 3,
        has_ballots: false,
    };
    type Geometry = International;
}

impl Rules for Frisian {
    const BOARD: Board = Board::new(10, false);
    const KINGS_FLY: bool = true;
    const STRAIGHT_CAPTURES: bool = true;
    const MOST_KING_STEPS: u8 = 3;
    const FEWEST_LONE_KING_PLIES: u32 = 0;

    /// The highest value, where n kings are worth a little less than 2n men. At equal value, a king has to capture.
    #[inline(always)]
    fn rank(position: &Position<Self>, capture: Move, landings: &[Square]) -> u64 {
        let value = 100 * landings.len() as u64 + 99 * u64::from((capture.captured() & position.kings()).size());
        2 * value + u64::from(position.kings().contains(capture.from()))
    }

    /// 18 and 21: two kings have 7 moves to beat one. One against one is drawn at once, unless one is taken now, or next by force.
    #[inline(always)]
    fn lone_king_plies(position: &Position<Self>) -> Option<u32> {
        match position.against_lone_king().filter(|hunters| hunters & !position.kings == 0)?.count_ones() {
            1 => Some(plies_to_a_forced_capture(position)),
            2 => Some(2 * 7),
            _ => None,
        }
    }

    #[inline(always)]
    fn streaks(self) -> Streaks {
        self.0
    }

    #[inline(always)]
    fn with_streaks(streaks: Streaks) -> Self {
        Self(streaks)
    }
}

/// One or two, or else zero.
#[inline(never)]
fn plies_to_a_forced_capture(position: &Position<Frisian>) -> u32 {
    let mut can_escape = false;
    position.for_each_step(|step| can_escape |= !position.after(step).must_capture());
    if position.must_capture() { 1 } else { 2 * u32::from(!can_escape) }
}
