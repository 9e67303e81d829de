//! The methods and their statistics, as other crates use them. One binary builds far sooner than one for each file.
#![allow(clippy::unwrap_used)]

mod blondie;
mod config;
mod genetic;
mod linear;
mod mixing;
mod networks;
mod pairs;
mod self_play;
mod strategy;
mod study;
mod support;
