//! The methods of evolution, their configuration and their presets.
//!
//! An [`Evolution`] is a pure state machine. It plans a [`Round`] of games, takes their records, and plans the next.
//! Who plays the games, and in what order, is not its business.
//!
//! ```
//! use blondie_engine::{Kernel, Table};
//! use blondie_evolution::{Config, Evolution};
//!
//! let config = Config::preset("blondie-1999")?.with(&["search.depth=2".parse()?])?;
//! let (mut evolution, mut table) = (Evolution::new(&config), Table::new(Kernel::best()));
//! let generation = evolution.play_generation(|game| table.play(&game.pairing));
//! assert_eq!((generation.number, generation.games, generation.standings.len()), (1, 150, 30));
//! # Ok::<(), blondie_evolution::ConfigError>(())
//! ```

mod arena;
mod blondie;
mod checkpoint;
mod config;
mod contest;
mod curve;
mod evolution;
mod gauntlet;
mod genetic;
mod method;
mod openings;
mod stop;
mod strategy;
mod strength;
mod study;

pub use checkpoint::CheckpointError;
pub use config::{Config, ConfigError, Setting};
pub use contest::{Entrant, Matchup, Report};
pub use curve::{Curve, CurvePoint, Subject};
pub use evolution::{Digest, Evolution, Generation};
pub use gauntlet::Fit;
pub use method::{Individual, IndividualId, PlannedGame, Round, Standing};
pub use stop::Stop;
pub use strength::{Estimate, MAX_ELO, Pairs, Rating, Sprt, SprtVerdict, elo};
pub use study::{Arm, Cost, Finding, Group, Mean, Study, Trace, compare};
