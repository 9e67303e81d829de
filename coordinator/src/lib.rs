//! The coordinator: it keeps the runs in a database, and hands their jobs to workers.
//!
//! Data flows one way. A run's driver plans a round, the scheduler leases its jobs out, the service checks what
//! comes back, and the journal commits it. `docs/architecture.md` has the picture.

mod connections;
mod driver;
mod host;
mod jobs;
mod metrics;
mod outside_runs;
mod scheduler;
mod server;
mod service;
mod term;

pub use host::{HostError, LocalWorkers, OneRun, Watch, Watched};
pub use server::{Coordinator, Options, ServeError, TlsIdentity};
