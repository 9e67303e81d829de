//! The searches as this crate has compiled them, once for each board.
//!
//! Generic code is compiled again by each crate that calls it, with that crate's settings. A call through these pointers
//! spares the callers that work, and is as fast from any of them.

use std::any::Any;
use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, English, International, Move, Position, Variant};

use super::loaded::LoadedPlayer;
use crate::random::Random;
use crate::search::{Analysis, Choice, Evaluator, Listener};
use crate::spec::{Player, SearchSettings};

type Choose<V> = fn(&mut LoadedPlayer, Player, &[Position<V>], &[Move], &mut Random, &AtomicBool) -> usize;
type Compete<V> =
    fn(&mut LoadedPlayer, SearchSettings, &[Position<V>], &[Move], &mut Random, &AtomicBool, Listener<'_>) -> Choice;

pub(super) struct Compiled<V> {
    pub choose: Choose<V>,
    pub compete: Compete<V>,
    pub analyse: fn(&mut LoadedPlayer, Player, &Position<V>) -> Option<Analysis>,
    pub value: fn(&mut Evaluator, &Position<V>, Color) -> f64,
}

static ENGLISH: Compiled<English> = Compiled::ALL;
static INTERNATIONAL: Compiled<International> = Compiled::ALL;

impl<V: Variant> Compiled<V> {
    const ALL: Self = Self {
        choose: LoadedPlayer::choose,
        compete: LoadedPlayer::compete,
        analyse: LoadedPlayer::analyse,
        value: Evaluator::value,
    };
}

#[inline]
pub(super) fn compiled<V: Variant>() -> &'static Compiled<V> {
    let boards: [&dyn Any; 2] = [&ENGLISH, &INTERNATIONAL];
    boards.into_iter().find_map(|board| board.downcast_ref()).expect("each board is listed")
}
