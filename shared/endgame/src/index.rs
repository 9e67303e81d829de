//! Where a position is in its slice. A slice has all positions with the same material, for one side to move.
//!
//! Each side's men and each side's kings are a group, numbered among all such sets of squares as that side sees the board.
//! The groups are numbered apart, so that a move changes one number. The places in which two pieces would share a square are
//! left empty. Where a king may make only so many moves in a row, each set of kings has a number for each of its streaks.
//! Files depend on this order.

use std::fmt;

use blondie_draughts::rules::Movement;
use blondie_draughts::{Board, Color, Family, Position, Square, SquareSet, Variant};

/// `CHOOSE[k][n]` is the number of ways to pick k of n.
static CHOOSE: [[u32; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut n = 0;
    while n < 64 {
        table[0][n] = 1;
        let mut k = 1;
        while k < 8 && n > 0 {
            table[k][n] = table[k][n - 1] + table[k - 1][n - 1];
            k += 1;
        }
        n += 1;
    }
    table
};

/// The sizes of the four groups: the men of the side to move and of the other, and then their kings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Material(pub [u8; 4]);

impl Material {
    /// [`Self::id`] is below this, with up to six pieces and one on each side.
    pub const IDS: usize = 6 * 6 * 6 * 6;

    /// The materials with so many pieces, and one on each side. No move leads from one to a later one that has other pieces.
    pub fn all(pieces: u32) -> Vec<Self> {
        let of_id = |id: usize| Self([216, 36, 6, 1].map(|unit| (id / unit % 6) as u8));
        let has_both_sides = |&Self([a, b, c, d]): &Self| a + c > 0 && b + d > 0;
        let mut all: Vec<Self> =
            (0..Self::IDS).map(of_id).filter(|own| own.pieces() == pieces).filter(has_both_sides).collect();
        all.sort_by_key(|material| material.men());
        all
    }

    #[inline(always)]
    pub fn id(self) -> usize {
        self.0.iter().fold(0, |id, &count| 6 * id + usize::from(count))
    }

    pub fn pieces(self) -> u32 {
        self.0.iter().copied().map(u32::from).sum()
    }

    pub fn men(self) -> u8 {
        self.0[0] + self.0[1]
    }

    /// These pieces with the other side to move.
    pub fn swapped(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([b, a, d, c])
    }

    /// How many sets each group has. A man never stands on the far row.
    #[inline(always)]
    pub fn sets(self, rules: &Movement) -> [usize; 4] {
        let board = rules.board;
        let squares = |group: usize| if group < 2 { board.squares - board.side / 2 } else { board.squares };
        let sets = |group: usize| CHOOSE[usize::from(self.0[group] & 7)][squares(group) as usize] as usize;
        std::array::from_fn(|group| sets(group) * self.streaks(rules, group))
    }

    /// How many numbers each set of a group has: one for no streak, and one for each streak of each king.
    #[inline(always)]
    fn streaks(self, rules: &Movement, group: usize) -> usize {
        if group < 2 || self.0[group - 2] == 0 { 1 } else { 1 + usize::from(rules.kings.most_steps * self.0[group]) }
    }

    /// The places in the material's slice, a byte each.
    pub fn places(self, variant: Variant) -> usize {
        self.sets(&variant.movement).iter().product()
    }

    /// The position at a place, with Black to move, unless that place is empty.
    pub fn position(self, variant: Variant, mut place: usize) -> Option<Position> {
        let mut groups = [SquareSet::default(); 4];
        let mut streaks = [0; 4];
        for (group, sets) in self.sets(&variant.movement).into_iter().enumerate().rev() {
            let numbers = self.streaks(&variant.movement, group);
            groups[group] = set_of(variant.board, self.0[group], place % sets / numbers);
            streaks[group] = place % numbers;
            place /= sets;
        }
        let [a, b, c, d] = groups;
        let [b, d] = [b, d].map(|set| set.turned(variant.board));
        let position = Position::from_sets(variant, [a, b], [c, d], Color::Black)?;
        Some(position.with_streak_numbers([streaks[2], streaks[3]]))
    }
}

/// As in `1m2k-0m3k`, the side to move first.
impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d] = self.0;
        write!(f, "{a}m{c}k-{b}m{d}k")
    }
}

/// The size of a set of Black's, and its number among those of that size.
#[inline(always)]
pub(crate) fn number_of(board: &Board, set: SquareSet) -> (u8, usize) {
    set.fold((0, 0), |(count, number), square| {
        (count + 1, number + CHOOSE[usize::from(count + 1) & 7][(square.number(board) as usize - 1) & 63] as usize)
    })
}

/// The inverse of [`number_of`].
pub(crate) fn set_of(board: &Board, size: u8, mut number: usize) -> SquareSet {
    let mut set = SquareSet::default();
    for ways in CHOOSE[1..=usize::from(size)].iter().rev() {
        let highest = ways.partition_point(|&ways| ways as usize <= number) - 1;
        number -= ways[highest] as usize;
        set = set | Square::from_number(board, highest as u32 + 1).map(SquareSet::from).unwrap_or_default();
    }
    set
}

/// The slice of a position with at most six pieces, and its place there.
#[inline(always)]
pub(crate) fn locate<F: Family>(position: &Position<F>) -> (Material, usize) {
    let board = position.board();
    let black = position.pieces(Color::Black);
    let white = position.pieces(Color::White);
    let kings = position.kings();
    let of_black = [number_of(board, black - kings), number_of(board, black & kings)];
    let of_white = [number_of(board, (white - kings).turned(board)), number_of(board, (white & kings).turned(board))];
    let [own, other] = if position.turn() == Color::Black { [of_black, of_white] } else { [of_white, of_black] };
    let material = Material([own[0].0, other[0].0, own[1].0, other[1].0]);
    let with_streak = |number: usize, group: usize, side: Color| {
        number * material.streaks(&position.movement(), group) + position.streak_number(side)
    };
    let numbers =
        [own[0].1, other[0].1, with_streak(own[1].1, 2, position.turn()), with_streak(other[1].1, 3, !position.turn())];
    let sets = material.sets(&position.movement());
    (material, numbers.into_iter().zip(sets).fold(0, |place, (number, sets)| place * sets + number))
}

/// Every set of one group, by number.
pub(crate) struct Group {
    /// As Black's, and turned round as White's.
    pub sets: [Vec<SquareSet>; 2],
    /// So many numbers in a row have the same set.
    pub streaks: usize,
}

impl Group {
    pub fn all(variant: Variant, material: Material) -> [Self; 4] {
        std::array::from_fn(|group| {
            let streaks = material.streaks(&variant.movement, group);
            let own: Vec<_> = (0..material.sets(&variant.movement)[group])
                .map(|number| set_of(variant.board, material.0[group], number / streaks))
                .collect();
            let turned = own.iter().map(|set| set.turned(variant.board)).collect();
            Self { sets: [own, turned], streaks }
        })
    }

    /// The position with these men, and the kings that have these numbers in Black's and White's group, if there is one.
    #[inline(always)]
    pub fn position<F: Family>(
        variant: Variant,
        men: [SquareSet; 2],
        kings: [&Self; 2],
        numbers: [usize; 2],
        turn: Color,
    ) -> Option<Position<F>> {
        let position =
            Position::from_sets(F::of(variant), men, [0, 1].map(|side| kings[side].sets[side][numbers[side]]), turn)?;
        Some(position.with_streak_numbers([0, 1].map(|side| numbers[side] % kings[side].streaks)))
    }

    pub fn len(&self) -> usize {
        self.sets[0].len()
    }
}
