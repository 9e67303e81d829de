//! Squares and sets of squares.
//!
//! A board is a 64-bit word with one unused bit after every two rows, or on a mirrored board after the first row and
//! then every two. With those gaps a diagonal step is the same shift on every row, and a step off the side lands on an unused bit.

use std::ops::{BitAnd, BitOr, Sub};

use crate::Variant;
use crate::letters::split_square;

/// Moves a set of squares by a bit offset.
#[inline(always)]
pub(crate) fn shift(bits: u64, offset: i8) -> u64 {
    if offset < 0 { bits >> -offset } else { bits << offset }
}

/// A playable square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(pub(crate) u8);

impl Square {
    /// The square with this number in standard notation, if the board has it.
    pub fn from_number<V: Variant>(number: u32) -> Option<Self> {
        (1..=V::SQUARES).contains(&number).then(|| Self((number - 1 + (number - 1 + V::BOARD.lead()) / V::SIDE) as u8))
    }

    /// Every square of the board, by ascending number.
    pub fn all<V: Variant>() -> SquareSet {
        SquareSet(V::BOARD.playable)
    }

    /// The number in standard notation, from 1.
    pub fn number<V: Variant>(self) -> u32 {
        let bit = u32::from(self.0);
        bit - (bit + V::BOARD.lead()) / (V::SIDE + 1) + 1
    }

    /// Its name in the variant's notation, such as `22` or `c3`.
    pub fn name<V: Variant>(self) -> String {
        self.written::<V>().to_string()
    }

    pub(crate) fn written<V: Variant>(self) -> impl std::fmt::Display {
        let (row, column) = self.coordinates::<V>();
        std::fmt::from_fn(move |f| match V::FACTS.is_algebraic {
            true => write!(f, "{}{}", char::from(b'a' + column as u8), V::SIDE - row),
            false => write!(f, "{}", self.number::<V>()),
        })
    }

    /// The square with this number or, where the variant writes them so, with this name in either letter case.
    /// A Cyrillic letter counts as the Latin letter that it looks like.
    pub fn named<V: Variant>(name: &str) -> Option<Self> {
        match split_square(name) {
            Some((file, rank, "")) if V::FACTS.is_algebraic => Self::algebraic::<V>(file, rank, false),
            _ => Self::from_number::<V>(name.parse().ok()?),
        }
    }

    /// Row and column on a diagram with Black at the top, each from 0.
    pub fn coordinates<V: Variant>(self) -> (u32, u32) {
        let index = self.number::<V>() - 1;
        let row = index / (V::SIDE / 2);
        (row, index % (V::SIDE / 2) * 2 + (row + u32::from(!V::IS_MIRRORED)) % 2)
    }

    /// The inverse of [`Self::coordinates`], if that is a playable square.
    pub fn at<V: Variant>(row: u32, column: u32) -> Option<Self> {
        let is_playable = row < V::SIDE && column < V::SIDE && (row + column) % 2 == u32::from(!V::IS_MIRRORED);
        is_playable.then(|| Self::from_number::<V>(row * V::SIDE / 2 + column / 2 + 1))?
    }

    /// The square of 8x8 on a file and a rank, each from 0. The square a1 is on White's side, or on Black's if `turned`.
    pub(crate) fn algebraic<V: Variant>(file: u8, rank: u8, turned: bool) -> Option<Self> {
        let square = Self::at::<V>(7 - u32::from(rank), file.into()).filter(|_| V::SIDE == 8)?;
        Some(if turned { square.turned::<V>() } else { square })
    }

    /// The squares of one file, as in [`Self::algebraic`].
    pub(crate) fn on_file<V: Variant>(file: u8, turned: bool) -> SquareSet {
        SquareSet((0..8).filter_map(|rank| Self::algebraic::<V>(file, rank, turned)).map(Self::bit).sum())
    }

    /// A number below 64 that is unique to the square, for indexing tables.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0 & 63)
    }

    #[inline]
    pub(crate) fn bit(self) -> u64 {
        1 << (self.0 & 63)
    }

    /// The same square in [`crate::Position::turned`].
    #[must_use]
    pub fn turned<V: Variant>(self) -> Self {
        Self(V::BOARD.playable.ilog2() as u8 - self.0)
    }
}

/// A set of squares. It iterates by ascending number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SquareSet(pub(crate) u64);

impl SquareSet {
    /// Whether the set holds `square`.
    #[inline]
    pub fn contains(self, square: Square) -> bool {
        self.0 & square.bit() != 0
    }

    /// Whether the set holds no square.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many squares the set holds.
    #[inline]
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    /// The set as a word in which bit [`Square::index`] stands for each square.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The reverse of [`Self::bits`]. It drops the bits that are no squares.
    #[inline]
    pub fn from_bits<V: Variant>(bits: u64) -> Self {
        Self(bits & V::BOARD.playable)
    }

    /// The same squares in [`crate::Position::turned`].
    #[inline]
    #[must_use]
    pub fn turned<V: Variant>(self) -> Self {
        Self(self.0.reverse_bits() >> V::BOARD.playable.leading_zeros())
    }
}

impl From<Square> for SquareSet {
    #[inline]
    fn from(square: Square) -> Self {
        Self(square.bit())
    }
}

impl Iterator for SquareSet {
    type Item = Square;

    #[inline]
    fn next(&mut self) -> Option<Square> {
        if self.0 == 0 {
            return None;
        }
        let square = Square(self.0.trailing_zeros() as u8);
        self.0 &= self.0 - 1;
        Some(square)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.size() as usize, Some(self.size() as usize))
    }
}

impl BitAnd for SquareSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for SquareSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for SquareSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
