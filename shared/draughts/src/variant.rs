//! What a variant of draughts has to define.

use std::fmt::Debug;
use std::hash::Hash;

use crate::board::Board;
use crate::streaks::Streaks;
use crate::{Color, Counting, Move, Position, Square, VariantName};

/// A board and its rules. The trait is sealed; use its rules through [`Position`].
///
/// A value of such a type is what a position has to remember beside its pieces, which in most variants is nothing.
pub trait Variant: Rules + Counted + Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// The variant's name at run time.
    const NAME: VariantName;
    /// What files, protocols and players need to know of it.
    const FACTS: Facts;
    /// The first variant that is played on the same squares. Code that needs no rule is compiled only for that one.
    type Geometry: Variant;
    /// The side that opens the game.
    const FIRST: Color = Color::White;
    /// Squares along one edge of the board.
    const SIDE: u32 = Self::BOARD.side;
    /// Playable squares.
    const SQUARES: u32 = Self::SIDE * Self::SIDE / 2;
    /// Whether square 1 is in the corner, and not beside it.
    const IS_MIRRORED: bool = Self::BOARD.is_mirrored;
}

/// How pieces move and capture, and which endings are drawn by counting. Not nameable outside this crate, which seals
/// [`Variant`].
///
/// In every variant men step forwards, a capture is compulsory and is played to its end, and its victims leave the board
/// only then.
pub trait Rules: Default {
    const BOARD: Board;
    /// Whether kings fly and men capture backwards too. Otherwise kings step one square, and men capture only forwards.
    const KINGS_FLY: bool;
    /// Where kings only step: whether a man may take one.
    const MEN_TAKE_KINGS: bool = true;
    /// Where kings fly: whether pieces also capture along rows and columns.
    const STRAIGHT_CAPTURES: bool = false;
    /// Where kings fly: whether a man that touches the far row in a capture goes on as a king.
    const CROWNS_IN_PASSING: bool = false;
    /// How many moves in a row one king may make without a capture while its side has a man. Zero is no limit.
    const MOST_KING_STEPS: u8 = 0;
    /// The least that [`Self::lone_king_plies`] gives.
    const FEWEST_LONE_KING_PLIES: u32 = u32::MAX;

    /// Only the captures of the highest rank are legal. `landings` are the squares that one lands on.
    #[inline(always)]
    fn rank(_position: &Position<Self>, _capture: Move, _landings: &[Square]) -> u64 {
        0
    }

    /// The plies that are left to beat a lone king, once such a position has come up. Nothing gives any back.
    #[inline(always)]
    fn lone_king_plies(_position: &Position<Self>) -> Option<u32> {
        None
    }

    /// The same, for as long as the lone king holds the long diagonal.
    #[inline(always)]
    fn long_diagonal_plies(_position: &Position<Self>) -> Option<u16> {
        None
    }

    /// The plies from a capture or a crowning to a draw, if there is no other.
    #[inline(always)]
    fn plies_for_progress(_position: &Position<Self>) -> Option<u16> {
        None
    }

    /// A variant with [`Self::MOST_KING_STEPS`] keeps these.
    #[inline(always)]
    fn streaks(self) -> Streaks {
        Streaks::default()
    }

    #[inline(always)]
    fn with_streaks(_streaks: Streaks) -> Self {
        Self::default()
    }
}

/// [`Position::perft`] from depth 1. It is here so that this crate compiles it, and not its caller.
pub trait Counted: Sized {
    fn leaves(position: &Position<Self>, depth: u32, counting: Counting) -> u64;
}

/// The draws of a variant's federation, which hold whatever rules a game is given.
#[derive(Clone, Copy, Debug)]
pub struct OfficialDraws {
    /// As [`crate::DrawRules::repetitions`].
    pub repetitions: u32,
    /// As [`crate::DrawRules::king_moves`].
    pub king_moves: u32,
    /// Whose they are, such as "the FMJD's".
    pub owner: &'static str,
}

/// All that sets a variant apart beside its board and its moves. [`VariantName::facts`] gives it at run time.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// What users type: its own name first.
    pub names: &'static [&'static str],
    /// What a menu calls it.
    pub title: &'static str,
    /// Its byte in a stored genome, which never changes.
    pub code: u8,
    /// Its number in PDN's tag GameType.
    pub game_type: u32,
    /// What PDN's tag Variant may call it, in lower case.
    pub pdn_names: &'static [&'static str],
    /// How PDN writes a win, a draw and a loss of the side that opens.
    pub results: [&'static str; 3],
    /// Whether its squares are written as `c3`, and not as numbers. Both are read.
    pub is_algebraic: bool,
    /// What stands between the squares of a capture.
    pub capture_sign: char,
    /// Without any, a game's own rules say when it is drawn.
    pub draws: Option<OfficialDraws>,
    /// What the Hub protocol calls it.
    pub hub_name: &'static str,
    /// What a king is worth to a player that counts pieces, in halves of a man.
    pub king_halves: i32,
    /// The most pieces that its endgame tables can have.
    pub most_table_pieces: u32,
    /// The most pieces whose tables are solved in seconds.
    pub quick_table_pieces: u32,
    /// Whether the ballots of opening moves are for it.
    pub has_ballots: bool,
}
