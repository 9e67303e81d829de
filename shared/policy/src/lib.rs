//! Trains the policy network: on the games of masters, on a teacher's scores, and then on its own games.
//!
//! Training uses the CPU's fastest arithmetic, on the threads of the current rayon pool. It repeats exactly on one kind
//! of CPU with one number of threads. The engine plays the result, and that repeats anywhere.

mod accuracy;
mod afterstate;
mod archive;
mod checkpoint;
mod inception;
mod learner;
mod loss;
mod network;
#[allow(unsafe_code)]
mod product;
mod reinforce;
mod schedule;
mod settings;
mod teacher;
mod training;

pub use accuracy::{Accuracy, Evaluation, evaluate};
pub use archive::{Archive, ArchiveError, Example, Split};
pub use checkpoint::{Checkpoint, CheckpointError};
pub use reinforce::Reinforcement;
pub use schedule::Schedule;
pub use settings::{Settings, SettingsError};
pub use training::{Point, Training};
