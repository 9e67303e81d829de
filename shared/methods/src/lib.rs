//! The methods of evolution, their configuration and their presets.
//!
//! An [`Evolution`] is a pure state machine. It plans a [`Round`] of games, takes their records, and plans the next.
//! So does a [`Match`]. Who plays the games, and in what order, is not its business.
//!
//! ```
//! use blondie_engine::{Engine, Kernel};
//! use blondie_methods::{Config, Evolution};
//!
//! let config = Config::preset("blondie-1999")?.with(&["search.depth=2".parse()?])?;
//! let (mut evolution, mut engine) = (Evolution::new(&config), Engine::new(Kernel::best()));
//! let generation = evolution.play_generation(|game| engine.play(&game.pairing));
//! assert_eq!((generation.number, generation.games, generation.standings.len()), (1, 150, 30));
//! # Ok::<(), blondie_methods::ConfigError>(())
//! ```

mod ballots;
mod checkpoint;
mod closing;
mod config;
mod curve;
mod error;
mod evolution;
mod fitness;
mod history;
mod individual;
mod input;
mod learner;
mod matches;
mod method;
mod openings;
mod optimiser;
mod pair;
mod planner;
mod presets;
mod registry;
mod round;
mod settings;
mod stop;
mod study;
mod surrogate;

pub use checkpoint::CheckpointError;
pub use config::{Config, Outline, Setting, definitions};
pub use curve::{Curve, CurvePoint, Subject};
pub use error::{ConfigError, InputError};
pub use evolution::Evolution;
pub use history::{Digest, Generation, History};
pub use individual::{Individual, IndividualId, Standing};
pub use input::{Input, Opponents, Schedule};
pub use matches::{Entrant, Match, MatchSettings, Matchup, Report};
pub use planner::Planner;
pub use registry::{EvolutionSettings, RunKind};
pub use round::{PlannedGame, Round};
pub use stop::Stop;
pub use study::{Arm, Group, Study};
