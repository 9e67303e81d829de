//! The rules, FEN and PDN, as other crates use them. One binary builds far sooner than one for each file.
#![allow(clippy::unwrap_used)]

mod fen;
mod game;
mod international;
mod pdn;
mod properties;
mod published;
mod spellings;
mod variants;

/// The cells of a tab-separated table, without its heading.
fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}
