//! The families of move generator. Move generation, search and solving are compiled once for each family.
//!
//! Variants whose pieces move alike share a family, whatever their start, draws and notation. A closed family is a type without
//! data, so all its rules are constants in the code. An open family has only some constants, and reads its other rules at run
//! time. A [`Variant`] can stand in for its family.

use std::convert::identity;
use std::fmt::Debug;
use std::hash::Hash;

use crate::rules::{Captures, Crowning, Goal, Kings, Landing, Men, Movement, Priority};
use crate::{Board, Move, Position, Variant, generator};

/// The rules that move generation reads.
pub trait Family: Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// Whether the faster of the two generators plays all the family's variants.
    const IS_STEPPING: bool;

    /// The value for one of the family's variants.
    fn of(variant: Variant) -> Self;

    /// The rules of moving. Callers read only single fields, and the compiler drops the rest of the copy.
    fn movement(self) -> Movement;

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

/// Defines the families. The first argument is a dollar sign, which the inner macro needs.
macro_rules! families {
    (
        $d:tt
        closed { $($(#[$closed_doc:meta])* $closed:ident = $movement:expr;)* }
        open { $($(#[$open_doc:meta])* $open:ident = $narrowed:ident;)* }
    ) => {
        $(
            $(#[$closed_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $closed;

            impl Family for $closed {
                const IS_STEPPING: bool = $movement.is_stepping();

                #[inline(always)]
                fn of(_: Variant) -> Self {
                    Self
                }

                #[inline(always)]
                fn movement(self) -> Movement {
                    $movement
                }
            }
        )*

        $(
            $(#[$open_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $open(Variant);

            impl Family for $open {
                // Frisian rules stand for all those that the stepping generator cannot play.
                const IS_STEPPING: bool = $narrowed(FRISIAN).is_stepping();

                #[inline(always)]
                fn of(variant: Variant) -> Self {
                    Self(variant)
                }

                #[inline(always)]
                fn movement(self) -> Movement {
                    $narrowed(self.0.movement())
                }

                /// An open family's boards are all [wide](Board::wide).
                #[inline(always)]
                fn diagonals(self) -> [i8; 4] {
                    INTERNATIONAL.board.diagonals
                }
            }
        )*

        /// Names a [`Family`] at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FamilyName {
            $($(#[$closed_doc])* $closed,)*
            $($(#[$open_doc])* $open,)*
        }

        impl FamilyName {
            /// The first family that plays some rules on a [wide](Board::wide) board, and those rules on the family's own board.
            pub(crate) fn for_movement(wanted: Movement) -> (Movement, Self) {
                let widened = |own: Movement| Movement { board: Board::wide(own.board.side, own.board.is_mirrored), ..own };
                let families = [$(($movement, Self::$closed),)* $(($narrowed(wanted), Self::$open),)*];
                families.into_iter().find(|&(own, _)| widened(own) == wanted).expect("the last family plays any rules")
            }
        }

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
                    $($crate::family::FamilyName::$closed => {
                        type $d alias = $crate::family::$closed;
                        $d body
                    })*
                    $($crate::family::FamilyName::$open => {
                        type $d alias = $crate::family::$open;
                        $d body
                    })*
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

/// Some rules without captures along rows and columns, and without a limit on a king's moves.
#[inline(always)]
const fn diagonal(mut own: Movement) -> Movement {
    own.captures.straight = false;
    own.kings.most_steps = 0;
    own
}

/// The nearest rules that the stepping generator plays.
#[inline(always)]
const fn stepping(mut own: Movement) -> Movement {
    own.kings.fly = false;
    own.men.capture_backwards = false;
    if matches!(own.men.crowning, Crowning::InPassing) {
        own.men.crowning = Crowning::EndsMove;
    }
    diagonal(own)
}

families! { $
    closed {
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
    open {
        /// Kings that step, and men that capture only diagonally forwards.
        AnyStepping = stepping;
        /// Captures along diagonals only, and kings that may move as often as they like.
        AnyDiagonal = diagonal;
        /// Any rules.
        General = identity;
    }
}

/// The two commonest questions go to the faster code of the variant's family.
impl Family for Variant {
    const IS_STEPPING: bool = false;

    #[inline(always)]
    fn of(variant: Variant) -> Self {
        variant
    }

    #[inline(always)]
    fn movement(self) -> Movement {
        self.rules().movement
    }

    fn can_capture(position: &Position) -> bool {
        with_family!(position.variant(), F => F::can_capture(&position.in_family()))
    }

    fn append_legal_moves(position: &Position, moves: &mut Vec<Move>) {
        with_family!(position.variant(), F => F::append_legal_moves(&position.in_family(), moves));
    }
}
