//! The families of move generator. Move generation, search and solving are compiled once for each family.
//!
//! Variants whose pieces move alike share a family, whatever their start, draws and notation. A family is a type without
//! data, so its rules are constants in the code. A [`Variant`] can stand in for its family, with rules that are read at run time.

use std::fmt::Debug;
use std::hash::Hash;

use crate::rules::Movement;
use crate::{Move, Position, Variant, generator, rulebooks};

/// The rules that move generation reads.
pub trait Family: Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// The family's rules of moving, unless they are known only at run time.
    const FIXED: Option<&'static Movement>;

    /// The value for one of the family's variants.
    fn of(variant: Variant) -> Self;

    /// The rules of moving.
    fn movement(self) -> &'static Movement;

    /// [`Position::must_capture`].
    #[inline(always)]
    fn can_capture(position: &Position<Self>) -> bool {
        generator::can_capture(position)
    }

    /// [`Position::append_legal_moves`].
    #[inline(always)]
    fn append_legal_moves(position: &Position<Self>, moves: &mut Vec<Move>) {
        position.generate(moves);
    }
}

/// Defines the families, each by a rulebook that has its moves. The first argument is a dollar sign, which the inner macro needs.
macro_rules! families {
    ($d:tt $($(#[$doc:meta])* $name:ident = $rulebook:ident;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $name;

            impl Family for $name {
                const FIXED: Option<&'static Movement> = Some(&rulebooks::$rulebook.movement);

                #[inline(always)]
                fn of(_: Variant) -> Self {
                    Self
                }

                #[inline(always)]
                fn movement(self) -> &'static Movement {
                    &rulebooks::$rulebook.movement
                }
            }
        )*

        /// Names a [`Family`] at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FamilyName {
            $($(#[$doc])* $name,)*
        }

        /// Evaluates an expression with a type name bound to a variant's [`Family`].
        ///
        /// ```
        /// use blondie_draughts::{Position, Variant, with_family};
        ///
        /// let start = Position::start(Variant::ENGLISH);
        /// assert!(with_family!(start.variant(), F => start.in_family::<F>().can_move()));
        /// ```
        #[macro_export]
        macro_rules! with_family {
            ($d variant:expr, $d alias:ident => $d body:expr) => {
                match $d variant.family() {
                    $($crate::family::FamilyName::$name => {
                        type $d alias = $crate::family::$name;
                        $d body
                    })*
                }
            };
        }
    };
}

families! { $
    /// Kings that step, on 8x8.
    Stepping8 = ENGLISH;
    /// Kings that step and are safe from men, on the mirrored 8x8.
    MirroredStepping8 = ITALIAN;
    /// Kings that fly, on 8x8.
    Flying8 = BRAZILIAN;
    /// Kings that fly and men that are crowned in passing, on 8x8.
    Passing8 = RUSSIAN;
    /// Kings that fly, on 10x10.
    Flying10 = INTERNATIONAL;
    /// Kings that fly, and captures along rows and columns, on 10x10.
    Straight10 = FRISIAN;
}

/// The two commonest questions go to the faster code of the variant's family.
impl Family for Variant {
    const FIXED: Option<&'static Movement> = None;

    #[inline(always)]
    fn of(variant: Variant) -> Self {
        variant
    }

    #[inline(always)]
    fn movement(self) -> &'static Movement {
        &self.rules().movement
    }

    fn can_capture(position: &Position) -> bool {
        with_family!(position.variant(), F => F::can_capture(&position.in_family()))
    }

    fn append_legal_moves(position: &Position, moves: &mut Vec<Move>) {
        with_family!(position.variant(), F => F::append_legal_moves(&position.in_family(), moves));
    }
}
