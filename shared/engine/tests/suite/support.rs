//! What the tests of the engine share.

use blondie_draughts::{Color, Position, Variant};
use blondie_engine::{Architecture, Contestant, Engine, Genome, Kernel, Random};

pub fn engine() -> Engine {
    Engine::new(Kernel::best())
}

pub fn ties(seed: u64) -> Random {
    Random::new(seed, 0, "ties", 0)
}

pub fn player(name: &str, variant: Variant) -> Contestant {
    Contestant::built_in(name, variant).unwrap()
}

pub fn english(fen: &str) -> Position {
    Position::from_fen(Variant::english(), fen).unwrap()
}

/// A genome whose weights are within ±`spread`.
pub fn random_genome(architecture: &Architecture, spread: f64, seed: u64) -> Genome {
    let mut random = Random::new(seed, 0, "genome", 0);
    let weights: Vec<f32> =
        (0..architecture.weight_count()).map(|_| ((2.0 * random.uniform() - 1.0) * spread) as f32).collect();
    Genome::new(architecture, 1.0 + 2.0 * random.uniform() as f32, &weights).unwrap()
}

/// The positions of a random game, to its very end or for 200 plies.
pub fn random_game(variant: Variant, seed: u64) -> Vec<Position> {
    let mut random = Random::new(seed, 0, "line", 0);
    let next = |position: &Position| {
        let legal = position.legal_moves();
        legal.get(random.below(legal.len())).map(|&played| position.after(played))
    };
    std::iter::successors(Some(Position::start(variant)), next).take(200).collect()
}

/// One side's lead in men, where a king is worth so many.
pub fn lead(position: &Position, side: Color, king: f64) -> f64 {
    let worth = |square| if position.kings().contains(square) { king } else { 1.0 };
    position.pieces(side).map(worth).sum::<f64>() - position.pieces(!side).map(worth).sum::<f64>()
}
