//! How many won endings of kings a player wins against itself, under tournament rules.
//!
//! `cargo bench --bench endings -- [PLAYER] [POSITIONS] [SEED]`

use std::collections::HashSet;

use blondie_draughts::{Color, DrawRules, Opening, Outcome, Position, Square, Variant};
use blondie_engine::{Contestant, Engine, Kernel, Pairing, Random};

/// Every position with so many black and white kings, and Black to move.
fn positions(black: u32, white: u32) -> Vec<Position> {
    let squares = Square::all(Variant::english().board);
    let mut all = vec![Position::without_pieces(Variant::english())];
    for owner in (0..black).map(|_| Color::Black).chain((0..white).map(|_| Color::White)) {
        let add_king = |position: Position| {
            let later = squares.filter(move |&square| Some(square) > position.pieces(owner).last());
            later.filter_map(move |square| position.with_piece(square, owner, true))
        };
        all = all.into_iter().flat_map(add_king).collect();
    }
    all
}

/// The positions of up to three black and two white kings that Black, to move, wins by force.
fn won_positions() -> HashSet<Position> {
    let mut won = HashSet::new();
    for (black, white) in [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (3, 2)] {
        let mut open = positions(black, white);
        let mut count = 0;
        while std::mem::replace(&mut count, open.len()) != open.len() {
            open.retain(|position| {
                let is_lost =
                    |next: Position| next.legal_moves().into_iter().all(|reply| won.contains(&next.after(reply)));
                let wins = position.legal_moves().into_iter().any(|played| is_lost(position.after(played)));
                !(wins && won.insert(*position))
            });
        }
    }
    won
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let player = arguments.next().unwrap_or("champion,nodes=200000".into());
    let count: usize = arguments.next().map_or(Ok(50), |count| count.parse())?;
    let seed = arguments.next().map_or(Ok(1), |seed| seed.parse())?;
    let contestant = Contestant::built_in(&player, Variant::english())?;
    let won = won_positions();
    let mut engine = Engine::new(Kernel::best());
    for (black, white) in [(2, 1), (3, 2)] {
        let mut starts = positions(black, white);
        starts.retain(|start| won.contains(start) && !start.must_capture());
        Random::new(seed, 0, "endings", 0).shuffle(&mut starts);
        let mut wins = 0;
        let mut longest = 0;
        for start in starts.into_iter().take(count) {
            let pairing = Pairing::new(Variant::english(), 1000, contestant.clone(), contestant.clone(), seed);
            let pairing = pairing.with_opening(Opening::from_position(start, &[])?);
            let record = engine.play(&pairing.with_draw_rules(DrawRules::tournament(1000)));
            if record.outcome == Outcome::Win {
                wins += 1;
                longest = longest.max(record.plies);
            } else {
                println!("not won: {start}");
            }
        }
        println!("{player}, {black} kings against {white}: {wins} of {count} won, the longest in {longest} plies");
    }
    Ok(())
}
