//! Networks, SIMD kernels, search and players: everything needed to play one game.
//!
//! ```
//! use blondie_draughts::Variant;
//! use blondie_engine::{Contestant, Kernel, Pairing, Engine};
//!
//! let material = Contestant::new("material,depth=4".parse()?, None)?;
//! let random = Contestant::new("random".parse()?, None)?;
//! let pairing = Pairing::new(Variant::english(), 100, material, random, 7);
//! let record = Engine::new(Kernel::best()).play(&pairing);
//! assert_eq!(pairing.replay(&record.moves)?, record);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each layer uses only those after it: player, search, evaluation, kernel, network, spec.
mod evaluation;
#[allow(unsafe_code)]
mod kernel;
mod network;
mod player;
mod random;
mod search;
mod spec;

pub use evaluation::{Afterstates, Decision, Lane, Model, ModelFailed, PolicyBoard};
pub use kernel::{Kernel, KernelError, Vectorised};
pub use network::{
    Activation, Architecture, ArchitectureError, Genome, GenomeError, GenomeHash, Incremental, Inputs, Kind, Matrix,
    Perturbation, PolicyShape, Tap, Tuple, Tuples, WeightFile, WeightFileError,
};
pub use player::{
    Abilities, Contestant, Engine, Fingerprint, FriendlyGame, InteractiveEngine, Pairing, Probes, RunModel, ScoreCurve,
    ScoreScale, Trial, UsersModel, check_hash_memory, free_memory,
};
pub use random::Random;
pub use search::{Analysis, Choice, MoveValue, plain};
pub use spec::{
    Clock, Edition, MctsSettings, Player, PlayerError, PlayerOption, PlayerSource, PlayerSpec, Sampling,
    SearchSettings, how_to_train,
};

/// Names the evaluation's arithmetic, the search's tie-break and the fixed opponents. Engines of one version play
/// the same moves; any change that could alter a move needs a new version.
pub const ENGINE_VERSION: u32 = 1;
