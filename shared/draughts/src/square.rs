//! Squares and sets of squares.
//!
//! A board is a 64-bit word with one unused bit after every two rows, or on a mirrored board after the first row and
//! then every two. With those gaps a diagonal step is the same shift on every row, and a step off the side lands on an unused bit.
//! A wide board has the bits of the top left part of 10x10, and so more gaps.

use std::ops::{BitAnd, BitOr, Sub};

use crate::letters::split_square;
use crate::{Board, Color, Variant};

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
    #[inline]
    pub fn from_number(board: &Board, number: u32) -> Option<Self> {
        (1..=board.squares).contains(&number).then(|| Self(board.bits[number as usize]))
    }

    /// Every square of the board, by ascending number.
    #[inline]
    pub fn all(board: &Board) -> SquareSet {
        SquareSet(board.playable)
    }

    /// The number in standard notation, from 1.
    #[inline]
    pub fn number(self, board: &Board) -> u32 {
        board.places[self.index()][0].into()
    }

    /// The square's name in a variant's notation, such as `22` or `c3`.
    pub fn name(self, variant: Variant) -> String {
        self.written(variant).to_string()
    }

    pub(crate) fn written(self, variant: Variant) -> impl std::fmt::Display {
        let (row, column) = self.coordinates(variant.board);
        std::fmt::from_fn(move |f| match variant.is_algebraic {
            true => write!(f, "{}{}", char::from(b'a' + column as u8), variant.board.side - row),
            false => write!(f, "{}", self.number(variant.board)),
        })
    }

    /// The square with this number or, where the variant writes them so, with this name in either letter case.
    /// A Cyrillic letter counts as the Latin letter that it looks like.
    pub fn named(variant: Variant, name: &str) -> Option<Self> {
        match split_square(name) {
            Some((file, rank, "")) if variant.is_algebraic => Self::algebraic(variant.board, file, rank, false),
            _ => Self::from_number(variant.board, name.parse().ok()?),
        }
    }

    /// Row and column on a diagram with Black at the top, each from 0.
    #[inline]
    pub fn coordinates(self, board: &Board) -> (u32, u32) {
        let [_, row, column] = board.places[self.index()];
        (row.into(), column.into())
    }

    /// The inverse of [`Self::coordinates`], if that is a playable square.
    pub fn at(board: &Board, row: u32, column: u32) -> Option<Self> {
        let is_playable =
            row < board.side && column < board.side && (row + column) % 2 == u32::from(!board.is_mirrored);
        is_playable.then(|| Self::from_number(board, row * board.side / 2 + column / 2 + 1))?
    }

    /// The square on a file and a rank, each from 0. The square a1 is on White's side, or on Black's if `turned`.
    pub(crate) fn algebraic(board: &Board, file: u8, rank: u8, turned: bool) -> Option<Self> {
        let square = Self::at(board, (board.side - 1).checked_sub(rank.into())?, file.into())?;
        Some(if turned { square.turned(board) } else { square })
    }

    /// The squares of one file, as in [`Self::algebraic`].
    pub(crate) fn on_file(board: &Board, file: u8, turned: bool) -> SquareSet {
        SquareSet(
            (0..board.side as u8).filter_map(|rank| Self::algebraic(board, file, rank, turned)).map(Self::bit).sum(),
        )
    }

    /// The squares strictly between this one and another, as bits, if both are on one row, column or diagonal.
    pub(crate) fn between(self, board: &Board, to: Self) -> Option<u64> {
        let (row, column) = self.coordinates(board);
        let (last_row, last_column) = to.coordinates(board);
        let [rows, columns] = [row.abs_diff(last_row), column.abs_diff(last_column)];
        let towards =
            |start: u32, end: u32, steps: u32| start.wrapping_add_signed(end.cmp(&start) as i32 * steps as i32);
        let passed = |steps| Self::at(board, towards(row, last_row, steps), towards(column, last_column, steps));
        let is_line = rows == columns || rows.min(columns) == 0;
        is_line.then(|| (1..rows.max(columns)).filter_map(passed).map(Self::bit).sum())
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

    /// This square in [`crate::Position::turned`].
    #[inline]
    #[must_use]
    pub fn turned(self, board: &Board) -> Self {
        Self(board.playable.ilog2() as u8 - self.0)
    }

    /// This square in [`crate::Position::seen_by`], and the other way round.
    #[inline]
    #[must_use]
    pub fn seen_by(self, side: Color, board: &Board) -> Self {
        if side == Color::White { self } else { self.turned(board) }
    }
}

/// A set of squares, which iterates by ascending number.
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

    /// The reverse of [`Self::bits`], without the bits that are no squares.
    #[inline]
    pub fn from_bits(board: &Board, bits: u64) -> Self {
        Self(bits & board.playable)
    }

    /// These squares in [`crate::Position::turned`].
    #[inline]
    #[must_use]
    pub fn turned(self, board: &Board) -> Self {
        Self(self.0.reverse_bits() >> board.playable.leading_zeros())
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
