//! The editions of the built-in `master` and `policy`. A stored run goes on against the one that it began with, so none is ever dropped.

/// Which of the built-in networks from self-play a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    /// `master:1`.
    First = 1,
    /// `master:2`.
    Second = 2,
    /// `master:3`.
    Third = 3,
}

impl Edition {
    /// The oldest first.
    pub const ALL: [Self; 3] = [Self::First, Self::Second, Self::Third];
    /// What `master` alone stands for, outside a stored run.
    pub const LATEST: Self = Self::ALL[Self::ALL.len() - 1];

    /// The edition that has brought `policy:2`. The earlier ones have `policy:1`.
    pub const OF_SECOND_POLICY: Self = Self::Third;

    /// The edition with this number.
    pub fn numbered(number: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|&edition| edition as u64 == number)
    }

    /// The edition's name as a player.
    pub fn player(self) -> &'static str {
        match self {
            Self::First => "master:1",
            Self::Second => "master:2",
            Self::Third => "master:3",
        }
    }
}
