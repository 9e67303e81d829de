//! What earlier releases had in this crate, and is now in crates of its own.

pub use blondie_runs::{NetworkError, Verified, Which, rebuild, stored_network, verify};
pub use blondie_store::{
    Cell, Database, GameFilter, GamePages, Leader, Location, Measurement, QueryError, Run, RunName, RunState,
    StoreError, StudyArm,
};
