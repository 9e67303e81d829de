//! The endgame tables that players name. They come from this machine's [`Library`].

use std::sync::Arc;

use blondie_draughts::Variant;
use blondie_endgame::{Library, Tables, TablesError};

use super::{Contestant, Pairing};

/// A worker cannot build tables beforehand for rules that it has never seen, so it solves small ones when a game needs them.
pub(super) fn are_solved_unasked(variant: Variant, pieces: u32) -> bool {
    variant.code().is_none() && pieces <= Library::MOST_IN_MEMORY
}

fn tables(variant: Variant, pieces: u32) -> Result<Arc<Tables>, TablesError> {
    let library = Library::standard();
    if are_solved_unasked(variant, pieces) { library.solve(variant, pieces) } else { library.tables(variant, pieces) }
}

impl Contestant {
    pub(super) fn table_pieces(&self) -> Option<u32> {
        self.player().search()?.tables()
    }

    /// The contestant's tables in a variant, if it names any. An [`crate::Engine`] panics on a contestant for which this fails.
    pub fn tables(&self, variant: Variant) -> Result<Option<Arc<Tables>>, TablesError> {
        self.table_pieces().map(|pieces| tables(variant, pieces)).transpose()
    }
}

impl Pairing {
    /// The most pieces in the tables of the players, if they name any.
    pub fn table_pieces(&self) -> Option<u32> {
        self.first.table_pieces().max(self.second.table_pieces())
    }

    /// Makes sure that this machine has the players' tables. The first time, that reads all their files.
    pub fn check_tables(&self) -> Result<(), TablesError> {
        self.table_pieces().map_or(Ok(()), |pieces| tables(self.variant, pieces).map(drop))
    }
}
