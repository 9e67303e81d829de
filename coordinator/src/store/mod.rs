//! The database: Postgres or SQLite, behind one type and mostly one text for each query.

mod cell;
mod connection;
mod error;
mod games;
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

pub use cell::Cell;
pub use connection::Database;
pub use error::StoreError;
pub use games::{GameFilter, GamePages};
pub use history::Measurement;
pub(crate) use journal::Journal;
pub use leadership::Leader;
pub(crate) use leadership::{Candidate, Crew, Epoch};
pub use location::Location;
pub use query::QueryError;
pub(crate) use rows::{Activity, Purpose, RunWrites, WorkerId, WorkerInfo};
pub(crate) use runs::{Progress, RunId};
pub use runs::{Run, RunName, RunState};
pub use studies::StudyArm;
