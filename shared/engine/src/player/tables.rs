//! The endgame tables that players name. They come from this machine's [`Library`].

use std::sync::Arc;

use blondie_draughts::Variant;
use blondie_endgame::{Library, Tables, TablesError};

use super::{Contestant, Pairing};

impl Contestant {
    pub(super) fn table_pieces(&self) -> Option<u32> {
        self.player().search()?.tables()
    }

    /// The contestant's tables in a variant, if it names any. An [`crate::Engine`] panics on a contestant for which this fails.
    pub fn tables(&self, variant: Variant) -> Result<Option<Arc<Tables>>, TablesError> {
        self.table_pieces().map(|pieces| Library::standard().tables(variant, pieces)).transpose()
    }
}

impl Pairing {
    /// The most pieces in the tables of the players, if they name any.
    pub fn table_pieces(&self) -> Option<u32> {
        self.first.table_pieces().max(self.second.table_pieces())
    }

    /// Makes sure that this machine has the players' tables. The first time, that reads all their files.
    pub fn check_tables(&self) -> Result<(), TablesError> {
        self.table_pieces().map_or(Ok(()), |pieces| Library::standard().tables(self.variant, pieces).map(drop))
    }
}
