//! Openings: the first moves of a game, which neither player chooses.

use std::sync::Arc;

use crate::{English, Position, Variant, VariantName, with_variant};

/// Some legal moves from the start position, after which the game is not over. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Opening(Arc<[u8]>);

/// Why some moves are not an [`Opening`].
#[derive(Debug, thiserror::Error)]
#[error("an opening is at most {} legal plies that do not end the game", Opening::MAX_PLIES)]
pub struct OpeningError;

/// The openings that tournament players draw lots for, as the American Checker Federation lists them. The barred ones,
/// which lose by force, are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ballots {
    /// The 43 openings of two plies.
    TwoMove,
    /// The 156 openings of three plies.
    ThreeMove,
}

impl Opening {
    /// The longest opening.
    pub const MAX_PLIES: usize = 40;

    /// The opening with these [`Self::indices`].
    pub fn new(variant: VariantName, indices: &[u8]) -> Result<Self, OpeningError> {
        let mut given = indices.iter();
        Self::choose(variant, indices.len(), |_| given.next().map_or(usize::MAX, |&index| index.into()))
    }

    /// An opening of `plies` moves. `pick` gives each one's index, given how many are legal.
    pub fn choose(variant: VariantName, plies: usize, pick: impl FnMut(usize) -> usize) -> Result<Self, OpeningError> {
        with_variant!(variant, V => Self::choose_on::<V>(plies, pick)).ok_or(OpeningError)
    }

    fn choose_on<V: Variant>(plies: usize, mut pick: impl FnMut(usize) -> usize) -> Option<Self> {
        let (mut position, mut legal) = (Position::<V>::start(), Vec::with_capacity(32));
        let mut play = |_| {
            legal.clear();
            position.append_legal_moves(&mut legal);
            // Below 128 an index is one byte in a game's record too.
            let index = u8::try_from(pick(legal.len())).ok().filter(|&index| index < 0x80)?;
            position = position.after(*legal.get(usize::from(index))?);
            position.can_move().then_some(index)
        };
        (plies <= Self::MAX_PLIES).then(|| (0..plies).map(&mut play).collect::<Option<_>>().map(Self))?
    }

    /// Each ply as its index in [`Position::legal_moves`].
    pub fn indices(&self) -> &[u8] {
        &self.0
    }

    /// Each position on the way with the move played from it, on the board that the opening was made for.
    fn plies<V: Variant>(&self) -> impl Iterator<Item = (Position<V>, crate::Move)> {
        self.0.iter().scan(Position::<V>::start(), |position, &index| {
            let played = position.legal_moves()[usize::from(index)];
            Some((std::mem::replace(position, position.after(played)), played))
        })
    }

    /// Where the players take over.
    pub fn position<V: Variant>(&self) -> Position<V> {
        self.plies().last().map_or_else(Position::start, |(position, played)| position.after(played))
    }

    /// The moves as people write them, such as `11-15 24-20`.
    pub fn written<V: Variant>(&self) -> String {
        self.plies::<V>().map(|(position, played)| position.written(played)).collect::<Vec<_>>().join(" ")
    }
}

impl Ballots {
    /// The openings of English checkers, in the order of their numbers.
    pub fn openings(self) -> Vec<Opening> {
        let list = match self {
            Self::TwoMove => include_str!("../ballots/two-move.txt"),
            Self::ThreeMove => include_str!("../ballots/three-move.txt"),
        };
        let read = |line: &str| {
            let indices = line.split(' ').scan(Position::<English>::start(), |position, written| {
                let legal = position.legal_moves();
                let index = legal.iter().position(|&candidate| position.written(candidate) == written)?;
                *position = position.after(legal[index]);
                Some(index as u8)
            });
            Opening(indices.collect())
        };
        list.lines().filter(|line| !line.starts_with('#')).map(read).collect()
    }
}
