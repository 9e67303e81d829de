//! The scheduler is tested call by call, and over long simulations.

mod calls;
mod sharing;
mod simulation;

use blondie_draughts::GameRecord;
use blondie_engine::{Engine, Kernel};
use blondie_methods::{Config, Evolution, Round};
use blondie_store::Purpose;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::*;
use crate::jobs::Games;

/// A round of 150 games.
fn first_round() -> Round {
    Evolution::new(&Config::preset("blondie-1999").unwrap()).plan()
}

fn record_of(round: &Round, game: usize) -> GameRecord {
    Engine::new(Kernel::best()).play(&round.games[game].pairing)
}

fn jobs_of(round: &Round, purpose: Purpose) -> Arc<Games> {
    Arc::new(Games { round: Arc::new(round.clone()), purpose })
}

/// The products of a batch of so many games, which all have one record.
fn products(record: &GameRecord, games: usize) -> Vec<Product> {
    vec![Product::Game(record.clone()); games]
}
