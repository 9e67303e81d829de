//! How near a game is to the draws that go by counting moves.

use crate::{DrawRules, Ending, Position, Variant};

/// What the draw rules count along a game. A search keeps one for each position of its line.
#[derive(Clone, Copy, Debug)]
pub struct Countdown {
    /// The plies since the latest capture or move of a man.
    reversible: u32,
    most_reversible: u32,
    to_move_limit: u32,
    to_lone_king: u32,
    /// Each is `u16::MAX` while its rule does not hold.
    to_long_diagonal: u16,
    to_no_progress: u16,
}

impl Countdown {
    /// The counts at the first position of a game.
    pub fn new<V: Variant>(rules: DrawRules, start: &Position<V>) -> Self {
        let rules = rules.on::<V>();
        Self {
            reversible: 0,
            most_reversible: if rules.king_moves() == 0 { u32::MAX } else { rules.king_moves().saturating_mul(2) },
            to_move_limit: rules.move_limit().saturating_mul(2),
            to_lone_king: V::lone_king_plies(start).unwrap_or(u32::MAX),
            to_long_diagonal: V::long_diagonal_plies(start).unwrap_or(u16::MAX),
            to_no_progress: V::plies_for_progress(start).unwrap_or(u16::MAX),
        }
    }

    /// The counts at the end of a game's `line` of positions, which is not empty.
    pub fn along<V: Variant>(rules: DrawRules, line: &[Position<V>]) -> Self {
        line.windows(2).fold(Self::new(rules, &line[0]), |counts, step| counts.after(&step[0], &step[1]))
    }

    /// The counts at the end of a `line` of positions in which someone is still to move. There are none if a count has run
    /// out on the way: that game is played by other rules, and needs [`Self::afresh`].
    pub fn unless_run_out<V: Variant>(rules: DrawRules, line: &[Position<V>]) -> Option<Self> {
        let if_running = |counts: Self| (counts.plies_left() > 0).then_some(counts);
        let first = if_running(Self::new(rules, &line[0]))?;
        line.windows(2).try_fold(first, |counts, step| if_running(counts.after(&step[0], &step[1])))
    }

    /// The counts at the end of a `line` of positions, if each begins anew with the next move.
    pub fn afresh<V: Variant>(rules: DrawRules, line: &[Position<V>]) -> Self {
        let Self { reversible, most_reversible, .. } = Self::along(rules, line);
        Self {
            reversible,
            most_reversible: most_reversible.saturating_add(reversible),
            to_move_limit: u32::MAX,
            to_lone_king: u32::MAX,
            to_long_diagonal: u16::MAX,
            to_no_progress: u16::MAX,
        }
    }

    /// The counts after a move from one position to the next.
    #[inline(always)]
    #[must_use]
    pub fn after<V: Variant>(self, before: &Position<V>, after: &Position<V>) -> Self {
        let is_reversible =
            (after.mover == before.waiter) & (after.waiter & !after.kings == before.mover & !before.kings);
        let has_progressed = || after.mover != before.waiter || after.kings.count_ones() != before.kings.count_ones();
        let count = |left: u16, limit: u16| left.saturating_sub(1).min(limit);
        let to_no_progress = |limit| if has_progressed() { limit } else { count(self.to_no_progress, limit) };
        Self {
            reversible: if is_reversible { self.reversible + 1 } else { 0 },
            to_move_limit: self.to_move_limit.saturating_sub(1),
            to_lone_king: self.to_lone_king.saturating_sub(1).min(V::lone_king_plies(after).unwrap_or(u32::MAX)),
            to_long_diagonal: V::long_diagonal_plies(after)
                .map_or(u16::MAX, |limit| count(self.to_long_diagonal, limit)),
            to_no_progress: V::plies_for_progress(after).map_or(u16::MAX, to_no_progress),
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
        let to_king_moves = self.most_reversible.saturating_sub(self.reversible);
        to_king_moves.min(self.most_plies_left()).min(self.to_long_diagonal.min(self.to_no_progress).into())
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
        self.plies_left().min(V::FEWEST_LONE_KING_PLIES.saturating_add(1))
    }

    /// The count that has run out, if one has.
    #[inline]
    pub(crate) fn ending(self) -> Option<Ending> {
        if self.to_lone_king == 0 || self.to_long_diagonal == 0 {
            Some(Ending::LoneKing)
        } else if self.reversible >= self.most_reversible {
            Some(Ending::KingMoves)
        } else if self.to_no_progress == 0 {
            Some(Ending::NoProgress)
        } else {
            (self.to_move_limit == 0).then_some(Ending::MoveLimit)
        }
    }
}
