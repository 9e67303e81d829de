//! The ways to choose the tuples of an n-tuple network.

use std::fmt;
use std::str::FromStr;

use blondie_draughts::{Board, Square, Variant};

use super::{Architecture, ArchitectureError, Kind, Tuple};
use crate::random::Random;

const LONGEST: u32 = 8;
/// So many weights fit in one message between a coordinator and a worker.
const MOST_WEIGHTS: usize = 2_000_000;

/// The tuples of a network, as a user writes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tuples {
    /// `straight:LENGTH` is every stretch of so many squares along a diagonal.
    Straight(u32),
    /// `snakes:COUNTxLENGTH[:SEED]` are random walks along the diagonals. The same text always gives the same walks.
    #[allow(missing_docs)]
    Snakes { count: u32, length: u32, seed: u32 },
    /// Lists of squares, such as `[[1, 5], [2, 6, 9]]`.
    Listed(Vec<Vec<u32>>),
}

impl FromStr for Tuples {
    type Err = ArchitectureError;

    fn from_str(text: &str) -> Result<Self, ArchitectureError> {
        let text = text.to_ascii_lowercase().replace(char::is_whitespace, "").replace('×', "x");
        let number = |text: &str| text.parse().or(Err(ArchitectureError::TupleText));
        match text.split(':').collect::<Vec<_>>()[..] {
            ["straight", length] => Ok(Self::Straight(number(length)?)),
            ["snakes", size, ref seed @ ..] if seed.len() < 2 => {
                let (count, length) = size.split_once('x').ok_or(ArchitectureError::TupleText)?;
                let seed = seed.first().map_or(Ok(1), |seed| number(seed))?;
                Ok(Self::Snakes { count: number(count)?, length: number(length)?, seed })
            }
            _ => serde_json::from_str(&text.replace(",]", "]")).map(Self::Listed).or(Err(ArchitectureError::TupleText)),
        }
    }
}

impl fmt::Display for Tuples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Straight(length) => write!(f, "straight:{length}"),
            Self::Snakes { count, length, seed: 1 } => write!(f, "snakes:{count}x{length}"),
            Self::Snakes { count, length, seed } => write!(f, "snakes:{count}x{length}:{seed}"),
            Self::Listed(lists) => write!(f, "{lists:?}"),
        }
    }
}

/// The square so many rows and columns away, if there is one.
fn shifted(board: &Board, square: Square, [down, right]: [i32; 2]) -> Option<Square> {
    let (row, column) = square.coordinates(board);
    Square::at(board, row.checked_add_signed(down)?, column.checked_add_signed(right)?)
}

/// A network reads each tuple from both sides of the board. So of two stretches that are each other's image, one is enough.
fn straight(board: &Board, length: u32) -> Vec<Vec<u32>> {
    let mut lists: Vec<Vec<u32>> = Vec::new();
    for (square, right) in Square::all(board).flat_map(|square| [(square, -1), (square, 1)]) {
        let along = (0..length as i32).map(|step| Some(shifted(board, square, [step, step * right])?.number(board)));
        let Some(list) = along.collect::<Option<Vec<u32>>>() else { continue };
        let image = Vec::from_iter(list.iter().rev().map(|number| board.squares + 1 - number));
        if !lists.contains(&list) && !lists.contains(&image) {
            lists.push(list);
        }
    }
    lists
}

/// The first squares that a random walk visits.
fn snake(board: &Board, length: u32, random: &mut Random) -> Vec<u32> {
    let squares = Vec::from_iter(Square::all(board));
    let mut here = squares[random.below(squares.len())];
    let mut list = Vec::new();
    while list.len() < length as usize {
        if !list.contains(&here.number(board)) {
            list.push(here.number(board));
        }
        here = shifted(board, here, [(); 2].map(|()| [-1, 1][random.below(2)])).unwrap_or(here);
    }
    list
}

impl Tuples {
    fn lists(&self, board: &Board) -> Result<Vec<Vec<u32>>, ArchitectureError> {
        match *self {
            Self::Straight(length @ 1..=LONGEST) => Ok(straight(board, length)),
            Self::Snakes { count: count @ 1..=Tuple::MOST, length: length @ 1..=LONGEST, seed } => {
                let mut random = Random::new(seed.into(), 0, "snakes", 0);
                Ok((0..count).map(|_| snake(board, length, &mut random)).collect())
            }
            Self::Listed(ref lists) => Ok(lists.clone()),
            Self::Straight(_) | Self::Snakes { .. } => Err(ArchitectureError::Tuples),
        }
    }
}

