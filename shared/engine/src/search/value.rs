//! What a search has found a move to be worth.

use blondie_draughts::Move;

use crate::evaluation::{Score, WIN};
use crate::kernel::PLIES;
use crate::network::ONE;

/// The move that a player would make now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// The move.
    pub played: Move,
    /// The depth of the minimax that found it, and what it leads to. A forced move has none.
    pub search: Option<(u32, MoveValue)>,
    /// The positions that the tournament search has visited for it, or that the exact search has judged.
    pub nodes: u64,
    /// The judge's own value of the expected line, where the search's value is a bonus that steers it through an ending.
    pub(crate) without_bonus: Option<MoveValue>,
}

impl Choice {
    pub(crate) fn unsearched(played: Move) -> Self {
        Self { played, search: None, nodes: 0, without_bonus: None }
    }

    /// [`Self::search`] as people are shown it. A player that compares moves needs the search's own value.
    pub fn shown(self) -> Option<(u32, MoveValue)> {
        self.search.map(|(depth, value)| (depth, self.without_bonus.unwrap_or(value)))
    }
}

/// What a move leads to with best play, for the side that makes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoveValue {
    /// A win, this many plies from now.
    Win(u32),
    /// A leaf of this value: a network's before the output's tanh, or a lead in men. For a network that uses no minimax
    /// it is the move's score, its chance, or its share of a tree search's visits.
    Value(f64),
    /// A loss, this many plies from now.
    Loss(u32),
}

impl MoveValue {
    pub(super) fn of(score: Score) -> Self {
        match (WIN - score.abs()) as u32 {
            plies if plies > PLIES as u32 => Self::Value(f64::from(score) / f64::from(ONE)),
            plies if score > 0 => Self::Win(plies),
            plies => Self::Loss(plies),
        }
    }

    /// The value as one of [`blondie_draughts::GameRecord::scores`].
    pub(crate) fn recorded(self) -> i16 {
        match self {
            Self::Win(plies) => i16::MAX - plies as i16,
            Self::Value(value) => (1024.0 * value).clamp(-32_000.0, 32_000.0) as i16,
            Self::Loss(plies) => plies as i16 - i16::MAX,
        }
    }
}
