//! Gives `master` the endgame tables that a position can use.

use std::time::{Duration, Instant};

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Position, Variant};
use blondie_endgame::Library;
use blondie_engine::Contestant;

/// A search seldom takes more pieces than these, so larger tables are not worth reading yet.
const REACH: u32 = 4;

const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Tables that have to be read or solved before a search can use them.
#[derive(Clone, Copy, Debug)]
pub struct WantedTables {
    variant: Variant,
    pieces: u32,
}

impl WantedTables {
    /// The tables that the judge wants for a position: those that are there, or small ones that are one capture away.
    pub fn for_position(position: &Position) -> Option<Self> {
        Self::for_pieces(position.variant(), position.piece_count(), 1)
    }

    /// The tables that the judge wants for a whole game. A review solves all the small ones that it could use, so its
    /// result does not depend on what was solved before.
    pub fn for_game(game: &PdnGame) -> Option<Self> {
        let mut counts: Vec<u32> = game.positions().iter().map(Position::piece_count).collect();
        counts.dedup();
        let wanted = counts.into_iter().filter_map(|pieces| Self::for_pieces(game.variant(), pieces, REACH));
        wanted.max_by_key(|tables| tables.pieces)
    }

    /// The tables that a player names, if this machine can have them.
    pub fn for_player(player: &Contestant, variant: Variant) -> Option<Self> {
        let pieces = player.player().search()?.tables()?;
        (pieces <= Library::standard().available(variant)).then_some(Self { variant, pieces })
    }

    /// Small tables are solved for a position that has up to `solving_reach` pieces more than they have.
    fn for_pieces(variant: Variant, pieces: u32, solving_reach: u32) -> Option<Self> {
        if pieces > variant.most_table_pieces() + REACH {
            return None;
        }
        let stored = usable(Library::standard().stored(variant), pieces);
        let is_near = pieces <= variant.quick_table_pieces() + solving_reach;
        let small = is_near.then_some(pieces.clamp(2, variant.quick_table_pieces()));
        stored.max(small).map(|pieces| Self { variant, pieces })
    }

    /// Starts the work on the tables in the background. The caller sleeps for each pause, and the pauses end once the
    /// tables are ready or the `patience` is over.
    pub fn pauses(self, patience: Duration) -> impl Iterator<Item = Duration> {
        let began = Instant::now();
        let is_waiting = move || !Library::standard().prepare(self.variant, self.pieces) && began.elapsed() < patience;
        std::iter::from_fn(move || is_waiting().then_some(LOOK_EVERY))
    }

    /// Reads or solves the tables now. In place of a damaged large table, it takes the next smaller ones.
    pub(crate) fn load(self) {
        for pieces in (2..=self.pieces).rev() {
            match Library::standard().solve(self.variant, pieces) {
                Ok(_) => return,
                Err(error) => tracing::warn!("judging without the tables of {pieces} pieces: {error}"),
            }
        }
    }
}

/// The pieces of the tables that a position of so many `pieces` uses, if there are tables of up to the `most`.
fn usable(most: u32, pieces: u32) -> Option<u32> {
    (most >= 2 && pieces <= most + REACH).then(|| pieces.clamp(2, most))
}

/// Whether a player judges with tables that it does not name, as `master` does.
pub(crate) fn takes_tables(player: &Contestant) -> bool {
    player.player().search().is_some_and(|search| search.is_tournament() && search.tables().is_none())
        && player.is_master()
}

/// Reads or solves the tables with which a player judges a position.
pub(crate) fn load_tables(player: &Contestant, position: &Position) {
    if let Some(tables) = WantedTables::for_position(position).filter(|_| takes_tables(player)) {
        tables.load();
    }
}

/// A player as it judges a position. `master` gets the tables that are loaded by now. Any other player, and one that names
/// its tables, stays as it is.
pub(crate) fn with_tables(player: &Contestant, position: &Position) -> Contestant {
    let variant = position.variant();
    let pieces = usable(Library::standard().loaded(variant), position.piece_count()).filter(|_| takes_tables(player));
    let with_them = pieces.and_then(|pieces| player.clone().with_options(&format!("tables={pieces}")).ok());
    with_them.unwrap_or_else(|| player.clone())
}
