//! The engine, as other crates use it. `allocation.rs` stands apart, since it replaces the allocator.
#![allow(clippy::unwrap_used)]

mod against_plain;
mod any_rules;
mod incremental;
mod lanes;
mod n_tuple;
mod other_networks;
mod pairings;
mod support;
mod tournament;
mod variants;
mod weight_file;
