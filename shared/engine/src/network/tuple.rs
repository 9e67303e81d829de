//! One tuple of an n-tuple network. What stands on its squares picks one weight from its table.

/// Some squares by their numbers, as a player sees them who moves up the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuple(pub(super) Vec<u8>);

impl Tuple {
    /// What can stand on a square: the opponent's king or man, nothing, or an own man or king. These are the digits 0 to 4.
    pub const STATES: usize = 5;

    /// The most tuples of a network.
    pub const MOST: u32 = 256;

    /// The squares' numbers. The first square is the lowest digit of a place in the table.
    pub fn squares(&self) -> &[u8] {
        &self.0
    }

    /// The weights in the tuple's table.
    pub fn table_size(&self) -> usize {
        Self::STATES.pow(self.0.len() as u32)
    }

    /// The tuple's place in its table. `cell` gives a square's number from −2 to 2, as in [`blondie_draughts::Position::append_cells`].
    #[inline]
    pub fn place(&self, cell: impl Fn(u8) -> i8) -> usize {
        self.0.iter().rev().fold(0, |place, &square| Self::STATES * place + (cell(square) + 2) as usize)
    }
}
