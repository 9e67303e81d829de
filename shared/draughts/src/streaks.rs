//! The rule that one king may make only so many moves in a row, unless it captures or its side has no man.

use crate::{Board, Color, Family, Move, Position, Square};

/// A side's latest moves, if they were all by one king and are limited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Streak {
    pub king: Square,
    pub moves: u8,
}

/// Black's streak and White's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Streaks(pub [Streak; 2]);

impl Streaks {
    #[inline(always)]
    pub(crate) fn turned(self, board: &Board) -> Self {
        let turn = |own: Streak| if own.moves == 0 { own } else { Streak { king: own.king.turned(board), ..own } };
        Self([turn(self.0[1]), turn(self.0[0])])
    }
}

impl<F: Family> Position<F> {
    /// Where the rules keep no streaks, the compiler sees that there are none.
    #[inline(always)]
    pub(crate) fn streaks(&self) -> Streaks {
        if self.movement().kings.most_steps == 0 { Streaks::default() } else { self.streaks }
    }

    /// The king of the side to move that may only capture now, as a bit, or else 0.
    #[inline(always)]
    pub(crate) fn resting_king(&self) -> u64 {
        let Streak { king, moves } = self.streaks().0[self.turn as usize];
        if self.movement().kings.most_steps > 0 && moves == self.movement().kings.most_steps { king.bit() } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn streaks_after(&self, played: Move) -> Streaks {
        let mut streaks = self.streaks();
        if self.movement().kings.most_steps == 0 || self.kings == 0 {
            return streaks;
        }
        let victims = self.victims(played).0;
        let own = &mut streaks.0[self.turn as usize];
        let counts = victims == 0 && self.kings & played.from().bit() != 0 && self.mover & !self.kings != 0;
        let before = if own.king == played.from() { own.moves } else { 0 };
        *own = if counts { Streak { king: played.to(), moves: before + 1 } } else { Streak::default() };
        let other = &mut streaks.0[!self.turn as usize];
        if victims & other.king.bit() != 0 || self.waiter & !self.kings & !victims == 0 {
            *other = Streak::default();
        }
        streaks
    }

    /// A side's kings, the one that is nearest to its own back row first.
    fn kings_in_order(&self, side: Color) -> impl Iterator<Item = Square> {
        let kings = self.pieces(side) & self.kings();
        let is_turned = side == Color::White;
        (if is_turned { kings.turned(self.board()) } else { kings })
            .map(move |king| if is_turned { king.turned(self.board()) } else { king })
    }

    /// Which of its possible streaks a side has. The number is 0 without a streak, and so in every position of most variants.
    #[inline(always)]
    pub fn streak_number(&self, side: Color) -> usize {
        let Streak { king, moves } = self.streaks().0[side as usize];
        let earlier_kings = || self.kings_in_order(side).take_while(|&other| other != king).count();
        if moves == 0 {
            0
        } else {
            earlier_kings() * usize::from(self.movement().kings.most_steps) + usize::from(moves)
        }
    }

    /// These pieces with these [`Self::streak_number`]s, Black's first. With zeros no king has a streak.
    #[inline(always)]
    #[must_use]
    pub fn with_streak_numbers(mut self, numbers: [usize; 2]) -> Self {
        let most = usize::from(self.movement().kings.most_steps);
        let streak = |side: Color| {
            let number = numbers[side as usize].checked_sub(1)?;
            let king = self.kings_in_order(side).nth(number.checked_div(most)?)?;
            Some(Streak { king, moves: (number % most + 1) as u8 })
        };
        self.streaks = Streaks([Color::Black, Color::White].map(|side| streak(side).unwrap_or_default()));
        self
    }
}
