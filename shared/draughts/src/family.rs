//! The families of move generator. Move generation, search and solving are compiled once for each family.
//!
//! Variants whose pieces move alike share a family, whatever their start, draws and notation. Most families are types without
//! data, so their rules are constants in the code. [`General`] plays all other rules, and reads them at run time.
//! A [`Variant`] can stand in for its family.

use std::fmt::Debug;
use std::hash::Hash;

use crate::rules::{Captures, Crowning, Goal, Kings, Landing, Men, Movement, Priority};
use crate::{Board, Move, Position, Variant, generator};

/// The rules that move generation reads.
pub trait Family: Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// The family's rules of moving, unless they are known only at run time.
    const FIXED: Option<&'static Movement>;

    /// The value for one of the family's variants.
    fn of(variant: Variant) -> Self;

    /// The rules of moving.
    fn movement(self) -> &'static Movement;

    /// The four diagonals as bit offsets: up-left, up-right, down-left, down-right. Stored games depend on this order.
    #[inline(always)]
    fn diagonals(self) -> [i8; 4] {
        self.movement().board.diagonals
    }

    /// [`Position::can_capture`].
    #[inline(always)]
    fn can_capture(position: &Position<Self>) -> bool {
        !position.is_won_by_crowning() && generator::can_capture(position)
    }

    /// [`Position::append_legal_moves`].
    #[inline(always)]
    fn append_legal_moves(position: &Position<Self>, moves: &mut Vec<Move>) {
        position.generate(moves);
    }
}

/// Defines the families, each by its moves. The first argument is a dollar sign, which the inner macro needs.
macro_rules! families {
    ($d:tt $($(#[$doc:meta])* $name:ident = $movement:expr;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $name;

            impl Family for $name {
                const FIXED: Option<&'static Movement> = Some(&$movement);

                #[inline(always)]
                fn of(_: Variant) -> Self {
                    Self
                }

                #[inline(always)]
                fn movement(self) -> &'static Movement {
                    const { &$movement }
                }
            }
        )*

        /// Names a [`Family`] at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FamilyName {
            $($(#[$doc])* $name,)*
            /// Any other rules.
            General,
        }

        const FIXED_FAMILIES: &[(Movement, FamilyName)] = &[$(($movement, FamilyName::$name),)*];

        /// Evaluates an expression with a type name bound to a variant's [`Family`].
        ///
        /// ```
        /// use blondie_draughts::{Position, Variant, with_family};
        ///
        /// let start = Position::start(Variant::english());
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
                    $crate::family::FamilyName::General => {
                        type $d alias = $crate::family::General;
                        $d body
                    }
                }
            };
        }
    };
}

const ENGLISH: Movement = Movement {
    board: &Board::new(8, false, 8),
    men: Men { capture_backwards: false, take_kings: true, crowning: Crowning::EndsMove },
    kings: Kings { fly: false, landing: Landing::Anywhere, most_steps: 0 },
    captures: Captures { compulsory: true, remove_at_once: false, straight: false, priority: &[] },
    goal: Goal::LastMove,
};

const ITALIAN: Movement = Movement {
    board: &Board::new(8, true, 8),
    men: Men { take_kings: false, ..ENGLISH.men },
    captures: Captures {
        priority: &[Priority::Most, Priority::ByKing, Priority::MostKings, Priority::KingsFirst],
        ..ENGLISH.captures
    },
    ..ENGLISH
};

const BRAZILIAN: Movement = Movement {
    men: Men { capture_backwards: true, take_kings: true, crowning: Crowning::AtEnd },
    kings: Kings { fly: true, ..ENGLISH.kings },
    captures: Captures { priority: &[Priority::Most], ..ENGLISH.captures },
    ..ENGLISH
};

const RUSSIAN: Movement =
    Movement { men: Men { crowning: Crowning::InPassing, ..BRAZILIAN.men }, captures: ENGLISH.captures, ..BRAZILIAN };

const INTERNATIONAL: Movement = Movement { board: &Board::new(10, false, 10), ..BRAZILIAN };

const FRISIAN: Movement = Movement {
    kings: Kings { most_steps: 3, ..BRAZILIAN.kings },
    captures: Captures { straight: true, priority: &[Priority::Value, Priority::ByKing], ..ENGLISH.captures },
    ..INTERNATIONAL
};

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

impl FamilyName {
    /// The family for some rules on a [wide](Board::wide) board, and those rules on the family's own board.
    pub(crate) fn for_movement(wanted: Movement) -> (Movement, Self) {
        let widened = |own: Movement| Movement { board: Board::wide(own.board.side, own.board.is_mirrored), ..own };
        FIXED_FAMILIES.iter().copied().find(|&(own, _)| widened(own) == wanted).unwrap_or((wanted, Self::General))
    }
}

/// The family of all rules that have none of their own. Its boards are wide, so at least their diagonals are constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct General(Variant);

impl Family for General {
    const FIXED: Option<&'static Movement> = None;

    #[inline(always)]
    fn of(variant: Variant) -> Self {
        Self(variant)
    }

    #[inline(always)]
    fn movement(self) -> &'static Movement {
        self.0.movement()
    }

    #[inline(always)]
    fn diagonals(self) -> [i8; 4] {
        INTERNATIONAL.board.diagonals
    }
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
