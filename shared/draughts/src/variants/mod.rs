//! The list of variants. Each has one file here, and its lines at the end of this one.

use std::fmt;
use std::str::FromStr;

use crate::variant::Counted;
use crate::{Counting, Facts, Position, Variant};

/// Makes the enum, its list and the macro that goes from a name to a type. Its first argument is a dollar sign, which
/// the inner macro needs.
macro_rules! variants {
    ($d:tt $($(#[$doc:meta])* $file:ident::$variant:ident,)*) => {
        $(pub use $file::$variant;)*

        $(impl Counted for $variant {
            #[inline(never)]
            fn leaves(position: &Position<Self>, depth: u32, counting: Counting) -> u64 {
                crate::perft::leaves(position, depth, counting, &mut Vec::new())
            }
        })*

        /// Names a [`Variant`] at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum VariantName {
            $($(#[$doc])* $variant,)*
        }

        impl VariantName {
            /// Every variant.
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];

            /// See [`Variant::FACTS`].
            pub const fn facts(self) -> Facts {
                match self {
                    $(Self::$variant => $variant::FACTS,)*
                }
            }
        }

        /// Evaluates an expression with a type name bound to the [`Variant`] that a [`VariantName`] names.
        ///
        /// ```
        /// use blondie_draughts::{Variant, VariantName, with_variant};
        ///
        /// assert_eq!(with_variant!(VariantName::English, V => V::SQUARES), 32);
        /// ```
        #[macro_export]
        macro_rules! with_variant {
            ($d name:expr, $d alias:ident => $d body:expr) => {
                match $d name {
                    $($crate::VariantName::$variant => {
                        type $d alias = $crate::$variant;
                        $d body
                    })*
                }
            };
        }
    };
}

impl VariantName {
    /// The variant with this [`Facts::code`].
    pub fn with_code(code: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|variant| variant.facts().code == code)
    }
}

impl fmt::Display for VariantName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().names[0])
    }
}

/// A name that is no [`VariantName`].
#[derive(Debug, thiserror::Error)]
#[error("unknown variant {0:?}; this release plays {known}", known = VariantName::ALL.map(|known| format!("`{known}`")).join(", "))]
pub struct UnknownVariant(String);

impl FromStr for VariantName {
    type Err = UnknownVariant;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_named = |variant: &Self| variant.facts().names.iter().any(|own| own.eq_ignore_ascii_case(name.trim()));
        Self::ALL.into_iter().find(is_named).ok_or_else(|| UnknownVariant(name.into()))
    }
}

mod brazilian;
mod english;
mod frisian;
mod international;
mod italian;
mod russian;

variants! { $
    /// English checkers, on 8x8.
    english::English,
    /// International draughts, on 10x10.
    international::International,
    /// Russian draughts, on 8x8.
    russian::Russian,
    /// Brazilian draughts, on 8x8.
    brazilian::Brazilian,
    /// Italian draughts, on 8x8.
    italian::Italian,
    /// Frisian draughts, on 10x10.
    frisian::Frisian,
}
