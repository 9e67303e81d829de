//! The database: Postgres or SQLite, behind one type and mostly one text for each query.
//!
//! Anyone may read runs and manage them. Only the coordinator that leads writes history, through its [`Journal`].

mod cell;
mod columns;
mod connection;
mod connection_string;
mod error;
mod games;
#[cfg(unix)]
mod held;
mod history;
mod inputs;
mod journal;
mod leadership;
mod location;
mod lookup;
mod manage;
mod measured;
mod migration;
mod origins;
mod patience;
mod postgres;
mod purpose;
mod ranges;
mod rows;
mod run_name;
mod runs;
mod schema;
mod sqlite;
mod staging;
mod streaming;
mod studies;
mod transfer;
mod value;
mod workers;

pub use cell::Cell;
pub use connection::Database;
pub use error::{QueryError, StoreError};
pub use games::{GameFilter, GamePages};
#[cfg(unix)]
pub use held::{HOLDER_COMMAND, serve_as_holder, use_a_holder};
pub use history::Measurement;
pub use inputs::Evaluation;
pub use journal::Journal;
pub use leadership::{Epoch, Leader, LeaderIdentity, WorkerCounts};
pub use location::Location;
pub use manage::NewRun;
pub use measured::{CurveName, MeasurementId, StoredCurve};
pub use origins::Origin;
pub use purpose::Purpose;
pub use rows::RunWrites;
pub use run_name::RunName;
pub use runs::{Lack, Progress, Run, RunId, RunState, ServedRun};
pub use studies::StudyArm;
pub use transfer::{RunFile, RunFileError, TransferError};
pub use workers::{Activity, WorkerId, WorkerInfo};

/// Locks a mutex even if a thread panicked while it held it. The database is the truth, so nothing in memory is worth
/// a second panic.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
