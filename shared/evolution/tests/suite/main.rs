//! The methods and their statistics, as other crates use them. One binary builds far sooner than one for each file.
#![allow(clippy::unwrap_used)]

mod blondie;
mod config;
mod gauntlet;
mod genetic;
mod strategy;
mod strength;
mod study;
mod support;
