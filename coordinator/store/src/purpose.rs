//! Why a game is played.

/// Why a game is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// The method learns from the game.
    Selection,
    /// The game measures a generation.
    Curve,
    /// The game is one of a match.
    Match,
    /// The game is one of the closing round.
    Closing,
}

impl Purpose {
    /// Every purpose.
    pub const ALL: [Self; 4] = [Self::Selection, Self::Curve, Self::Match, Self::Closing];

    /// The name in SQL and in PDN.
    pub fn name(self) -> &'static str {
        match self {
            Self::Selection => "selection",
            Self::Curve => "curve",
            Self::Match => "match",
            Self::Closing => "championship",
        }
    }

    /// The purpose that has this [`Self::name`].
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|purpose| purpose.name() == name)
    }
}
