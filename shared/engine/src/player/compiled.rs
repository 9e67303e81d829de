//! The searches as this crate has compiled them, once for each board.
//!
//! Generic code is compiled again by each crate that calls it, with that crate's settings. A call through these pointers
//! spares the callers that work, and is as fast from any of them.

use std::any::Any;
use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, Move, Position, Variant, VariantName, with_variant};

use super::loaded::LoadedPlayer;
use crate::evaluation::Lane;
use crate::random::Random;
use crate::search::{Analysis, Choice, Evaluator, Listener};
use crate::spec::{Player, SearchSettings};

type Choose<V> = fn(&mut LoadedPlayer, Player, &[Position<V>], &[Move], &mut Random, &AtomicBool) -> usize;
type Compete<V> =
    fn(&mut LoadedPlayer, SearchSettings, &[Position<V>], &[Move], &mut Random, &AtomicBool, Listener<'_>) -> Choice;

type ChooseIn<V> = fn(&mut LoadedPlayer, &Lane<'_>, &Position<V>, &[Move], &AtomicBool) -> Option<usize>;

pub(super) struct Compiled<V> {
    pub choose: Choose<V>,
    pub choose_in: ChooseIn<V>,
    pub analyse_in: fn(&mut LoadedPlayer, &Lane<'_>, &Position<V>, &AtomicBool) -> Option<Analysis>,
    pub compete: Compete<V>,
    pub analyse: fn(&mut LoadedPlayer, Player, &Position<V>, &AtomicBool) -> Option<Analysis>,
    pub value: fn(&mut Evaluator, &Position<V>, Color) -> f64,
}

impl<V: Variant> Compiled<V> {
    const ALL: Self = Self {
        choose: LoadedPlayer::choose,
        choose_in: LoadedPlayer::choose_in,
        analyse_in: LoadedPlayer::analyse_in,
        compete: LoadedPlayer::compete,
        analyse: LoadedPlayer::analyse,
        value: Evaluator::value,
    };
}

fn compiled_for(variant: VariantName) -> &'static dyn Any {
    with_variant!(variant, V => {
        static COMPILED: Compiled<V> = Compiled::ALL;
        &COMPILED
    })
}

#[inline]
pub(super) fn compiled<V: Variant>() -> &'static Compiled<V> {
    compiled_for(V::NAME).downcast_ref().expect("a variant's name leads to its type")
}
