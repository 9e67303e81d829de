//! Move generation on bitboards. Each variant's rules pick one of two families at compile time, and its details.

mod flying;
mod stepping;

use crate::square::shift;
use crate::{Move, Position, Square, Variant};

/// Defines functions that call the one of the same name in the variant's family.
macro_rules! by_family {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name<V: Variant>(position: &Position<V>, $($argument: $type),*) $(-> $result)? {
            if V::KINGS_FLY { flying::$name(position, $($argument),*) } else { stepping::$name(position, $($argument),*) }
        }
    )*};
}

by_family! {
    fn can_capture() -> bool;
    /// Whether the move without a capture would be legal if no capture were pending.
    fn allows_step(step: Move) -> bool;
    /// Visits the moves without a capture, in the fixed order.
    fn steps(visit: impl FnMut(Move));
    fn count_steps() -> u32;
    /// A short cut for the commonest capture: the only legal move, taking one piece. It may always give `None`.
    fn sole_capture() -> Option<Move>;
    /// Visits each capture once for each of its paths, with the squares it lands on. Those of too low a rank are among them.
    fn captures(visit: impl FnMut(Move, &[Square]));
}

/// The empty squares that some pieces of the side to move could step to, going no further than one square.
#[inline(always)]
pub(crate) fn neighbouring_targets<V: Variant>(position: &Position<V>, pieces: u64) -> u64 {
    let reached = |found, &direction| found | shift(position.able(direction) & pieces, direction);
    V::BOARD.diagonals.iter().fold(0, reached) & position.empty()
}
