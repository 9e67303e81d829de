//! What a variant of draughts has to define.

use std::fmt::Debug;
use std::hash::Hash;

use crate::{Color, Counting, Move, Position, Square, VariantName};

/// A board and its rules. The trait is sealed; use its rules through [`Position`].
pub trait Variant: Rules + Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// The variant's name at run time.
    const NAME: VariantName;
    /// What files, protocols and players need to know of it.
    const FACTS: Facts;
    /// Squares along one edge of the board.
    const SIDE: u32;
    /// Playable squares.
    const SQUARES: u32 = Self::SIDE * Self::SIDE / 2;
    /// The side that opens the game.
    const FIRST: Color;
}

/// Move generation on bitboards. Not nameable outside this crate, which seals [`Variant`].
pub trait Rules: Sized {
    /// The bits that are squares.
    const PLAYABLE: u64;
    /// Where Black's men stand at the start.
    const BLACK_START: u64;
    /// Where White's men are crowned.
    const TOP_ROW: u64;
    /// Where Black's men are crowned.
    const BOTTOM_ROW: u64;
    /// Whether only the captures that take the most pieces are legal.
    const LONGEST_CAPTURE: bool;
    /// Whether the FMJD's draws hold.
    const OFFICIAL_DRAWS: bool;

    fn can_capture(position: &Position<Self>) -> bool;
    /// The empty squares that some pieces of the side to move could step to, going no further than one square.
    fn neighbouring_targets(position: &Position<Self>, pieces: u64) -> u64;
    /// Whether the move without a capture would be legal if no capture were pending.
    fn allows_step(position: &Position<Self>, step: Move) -> bool;
    /// Visits the moves without a capture, in the variant's fixed order.
    fn steps(position: &Position<Self>, visit: impl FnMut(Move));
    fn count_steps(position: &Position<Self>) -> u32;
    /// A short cut for the commonest capture: the only legal move, taking one piece. It may always give `None`.
    fn sole_capture(position: &Position<Self>) -> Option<Move>;
    /// Visits each capture once for each of its paths, with the squares it lands on. Those that
    /// [`Self::LONGEST_CAPTURE`] rules out are among them.
    fn captures(position: &Position<Self>, visit: impl FnMut(Move, &[Square]));
    /// [`Position::perft`] from depth 1. It is here so that this crate compiles it, and not its caller.
    fn leaves(position: &Position<Self>, depth: u32, counting: Counting) -> u64;
}

/// All that sets a variant apart beside its board and its moves. [`VariantName::facts`] gives it at run time.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// What users type: its own name first.
    pub names: &'static [&'static str],
    /// Its byte in a stored genome, which never changes.
    pub code: u8,
    /// Its number in PDN's tag GameType.
    pub game_type: u32,
    /// What PDN's tag Variant may call it, in lower case.
    pub pdn_names: &'static [&'static str],
    /// How PDN writes a win, a draw and a loss of the side that opens.
    pub results: [&'static str; 3],
    /// What the Hub protocol calls it.
    pub hub_name: &'static str,
    /// What a king is worth to a player that counts pieces, in halves of a man.
    pub king_halves: i32,
    /// The most pieces that its endgame tables can have.
    pub most_table_pieces: u32,
    /// Whether the ballots of opening moves are for it.
    pub has_ballots: bool,
}
