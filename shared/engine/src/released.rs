//! The names that earlier releases gave to what has been renamed since. Nothing in the project uses them.

use blondie_draughts::{Game, Position, Variant};

use crate::network::{Genome, Perturbation};
use crate::player::{Contestant, FriendlyGame};

pub use crate::evaluation::PolicyBoard as Board;
pub use crate::player::{Engine as Table, InteractiveEngine as Companion};
pub use crate::search::{Choice as Thought, MoveValue as Worth};

#[doc(hidden)]
impl Contestant {
    pub fn recipe(&self) -> Option<(&Genome, Option<Perturbation>)> {
        self.base_and_noise()
    }
}

#[doc(hidden)]
impl Companion {
    pub fn game<V: Variant>(start: Position<V>) -> Game<V> {
        FriendlyGame::new(start, start.turn()).game().clone()
    }
}