impl Architecture {
    /// A [`Kind::NTuple`] network.
    pub fn n_tuple(variant: Variant, tuples: &Tuples) -> Result<Self, ArchitectureError> {
        let lists = tuples.lists(variant.board)?;
        let is_sized = |list: &Vec<u32>| (1..=LONGEST as usize).contains(&list.len());
        if !(1..=Tuple::MOST as usize).contains(&lists.len()) || !lists.iter().all(is_sized) {
            return Err(ArchitectureError::Tuples);
        }
        let squares = variant.board.squares;
        for list in &lists {
            let is_wrong =
                |(place, number): (usize, &u32)| !(1..=squares).contains(number) || list[..place].contains(number);
            if list.iter().enumerate().any(is_wrong) {
                return Err(ArchitectureError::TupleSquares(list.clone(), squares));
            }
        }
        let tuples = lists.iter().map(|list| Tuple(list.iter().map(|&number| number as u8).collect())).collect();
        let network = Self { kind: Kind::NTuple, tuples, ..Self::linear(variant) };
        if network.table_weights() <= MOST_WEIGHTS { Ok(network) } else { Err(ArchitectureError::Tuples) }
    }

    /// The tuples of an n-tuple network. Their tables come in this order among a genome's weights.
    pub fn tuples(&self) -> &[Tuple] {
        &self.tuples
    }

    /// [`Self::tuples`] as lists of squares.
    pub fn listed_tuples(&self) -> Tuples {
        Tuples::Listed(self.tuples.iter().map(|tuple| tuple.0.iter().map(|&number| number.into()).collect()).collect())
    }

    /// The weights in all tuples' tables.
    pub(super) fn table_weights(&self) -> usize {
        self.tuples.iter().map(Tuple::table_size).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn network(text: &str, variant: Variant) -> Result<Architecture, ArchitectureError> {
        Architecture::n_tuple(variant, &text.parse()?)
    }

    #[test]
    fn straight_tuples_cover_each_stretch_once_with_their_images() {
        // 8x8 has 49 pairs of neighbours, and the middle pair is its own image. 10x10 has 81.
        for (text, variant, count) in [
            ("straight:1", Variant::english(), 16),
            ("straight:2", Variant::english(), 25),
            ("Straight: 3", Variant::english(), 18),
            ("straight:2", Variant::international(), 41),
        ] {
            assert_eq!(network(text, variant).unwrap().tuples().len(), count, "{text}");
        }
        assert_eq!(network("straight:2", Variant::english()).unwrap().weight_count(), 25 * 25 + 1);
    }

    /// A stored run has only the text.
    #[test]
    fn snakes_never_change() {
        let snakes = |text| network(text, Variant::english()).unwrap().listed_tuples().to_string();
        assert_eq!(snakes("snakes:2x4"), "[[18, 22, 17, 21], [16, 19, 15, 23]]");
        assert_ne!(snakes("snakes:2x4:2"), snakes("snakes:2x4"));
    }

    #[test]
    fn texts_round_trip_and_wrong_ones_are_refused() {
        for text in ["straight:2", "snakes:12x6", "snakes:3x4:9", "[[1, 5], [2, 6, 9]]"] {
            assert_eq!(text.parse::<Tuples>().unwrap().to_string(), text);
        }
        let error = |text| network(text, Variant::english()).unwrap_err();
        for text in ["", "straight", "snakes:4", "[1, 2]", "[[-1]]"] {
            assert_eq!(error(text), ArchitectureError::TupleText, "{text}");
        }
        for text in ["[]", "[[]]", "straight:0", "straight:9", "snakes:6x8", "snakes:257x1"] {
            assert_eq!(error(text), ArchitectureError::Tuples, "{text}");
        }
        assert_eq!(error("[[1, 33]]"), ArchitectureError::TupleSquares(vec![1, 33], 32));
        assert_eq!(error("[[4, 4]]"), ArchitectureError::TupleSquares(vec![4, 4], 32));
    }
}
