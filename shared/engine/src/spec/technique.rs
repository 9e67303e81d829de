//! The parts of the tournament search that can be left out, to measure what each gains.

use super::error::PlayerError;

/// One part of the tournament search. `docs/search.md` describes each.
#[derive(Clone, Copy)]
pub(crate) enum Technique {
    Table,
    History,
    NarrowWindows,
    Aspiration,
    Reductions,
    Futility,
    Probcut,
    Endings,
    Pacing,
}

/// In the order of [`Technique`].
const NAMES: [&str; 9] =
    ["table", "history", "narrow-windows", "aspiration", "reductions", "futility", "probcut", "endings", "pacing"];

/// The techniques that a player does without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct LeftOut(u16);

impl LeftOut {
    /// Adds those that a text names, with `+` between them.
    pub(super) fn and(self, names: &str) -> Result<Self, PlayerError> {
        names.split('+').try_fold(self, |Self(bits), name| {
            let place = NAMES.iter().position(|known| *known == name.trim());
            Ok(Self(bits | 1 << place.ok_or_else(|| PlayerError::Technique(NAMES.join(", ")))?))
        })
    }

    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().enumerate().filter(move |(place, _)| self.0 >> place & 1 == 1).map(|(_, name)| name)
    }

    #[inline(always)]
    pub fn keeps(self, technique: Technique) -> bool {
        self.0 >> technique as u16 & 1 == 0
    }
}
