//! A variant: rules that have been checked, as a value that positions and games carry.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::str::FromStr;

use crate::family::FamilyName;
use crate::rulebooks;
use crate::rules::Rules;

/// A game of draughts that Blondie can play. The value is one pointer, and dereferences to the game's [`Rules`].
#[derive(Clone, Copy)]
pub struct Variant(&'static Checked);

/// Rules, and the family of generator that plays them.
struct Checked {
    rules: Rules,
    family: FamilyName,
}

/// The one copy of a rulebook, with its family.
macro_rules! shipped {
    ($rulebook:ident, $family:ident) => {{
        static CHECKED: Checked = Checked { rules: rulebooks::$rulebook, family: FamilyName::$family };
        Variant(&CHECKED)
    }};
}

impl Variant {
    /// English checkers: 8x8, men capture only forwards, kings step one square, and any capture may be chosen.
    pub const ENGLISH: Self = shipped!(ENGLISH, Stepping8);
    /// International draughts: 10x10, men capture backwards too, kings fly, and the longest capture is compulsory.
    pub const INTERNATIONAL: Self = shipped!(INTERNATIONAL, Flying10);
    /// Russian draughts: 8x8, kings fly, any capture may be chosen, and a man is crowned in passing.
    pub const RUSSIAN: Self = shipped!(RUSSIAN, Passing8);
    /// Brazilian draughts: the moves of international draughts on 8x8.
    pub const BRAZILIAN: Self = shipped!(BRAZILIAN, Flying8);
    /// Italian draughts: a mirrored 8x8 board, on which a man cannot take a king and the best capture is compulsory.
    pub const ITALIAN: Self = shipped!(ITALIAN, MirroredStepping8);
    /// Frisian draughts: 10x10 with captures along rows and columns too, of which the most valuable is compulsory.
    pub const FRISIAN: Self = shipped!(FRISIAN, Straight10);

    /// Every variant, in the order of [`Rules::code`].
    pub const ALL: [Self; 6] =
        [Self::ENGLISH, Self::INTERNATIONAL, Self::RUSSIAN, Self::BRAZILIAN, Self::ITALIAN, Self::FRISIAN];

    /// The variant with this [`Rules::code`].
    pub fn with_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code)).copied()
    }

    #[inline(always)]
    pub(crate) fn rules(self) -> &'static Rules {
        &self.0.rules
    }

    /// The family whose code [`crate::with_family`] runs for this variant.
    #[inline(always)]
    pub fn family(self) -> FamilyName {
        self.0.family
    }
}

impl Deref for Variant {
    type Target = Rules;

    #[inline(always)]
    fn deref(&self) -> &Rules {
        self.rules()
    }
}

/// Each set of rules is in memory once.
impl PartialEq for Variant {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code.hash(state);
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.names[0])
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A name that no [`Variant`] has.
#[derive(Debug, thiserror::Error)]
#[error("unknown variant {0:?}; this release plays {known}", known = Variant::ALL.map(|known| format!("`{known}`")).join(", "))]
pub struct UnknownVariant(String);

impl FromStr for Variant {
    type Err = UnknownVariant;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_named = |variant: &Self| variant.names.iter().any(|own| own.eq_ignore_ascii_case(name.trim()));
        Self::ALL.into_iter().find(is_named).ok_or_else(|| UnknownVariant(name.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Family;

    #[test]
    fn each_variant_is_at_its_code_and_has_the_moves_of_its_family() {
        for variant in Variant::ALL {
            assert_eq!(Variant::with_code(variant.code), Some(variant));
            assert_eq!(with_family!(variant, F => F::FIXED), Some(&variant.movement));
        }
    }
}
