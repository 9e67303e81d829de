//! How near a game is to the draws that go by counting moves.

use crate::rules::{Draws, Hunt};
use crate::{DrawRules, Ending, Family, Position, Variant};

/// What the draw rules count along a game. A search keeps one for each position of its line.
#[derive(Clone, Copy, Debug)]
pub struct Countdown {
    /// The plies since the latest capture or move of a man.
    reversible: u32,
    most_reversible: u32,
    to_move_limit: u32,
    to_lone_king: u32,
    /// This count and the next are `u16::MAX` while their rule does not hold.
    to_long_diagonal: u16,
    to_no_progress: u16,
    /// Whether the variant draws any ending of kings by counting.
    counts_endings: bool,
}

impl Countdown {
    const UNLIMITED: Self = Self {
        reversible: 0,
        most_reversible: u32::MAX,
        to_move_limit: u32::MAX,
        to_lone_king: u32::MAX,
        to_long_diagonal: u16::MAX,
        to_no_progress: u16::MAX,
        counts_endings: false,
    };

    /// The counts at the first position of a game.
    pub fn new(draw_rules: DrawRules, start: &Position) -> Self {
        let DrawRules { king_moves, move_limit, .. } = draw_rules.on(start.variant());
        let Draws { lone_king, long_diagonal, no_progress, .. } = start.variant().draws;
        let counts = Self {
            counts_endings: lone_king.len() + long_diagonal.len() + no_progress.len() > 0,
            most_reversible: if king_moves == 0 { u32::MAX } else { king_moves.saturating_mul(2) },
            to_move_limit: move_limit.saturating_mul(2),
            ..Self::UNLIMITED
        };
        if start.both_have_kings() { counts.in_ending(start.variant(), start, counts, true) } else { counts }
    }

    /// The counts at the end of a game's `line` of positions, which is not empty.
    pub fn along(draw_rules: DrawRules, line: &[Position]) -> Self {
        line.array_windows().fold(Self::new(draw_rules, &line[0]), Self::after_step)
    }

    /// The counts at the end of a `line` of positions in which someone is still to move. There are none if a count has run
    /// out on the way: that game is played by other draw rules, and needs [`Self::afresh`].
    pub fn unless_run_out(draw_rules: DrawRules, line: &[Position]) -> Option<Self> {
        let if_running = |counts: Self| (counts.plies_left() > 0).then_some(counts);
        let first = if_running(Self::new(draw_rules, &line[0]))?;
        line.array_windows().try_fold(first, |counts, step| if_running(counts.after_step(step)))
    }

    #[inline(always)]
    fn after_step(self, [before, after]: &[Position; 2]) -> Self {
        self.after(before.variant(), before, after)
    }

    /// The counts at the end of a `line` of positions, if each begins anew with the next move.
    pub fn afresh(draw_rules: DrawRules, line: &[Position]) -> Self {
        let Self { reversible, most_reversible, counts_endings, .. } = Self::along(draw_rules, line);
        let most_reversible = most_reversible.saturating_add(reversible);
        Self { reversible, most_reversible, counts_endings, ..Self::UNLIMITED }
    }

    /// The counts after a move from one position to the next.
    #[inline(always)]
    #[must_use]
    pub fn after<F: Family>(self, variant: Variant, before: &Position<F>, after: &Position<F>) -> Self {
        let is_reversible =
            (after.mover == before.waiter) & (after.waiter & !after.kings == before.mover & !before.kings);
        let counts = Self {
            reversible: if is_reversible { self.reversible + 1 } else { 0 },
            to_move_limit: self.to_move_limit.saturating_sub(1),
            to_lone_king: self.to_lone_king.saturating_sub(1),
            to_long_diagonal: u16::MAX,
            to_no_progress: u16::MAX,
            ..self
        };
        if !self.counts_endings || !after.both_have_kings() {
            return counts;
        }
        // Any move of a man that adds a king is a crowning.
        let has_progressed = after.mover != before.waiter || !is_reversible && after.kings != before.kings;
        counts.in_ending(variant, after, self, has_progressed)
    }

    /// These counts with the limits of a position in which both sides have a king. `earlier` are those of the ply before.
    #[inline(always)]
    fn in_ending<F: Family>(
        mut self,
        variant: Variant,
        position: &Position<F>,
        earlier: Self,
        has_progressed: bool,
    ) -> Self {
        let draws = &variant.draws;
        let count = |left: u16, limit: u16| left.saturating_sub(1).min(limit);
        if let Some(hunters) = position.against_lone_king() {
            let plies = |hunts| hunt_plies(hunts, hunters, &position.with_rules(variant));
            self.to_lone_king =
                plies(draws.lone_king).map_or(self.to_lone_king, |limit| self.to_lone_king.min(limit.into()));
            let long_diagonal = position.board().long_diagonal;
            if position.kings & long_diagonal != 0 && hunters & long_diagonal == 0 {
                self.to_long_diagonal =
                    plies(draws.long_diagonal).map_or(u16::MAX, |limit| count(earlier.to_long_diagonal, limit));
            }
        }
        if let Some((_, moves)) = draws.no_progress.iter().find(|(pieces, _)| pieces.contains(&position.piece_count()))
        {
            self.to_no_progress = if has_progressed { 2 * moves } else { count(earlier.to_no_progress, 2 * moves) };
        }
        self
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
    pub fn safe_plies(self, variant: Variant) -> u32 {
        // The next move may leave a lone king.
        variant.draws.lone_king.iter().map(|hunt| 2 * u32::from(hunt.moves) + 1).fold(self.plies_left(), u32::min)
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

/// The plies that the first fitting rule gives some `hunters` against a lone king.
fn hunt_plies(hunts: &[Hunt], hunters: u64, position: &Position) -> Option<u16> {
    let [pieces, kings] = [hunters, hunters & position.kings].map(u64::count_ones);
    let hunt = hunts.iter().find(|hunt| hunt.pieces.contains(&pieces) && kings >= hunt.kings)?;
    Some(if hunt.moves == 0 { plies_to_a_forced_capture(position) } else { 2 * hunt.moves })
}

/// One or two, or else zero.
fn plies_to_a_forced_capture(position: &Position) -> u16 {
    if position.can_capture() {
        return 1;
    }
    let mut can_escape = false;
    position.for_each_step(|step| can_escape |= !position.after(step).can_capture());
    2 * u16::from(!can_escape)
}
