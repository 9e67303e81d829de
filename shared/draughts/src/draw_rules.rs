//! When a game is drawn.

use std::fmt;

use crate::Variant;

/// When a game is drawn. A variant's [own draws](crate::rules::Draws) come before these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawRules {
    /// The moves by each player that draw a game.
    pub move_limit: u32,
    /// A game is drawn when one position has come back this many times. Zero turns the rule off.
    pub repetitions: u32,
    /// A game is drawn after this many moves in a row by each player's kings, with no capture. Zero turns the rule off.
    pub king_moves: u32,
    /// Whether the move limit only breaks the game off. The players are not told of the limit, so their
    /// scores are those of a game that goes on.
    pub adjourns: bool,
}

impl DrawRules {
    /// A draw after `move_limit` moves by each player and, if `on_repetition`, the first time a position comes back.
    pub fn new(move_limit: u32, on_repetition: bool) -> Self {
        Self::with_limits(move_limit, on_repetition.into(), 0)
    }

    /// A draw after `move_limit` moves by each player, and when a position comes up a third time.
    pub fn threefold(move_limit: u32) -> Self {
        Self::with_limits(move_limit, 2, 0)
    }

    /// [`Self::threefold`], and a draw after 40 moves by each player in which no man has moved and nothing is taken.
    pub fn tournament(move_limit: u32) -> Self {
        Self::with_limits(move_limit, 2, 40)
    }

    /// Draw rules with any [`Self::move_limit`], [`Self::repetitions`] and [`Self::king_moves`].
    pub fn with_limits(move_limit: u32, repetitions: u32, king_moves: u32) -> Self {
        Self { move_limit, repetitions, king_moves, adjourns: false }
    }

    /// These draw rules with this value of [`Self::adjourns`].
    #[must_use]
    pub fn adjourning(self, adjourns: bool) -> Self {
        Self { adjourns, ..self }
    }

    /// The draw rules as the players know them.
    #[must_use]
    pub fn for_players(self) -> Self {
        if self.adjourns { Self::with_limits(u32::MAX, self.repetitions, self.king_moves) } else { self }
    }

    /// The draw rules as they hold in a variant.
    #[must_use]
    pub fn on(self, variant: Variant) -> Self {
        let repetitions = variant.draws.repetitions.unwrap_or(self.repetitions);
        Self { repetitions, king_moves: variant.draws.king_moves.unwrap_or(self.king_moves), ..self }
    }
}

/// Digests cover this text.
impl fmt::Display for DrawRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "move_limit={},repetitions={},king_moves={}", self.move_limit, self.repetitions, self.king_moves)?;
        f.write_str(if self.adjourns { ",adjourns" } else { "" })
    }
}
