//! Trains the policy network: on the games of masters, and then on its own.
//!
//! Training uses the CPU's fastest arithmetic, on the threads of the current rayon pool. It repeats exactly on one kind
//! of CPU with one number of threads. The engine plays the result, and that repeats anywhere.

mod accuracy;
mod archive;
mod checkpoint;
mod learner;
mod loss;
mod pass;
#[allow(unsafe_code)]
mod product;
mod reinforce;
mod schedule;
mod settings;
mod training;

pub use accuracy::{Accuracy, Evaluation, evaluate};
pub use archive::{Archive, ArchiveError, Example};
pub use checkpoint::CheckpointError;
pub use reinforce::Reinforcement;
pub use schedule::Schedule;
pub use settings::{Settings, SettingsError};
pub use training::{Point, Training};
