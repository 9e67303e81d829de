//! The rules of a game of draughts, as plain data.

use std::ops::{Deref, RangeInclusive};

use crate::{Board, Color, Position};

/// All that sets one game of draughts apart from the others. A [`crate::Variant`] is such rules once they are checked.
///
/// In every game men step diagonally forwards, and a capture that is begun is played to its end.
#[derive(Debug)]
pub struct Rules {
    /// The board, and how pieces move on it.
    pub movement: Movement,
    pub(crate) start: Position<()>,
    /// The side that opens the game.
    pub first: Color,
    /// When a game is drawn.
    pub draws: Draws,
    /// Whether squares are written as `c3`, and not as numbers. Both are read.
    pub is_algebraic: bool,
}

/// The rules that decide which moves are legal, and who wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Movement {
    /// The squares.
    pub board: &'static Board,
    /// What men may do.
    pub men: Men,
    /// What kings may do.
    pub kings: Kings,
    /// Which captures are legal.
    pub captures: Captures,
    /// How a game is won.
    pub goal: Goal,
}

/// How a game is won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A side with no move loses.
    LastMove,
    /// A side with no move wins.
    GiveAway,
    /// The first side to crown a man wins, and a side with no move loses.
    FirstKing,
}

impl Goal {
    /// 1 where a side wants more pieces than its opponent, and −1 where it wants fewer.
    #[inline(always)]
    pub fn sign(self) -> i32 {
        if self == Self::GiveAway { -1 } else { 1 }
    }
}

/// `rules.board` is short for `rules.movement.board`.
impl Deref for Rules {
    type Target = Movement;

    #[inline(always)]
    fn deref(&self) -> &Movement {
        &self.movement
    }
}

/// What men may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Men {
    /// Whether a man also captures backwards.
    pub capture_backwards: bool,
    /// Whether a man may take a king.
    pub take_kings: bool,
    /// What happens to a man that touches the far row in a capture.
    pub crowning: Crowning,
}

/// What happens to a man that touches the far row in a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crowning {
    /// The man stops there, as a king.
    EndsMove,
    /// The man goes on as a man, and is crowned only if its move ends there.
    AtEnd,
    /// The man goes on capturing as a king.
    InPassing,
}

/// What kings may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kings {
    /// Whether a king moves and captures over any distance. Otherwise it steps one square.
    pub fly: bool,
    /// Where a flying king may land.
    pub landing: Landing,
    /// How many moves in a row one king may make without a capture while its side has a man. Zero is no limit.
    pub most_steps: u8,
}

/// Where a flying king may land. It has to pick a square from which it can capture again, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landing {
    /// On any empty square behind its victim.
    Anywhere,
    /// Only on the square right behind its victim.
    Behind,
    /// Right behind the last victim of the move if that is a king, and else anywhere.
    BehindLastKing,
}

/// Which captures are legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captures {
    /// Whether a side that can capture has to.
    pub compulsory: bool,
    /// Whether each victim leaves the board as it is jumped. Otherwise it blocks the way until the move ends.
    pub remove_at_once: bool,
    /// Whether pieces also capture along rows and columns.
    pub straight: bool,
    /// Each entry in turn keeps only the captures that are best by it.
    pub priority: &'static [Priority],
}

/// A reason why one capture has to be played instead of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// The capture takes more pieces.
    Most,
    /// A king captures.
    ByKing,
    /// The capture takes more kings.
    MostKings,
    /// The capture meets its kings earlier.
    KingsFirst,
    /// The victims are worth more, where a man is 100 and a king 199.
    Value,
}

/// When a game is drawn, whatever [`crate::DrawRules`] it is given.
#[derive(Debug)]
pub struct Draws {
    /// The variant's own [`crate::DrawRules::repetitions`]. Without it, that of the run or the match holds.
    pub repetitions: Option<u32>,
    /// The variant's own [`crate::DrawRules::king_moves`]. Without it, that of the run or the match holds.
    pub king_moves: Option<u32>,
    /// How long a lone king may be hunted. The first entry that fits holds, and nothing gives any moves back.
    pub lone_king: &'static [Hunt],
    /// How long a lone king may be hunted while it holds the long diagonal.
    pub long_diagonal: &'static [Hunt],
    /// With kings on both sides and so many pieces, the moves by each player from a capture or a crowning to a draw.
    pub no_progress: &'static [(RangeInclusive<u32>, u16)],
}

impl Draws {
    /// Whether the variant leaves a run or a match nothing to choose but the move limit.
    pub fn are_fixed(&self) -> bool {
        self.repetitions.is_some() && self.king_moves.is_some()
    }
}

/// The time that some pieces get to beat a lone king.
#[derive(Debug)]
pub struct Hunt {
    /// How many pieces the stronger side has.
    pub pieces: RangeInclusive<u32>,
    /// At least so many of its pieces are kings.
    pub kings: u32,
    /// The moves by each player. Zero is a draw at once, unless a king is taken now, or next by force.
    pub moves: u16,
}
