//! The database: Postgres or SQLite, behind one type and mostly one text for each query.

mod connection;
mod error;
mod history;
mod journal;
mod leadership;
mod location;
mod manage;
mod query;
mod rows;
mod runs;
mod schema;
mod studies;

pub use connection::Database;
pub use error::StoreError;
pub use history::Measurement;
pub(crate) use journal::Journal;
pub use leadership::Leader;
pub(crate) use leadership::{Candidate, Crew, Epoch};
pub use location::Location;
pub use query::{Cell, QueryError};
pub(crate) use rows::{Activity, Purpose, RunWrites, WorkerId, WorkerInfo};
pub(crate) use runs::{Progress, RunId};
pub use runs::{Run, RunName, RunState};
pub use studies::StudyArm;
