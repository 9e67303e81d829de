//! The rules, FEN and PDN, as other crates use them. One binary builds far sooner than one for each file.
#![allow(clippy::unwrap_used)]

mod fen;
mod files;
mod game;
mod international;
mod pdn;
mod plain;
mod properties;
mod published;
mod random_rules;
mod spellings;
mod variants;

use blondie_draughts::pdn::{PdnError, PdnGame, Reader};
use blondie_draughts::{Counting, DrawRules, Game, Position, Variant};

/// The cells of a tab-separated table, without its heading.
fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

/// The leaves below a position, for the cells of a published table. A row counts either `merged` captures or all paths.
fn perft(position: Position, depth: &str, duplicates: &str) -> String {
    let counting = if duplicates == "merged" { Counting::Merged } else { Counting::AllPaths };
    position.perft(depth.parse().unwrap(), counting).to_string()
}

fn position(variant: Variant, fen: &str) -> Position {
    Position::from_fen(variant, fen).unwrap()
}

/// A game after some written moves, before each of which it must still be open.
fn played(draw_rules: DrawRules, start: Position, moves: &str) -> Game {
    let mut game = Game::from_position(draw_rules, start);
    for written in moves.split_whitespace() {
        assert_eq!(game.ending(), None, "before {written}");
        game.play_move(game.position().read_move(written).unwrap());
    }
    game
}

fn read(text: impl AsRef<[u8]>) -> Vec<Result<PdnGame, PdnError>> {
    Reader::new(text.as_ref()).collect()
}
