//! One module for each command, with its arguments.

pub mod analyse;
pub mod annotate;
pub mod bench;
pub mod champions;
pub mod contest;
pub mod coordinator;
pub mod engine;
pub mod evolve;
pub mod export;
pub mod pdn;
pub mod play;
pub mod plot;
pub mod policy;
pub mod position;
pub mod run;
pub mod sql;
pub mod study;
pub mod tables;
pub mod ui;
pub mod variants;
pub mod worker;
