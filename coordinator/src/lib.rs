//! The coordinator: it keeps the runs in a database, and hands their games to workers.
//!
//! Data flows one way. A run's driver plans a round, the scheduler leases its games out, the service checks what
//! comes back, and the journal commits it. `docs/architecture.md` has the picture.

mod driver;
mod metrics;
mod networks;
mod replay;
mod scheduler;
mod server;
mod service;
mod store;
mod term;
mod verify;
mod web;

pub use networks::{NetworkError, Which, stored_network};
pub use replay::rebuild;
pub use server::{Coordinator, Options, ServeError, TlsIdentity};
pub use store::{
    Cell, Database, GameFilter, GamePages, Leader, Location, Measurement, QueryError, Run, RunName, RunState,
    StoreError, StudyArm,
};
pub use verify::{Verified, verify};

/// Locks a mutex even if a thread panicked while it held it. The database is the truth, so nothing in memory is worth
/// a second panic.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
