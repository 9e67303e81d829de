//! How near a game is to the draws that go by counting moves.

use crate::{DrawRules, Ending, Position, Variant};

const FEWEST_LONE_KING_PLIES: u32 = 2 * 5;

/// What the draw rules count along a game. A search keeps one for each position of its line.
#[derive(Clone, Copy, Debug)]
pub struct Countdown {
    /// The plies since the latest capture or move of a man.
    reversible: u32,
    most_reversible: u32,
    to_move_limit: u32,
    to_lone_king: u32,
}

impl Countdown {
    /// The counts at the first position of a game.
    pub fn new<V: Variant>(rules: DrawRules, start: &Position<V>) -> Self {
        let rules = rules.on::<V>();
        Self {
            reversible: 0,
            most_reversible: if rules.king_moves() == 0 { u32::MAX } else { rules.king_moves().saturating_mul(2) },
            to_move_limit: rules.move_limit().saturating_mul(2),
            to_lone_king: lone_king_plies(start),
        }
    }

    /// The counts at the end of a game's `line` of positions, which is not empty.
    pub fn along<V: Variant>(rules: DrawRules, line: &[Position<V>]) -> Self {
        line.windows(2).fold(Self::new(rules, &line[0]), |counts, step| counts.after(&step[0], &step[1]))
    }

    /// The counts after a move from one position to the next.
    #[inline(always)]
    #[must_use]
    pub fn after<V: Variant>(self, before: &Position<V>, after: &Position<V>) -> Self {
        let is_reversible =
            (after.mover == before.waiter) & (after.waiter & !after.kings == before.mover & !before.kings);
        Self {
            reversible: if is_reversible { self.reversible + 1 } else { 0 },
            to_move_limit: self.to_move_limit.saturating_sub(1),
            to_lone_king: self.to_lone_king.saturating_sub(1).min(lone_king_plies(after)),
            ..self
        }
    }

    /// The plies since the latest capture or move of a man. No earlier position can come back.
    #[inline(always)]
    pub fn reversible(self) -> usize {
        self.reversible as usize
    }

    /// The plies to a draw, if only kings move and nothing is taken.
    #[inline(always)]
    pub fn plies_left(self) -> u32 {
        self.most_reversible.saturating_sub(self.reversible).min(self.to_move_limit).min(self.to_lone_king)
    }

    /// The plies to a draw that no capture and no move of a man can put off.
    #[inline(always)]
    pub fn most_plies_left(self) -> u32 {
        self.to_move_limit.min(self.to_lone_king)
    }

    /// The plies within which no line from here can be drawn by counting.
    #[inline(always)]
    pub fn safe_plies<V: Variant>(self) -> u32 {
        // The next move may leave a lone king.
        self.plies_left().min(if V::OFFICIAL_DRAWS { 1 + FEWEST_LONE_KING_PLIES } else { u32::MAX })
    }

    /// The count that has run out, if one has.
    #[inline]
    pub(crate) fn ending(self) -> Option<Ending> {
        if self.to_lone_king == 0 {
            Some(Ending::LoneKing)
        } else if self.reversible >= self.most_reversible {
            Some(Ending::KingMoves)
        } else {
            (self.to_move_limit == 0).then_some(Ending::MoveLimit)
        }
    }
}

/// How long the FMJD's rules give a side to beat a lone king.
#[inline(always)]
fn lone_king_plies<V: Variant>(position: &Position<V>) -> u32 {
    if !V::OFFICIAL_DRAWS || position.mover & position.kings == 0 || position.waiter & position.kings == 0 {
        return u32::MAX;
    }
    let counts = [position.mover, position.waiter].map(u64::count_ones);
    match (counts[0].min(counts[1]), counts[0].max(counts[1])) {
        (1, 3) => 2 * 16,
        (1, ..3) => FEWEST_LONE_KING_PLIES,
        _ => u32::MAX,
    }
}
