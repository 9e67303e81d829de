//! What a variant of draughts has to define.

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::str::FromStr;

use crate::{Color, Counting, Move, Position, Square};

/// A board and its rules. The trait is sealed; use its rules through [`Position`].
pub trait Variant: Rules + Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// The variant's name at run time.
    const NAME: VariantName;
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

/// Names a [`Variant`] at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VariantName {
    /// English checkers, on 8x8.
    English,
    /// International draughts, on 10x10.
    International,
}

impl VariantName {
    /// Every variant.
    pub const ALL: [Self; 2] = [Self::English, Self::International];
}

impl fmt::Display for VariantName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::English => "english",
            Self::International => "international",
        })
    }
}

/// A name that is no [`VariantName`].
#[derive(Debug, thiserror::Error)]
#[error("unknown variant {0:?}; this release plays `english` and `international`")]
pub struct UnknownVariant(String);

impl FromStr for VariantName {
    type Err = UnknownVariant;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.trim().to_ascii_lowercase() {
            "english" | "8x8" => Ok(Self::English),
            "international" | "10x10" => Ok(Self::International),
            _ => Err(UnknownVariant(name.into())),
        }
    }
}

/// Evaluates an expression with a type name bound to the [`Variant`] that a [`VariantName`] names.
///
/// ```
/// use blondie_draughts::{Variant, VariantName, with_variant};
///
/// assert_eq!(with_variant!(VariantName::English, V => V::SQUARES), 32);
/// ```
#[macro_export]
macro_rules! with_variant {
    ($name:expr, $variant:ident => $body:expr) => {
        match $name {
            $crate::VariantName::English => {
                type $variant = $crate::English;
                $body
            }
            $crate::VariantName::International => {
                type $variant = $crate::International;
                $body
            }
            #[allow(unreachable_patterns)]
            _ => unreachable!("this macro lists every variant"),
        }
    };
}
