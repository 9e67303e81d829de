//! Networks, SIMD kernels, search and players: everything needed to play one game.
//!
//! ```
//! use blondie_draughts::VariantName;
//! use blondie_engine::{Contestant, Kernel, Pairing, Table};
//!
//! let material = Contestant::new("material,depth=4".parse()?, None)?;
//! let random = Contestant::new("random".parse()?, None)?;
//! let pairing = Pairing::new(VariantName::English, 100, material, random, 7);
//! let record = Table::new(Kernel::best()).play(&pairing);
//! assert_eq!(pairing.replay(&record.moves)?, record);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod architecture;
mod companion;
mod genome;
mod heuristic;
#[allow(unsafe_code)]
mod kernel;
mod linear;
mod mcts;
mod network;
mod pairing;
mod perturbation;
pub mod plain;
mod player;
mod policy;
mod random;
mod scorer;
mod search;
mod seat;
mod table;
mod weight_file;

pub use architecture::{Activation, Architecture, ArchitectureError, Inputs, Kind, Matrix, PolicyShape, Tap};
pub use companion::Companion;
pub use genome::{Genome, GenomeError, GenomeHash};
pub use kernel::{Kernel, KernelError};
pub use pairing::{Contestant, Pairing};
pub use perturbation::Perturbation;
pub use player::{MctsSettings, Player, PlayerError, Sampling, SearchSettings};
pub use policy::{Board, Decision};
pub use random::Random;
pub use search::{Analysis, Worth};
pub use table::{Table, Thought};
pub use weight_file::{WeightFile, WeightFileError};

/// Names the evaluation's arithmetic, the search's tie-break and the fixed opponents. Engines of one version play
/// the same moves; any change that could alter a move needs a new version.
pub const ENGINE_VERSION: u32 = 1;

/// The index of the first of the greatest of some numbers.
fn first_best(numbers: impl Iterator<Item = f64>) -> usize {
    let keep_best = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    numbers.enumerate().reduce(keep_best).map_or(0, |(index, _)| index)
}
