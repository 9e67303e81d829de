//! Move generation on bitboards. One generator plays any rules, and a faster one plays the simplest.

mod general;
mod stepping;

use crate::rules::{Crowning, Movement};
use crate::square::shift;
use crate::{Family, Move, Position, Square};

impl Movement {
    /// Whether kings step without a limit, and men capture only diagonally forwards and stop on the far row.
    pub(crate) const fn is_stepping(&self) -> bool {
        !(self.kings.fly | self.men.capture_backwards | self.captures.straight)
            && self.kings.most_steps == 0
            && !matches!(self.men.crowning, Crowning::InPassing)
    }
}

/// Defines functions that call the one of the same name in the position's generator.
macro_rules! by_generator {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name<F: Family>(position: &Position<F>, $($argument: $type),*) $(-> $result)? {
            // Behind a constant condition, the other generator is not compiled at all.
            if F::IS_STEPPING {
                stepping::$name(position, $($argument),*)
            } else {
                general::$name(position, $($argument),*)
            }
        }
    )*};
}

by_generator! {
    fn can_capture() -> bool;
    /// Whether the move without a capture would be legal if no capture were pending.
    fn allows_step(step: Move) -> bool;
    /// Visits the moves without a capture, in the fixed order.
    fn steps(visit: impl FnMut(Move));
    fn count_steps() -> u32;
    /// A short cut for the commonest capture: the only legal move, taking one piece. `None` is always a valid answer.
    fn sole_capture() -> Option<Move>;
    /// Visits each capture once for each of its paths, with the squares it lands on. Captures of too low a rank are visited too.
    fn captures(visit: impl FnMut(Move, &[Square]));
}

/// The empty squares that some pieces of the side to move could step to, going no further than one square.
#[inline(always)]
pub(crate) fn neighbouring_targets<F: Family>(position: &Position<F>, pieces: u64) -> u64 {
    let reached = |found, &direction| found | shift(position.able(direction) & pieces, direction);
    position.diagonals().iter().fold(0, reached) & position.empty()
}
