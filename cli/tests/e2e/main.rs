//! The binary as users run it: real processes, SQLite, and a Postgres server for each test that needs one.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod coordinator_faults;
mod database_faults;
mod determinism;
mod evolve;
mod manage;
mod matches;
mod positions;
mod protocol;
mod security;
mod sql;
mod strong;
mod weights;
mod worker_faults;
