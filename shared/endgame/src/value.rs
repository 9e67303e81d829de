//! What a position is worth, and the byte that stands for that.

use std::fmt;

use blondie_draughts::rules::Goal;

/// The result for the side to move, with best play and no draw rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The game is won after so many plies, however the opponent defends.
    Win(u32),
    /// Neither side can force a win.
    Draw,
    /// The game is lost after so many plies, and cannot be made to last longer.
    Loss(u32),
}

impl Value {
    /// The byte of a position without a move. Each ply before that adds one, so an even byte is a win. 0 is a draw.
    #[inline(always)]
    pub(crate) fn last_byte(goal: Goal) -> u8 {
        1 + u8::from(goal == Goal::GiveAway)
    }

    #[inline(always)]
    pub(crate) fn from_byte(byte: u8, goal: Goal) -> Self {
        let plies = byte.saturating_sub(Self::last_byte(goal)).into();
        match byte {
            0 => Self::Draw,
            _ if byte.is_multiple_of(2) => Self::Win(plies),
            _ => Self::Loss(plies),
        }
    }

    /// The value of a move that leads to a position of this value.
    #[inline(always)]
    #[must_use]
    pub fn before(self) -> Self {
        match self {
            Self::Win(plies) => Self::Loss(plies + 1),
            Self::Draw => Self::Draw,
            Self::Loss(plies) => Self::Win(plies + 1),
        }
    }

    /// 1, 0 or −1.
    pub fn sign(self) -> i32 {
        self.merit().signum()
    }

    /// The plies to the end of a game that is not drawn.
    #[inline(always)]
    pub fn plies(self) -> Option<u32> {
        if let Self::Win(plies) | Self::Loss(plies) = self { Some(plies) } else { None }
    }

    /// Higher for a better value: a quick win, a slow one, a draw, a slow loss, a quick one.
    #[inline(always)]
    pub fn merit(self) -> i32 {
        match self {
            Self::Win(plies) => 1000 - plies as i32,
            Self::Draw => 0,
            Self::Loss(plies) => plies as i32 - 1000,
        }
    }
}

/// `win PLIES`, `draw` or `loss PLIES`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Win(plies) => write!(f, "win {plies}"),
            Self::Draw => f.write_str("draw"),
            Self::Loss(plies) => write!(f, "loss {plies}"),
        }
    }
}
