//! The rules of a game of draughts, as plain data.

use std::ops::{Deref, RangeInclusive};

use crate::{Board, Color};

/// All that sets one game of draughts apart from the others. A [`crate::Variant`] is such rules once they are checked.
///
/// In every game men step forwards, and a side without a move loses. A capture is compulsory and is played to its end,
/// and its victims leave the board only then.
#[derive(Debug)]
pub struct Rules {
    /// The names that users type, the main one first.
    pub names: &'static [&'static str],
    /// The name in a menu.
    pub title: &'static str,
    /// The game's byte in a stored genome, which never changes.
    pub code: u8,
    /// The board, and how pieces move on it.
    pub movement: Movement,
    /// The rows of men that each side starts with.
    pub rows: u32,
    /// The side that opens the game.
    pub first: Color,
    /// When a game is drawn.
    pub draws: Draws,
    /// How files and protocols write the game.
    pub notation: Notation,
    /// What a king is worth to a player that counts pieces, in halves of a man.
    pub king_halves: i32,
    /// The most pieces that endgame tables can have.
    pub most_table_pieces: u32,
    /// The most pieces whose tables are solved in seconds.
    pub quick_table_pieces: u32,
    /// Whether the ballots of opening moves are for this game.
    pub has_ballots: bool,
}

/// The rules that decide which moves are legal.
#[derive(Debug, PartialEq, Eq)]
pub struct Movement {
    /// The squares.
    pub board: &'static Board,
    /// What men may do.
    pub men: Men,
    /// What kings may do.
    pub kings: Kings,
    /// Which captures are legal.
    pub captures: Captures,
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
#[derive(Debug, PartialEq, Eq)]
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
#[derive(Debug, PartialEq, Eq)]
pub struct Kings {
    /// Whether a king moves and captures over any distance. Otherwise it steps one square.
    pub fly: bool,
    /// How many moves in a row one king may make without a capture while its side has a man. Zero is no limit.
    pub most_steps: u8,
}

/// Which captures are legal.
#[derive(Debug, PartialEq, Eq)]
pub struct Captures {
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
    /// The federation's limits. Without any, a game's own draw rules hold.
    pub official: Option<OfficialDraws>,
    /// How long a lone king may be hunted. The first entry that fits holds, and nothing gives any moves back.
    pub lone_king: &'static [Hunt],
    /// How long a lone king may be hunted while it holds the long diagonal.
    pub long_diagonal: &'static [Hunt],
    /// With kings on both sides and so many pieces, the moves by each player from a capture or a crowning to a draw.
    pub no_progress: &'static [(RangeInclusive<u32>, u16)],
}

/// A federation's limits on repetitions and on moves of kings.
#[derive(Clone, Copy, Debug)]
pub struct OfficialDraws {
    /// As [`crate::DrawRules::repetitions`].
    pub repetitions: u32,
    /// As [`crate::DrawRules::king_moves`].
    pub king_moves: u32,
    /// Whose limits they are, such as "the FMJD's".
    pub owner: &'static str,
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

/// How files and protocols write a game.
#[derive(Debug)]
pub struct Notation {
    /// Whether squares are written as `c3`, and not as numbers. Both are read.
    pub is_algebraic: bool,
    /// What stands between the squares of a capture.
    pub capture_sign: char,
    /// How PDN writes a win, a draw and a loss of the side that opens.
    pub results: [&'static str; 3],
    /// The game's number in PDN's tag GameType.
    pub game_type: u32,
    /// What PDN's tag Variant may call the game, in lower case.
    pub pdn_names: &'static [&'static str],
    /// What the Hub protocol calls the game.
    pub hub_name: &'static str,
}
