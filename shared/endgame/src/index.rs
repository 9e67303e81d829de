//! Where a position is in its slice. A slice has all positions with the same material, for one side to move.
//!
//! Each side's men and each side's kings are a group, numbered among all such sets of squares as that side sees the board.
//! The groups are numbered apart, so that a move changes one number. The places in which two pieces would share a square are
//! left empty. Where a king may make only so many moves in a row, each set of kings has a number for each of its streaks.
//! Files depend on this order.

use std::fmt;

use blondie_draughts::{Color, Position, Square, SquareSet, Variant, VariantName, with_variant};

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

    /// Those with so many pieces, and one on each side. No move leads from one to a later one that has other pieces.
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

    /// The same pieces with the other side to move.
    pub fn swapped(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([b, a, d, c])
    }

    /// How many sets each group has. A man never stands on the far row.
    #[inline(always)]
    pub fn sets<V: Variant>(self) -> [usize; 4] {
        let squares = |group: usize| if group < 2 { V::SQUARES - V::SIDE / 2 } else { V::SQUARES };
        let sets = |group: usize| CHOOSE[usize::from(self.0[group] & 7)][squares(group) as usize] as usize;
        std::array::from_fn(|group| sets(group) * self.streaks::<V>(group))
    }

    /// How many numbers each set of a group has.
    #[inline(always)]
    fn streaks<V: Variant>(self, group: usize) -> usize {
        if group < 2 { 1 } else { Position::<V>::streak_count(self.0[group - 2], self.0[group]) }
    }

    /// The places in its slice, a byte each.
    pub fn places(self, variant: VariantName) -> usize {
        with_variant!(variant, V => self.sets::<V>().iter().product())
    }

    /// The position at a place, with Black to move, unless that place is empty.
    pub fn position<V: Variant>(self, mut place: usize) -> Option<Position<V>> {
        let mut groups = [SquareSet::default(); 4];
        let mut streaks = [0; 4];
        for (group, sets) in self.sets::<V>().into_iter().enumerate().rev() {
            groups[group] = set_of::<V>(self.0[group], place % sets / self.streaks::<V>(group));
            streaks[group] = place % self.streaks::<V>(group);
            place /= sets;
        }
        let [a, b, c, d] = groups;
        let position = Position::from_sets([a, b.turned::<V>()], [c, d.turned::<V>()], Color::Black)?;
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
pub(crate) fn number_of<V: Variant>(set: SquareSet) -> (u8, usize) {
    set.fold((0, 0), |(count, number), square| {
        (count + 1, number + CHOOSE[usize::from(count + 1) & 7][(square.number::<V>() as usize - 1) & 63] as usize)
    })
}

/// The inverse of [`number_of`].
pub(crate) fn set_of<V: Variant>(size: u8, mut number: usize) -> SquareSet {
    let mut set = SquareSet::default();
    for ways in CHOOSE[1..=usize::from(size)].iter().rev() {
        let highest = ways.partition_point(|&ways| ways as usize <= number) - 1;
        number -= ways[highest] as usize;
        set = set | Square::from_number::<V>(highest as u32 + 1).map(SquareSet::from).unwrap_or_default();
    }
    set
}

/// A position's slice, and its place there. It has at most six pieces.
#[inline(always)]
pub(crate) fn locate<V: Variant>(position: &Position<V>) -> (Material, usize) {
    let black = position.pieces(Color::Black);
    let white = position.pieces(Color::White);
    let kings = position.kings();
    let of_black = [number_of::<V>(black - kings), number_of::<V>(black & kings)];
    let of_white = [number_of::<V>((white - kings).turned::<V>()), number_of::<V>((white & kings).turned::<V>())];
    let [own, other] = if position.turn() == Color::Black { [of_black, of_white] } else { [of_white, of_black] };
    let kings = |[(men, _), (kings, number)]: [(u8, usize); 2], side| {
        (kings, number * Position::<V>::streak_count(men, kings) + position.streak_number(side))
    };
    let groups = [own[0], other[0], kings(own, position.turn()), kings(other, !position.turn())];
    let material = Material(groups.map(|(count, _)| count));
    (material, groups.into_iter().zip(material.sets::<V>()).fold(0, |place, ((_, number), sets)| place * sets + number))
}

/// Every set of one group, by number.
pub(crate) struct Group {
    /// As Black's, and turned round as White's.
    pub sets: [Vec<SquareSet>; 2],
    /// So many numbers in a row have the same set.
    pub streaks: usize,
}

impl Group {
    pub fn all<V: Variant>(material: Material) -> [Self; 4] {
        std::array::from_fn(|group| {
            let streaks = material.streaks::<V>(group);
            let own: Vec<_> = (0..material.sets::<V>()[group])
                .map(|number| set_of::<V>(material.0[group], number / streaks))
                .collect();
            let turned = own.iter().map(|set| set.turned::<V>()).collect();
            Self { sets: [own, turned], streaks }
        })
    }

    /// The position with these men, and the kings that have these numbers in Black's and White's group, if there is one.
    #[inline(always)]
    pub fn position<V: Variant>(
        men: [SquareSet; 2],
        kings: [&Self; 2],
        numbers: [usize; 2],
        turn: Color,
    ) -> Option<Position<V>> {
        let position = Position::from_sets(men, [0, 1].map(|side| kings[side].sets[side][numbers[side]]), turn)?;
        Some(position.with_streak_numbers([0, 1].map(|side| numbers[side] % kings[side].streaks)))
    }

    pub fn len(&self) -> usize {
        self.sets[0].len()
    }
}
