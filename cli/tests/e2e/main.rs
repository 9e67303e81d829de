//! The binary as users run it: real processes, SQLite, and a Postgres server for each test that needs one.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod browser;
mod checkerboard;
mod connections;
mod coordinator_faults;
mod database_faults;
mod determinism;
mod dxp;
mod every_variant;
mod evolve;
mod help;
mod hub;
mod international;
mod judge;
mod laboratory;
mod layers;
mod manage;
mod match_faults;
mod matches;
mod methods;
mod mixed_workers;
mod openings;
mod outputs;
mod pdn;
mod play;
mod policy;
mod pooler;
mod positions;
mod postgres_options;
mod protocol;
mod releases;
mod repeating;
mod reported;
mod review;
mod rule_files;
mod run_names;
mod security;
mod self_play;
mod sql;
mod sql_answers;
mod strong;
mod study;
mod tables;
mod tournament_search;
mod transfer;
mod upgrade;
mod variants;
mod web;
mod weights;
mod worker_faults;
