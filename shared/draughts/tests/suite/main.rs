//! The rules, FEN and PDN, as other crates use them. One binary builds far sooner than one for each file.
#![allow(clippy::unwrap_used)]

mod fen;
mod game;
mod international;
mod pdn;
mod properties;
mod published;
