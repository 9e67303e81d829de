//! Lines of moves as the variations of a game, nested where they share their first moves.

use super::PdnGame;
use super::write::numbered;
use crate::{Move, Position};

/// The variations that follow each ply of a game that has any. All `lines` start from the game's first position.
pub(super) fn beside(game: &PdnGame, lines: &[Vec<Move>]) -> Vec<(usize, String)> {
    let first = game.first_ply();
    let mut lines: Vec<&[Move]> = lines.iter().map(Vec::as_slice).collect();
    let mut found = Vec::new();
    for (ply, (position, &played)) in game.positions().iter().zip(&game.moves).enumerate() {
        let (staying, mut leaving) = split(&lines, played);
        // A variation stands in place of a move, so one that goes on after the game repeats the game's last move.
        if ply + 1 == game.moves.len() {
            leaving.extend(lines.iter().filter(|line| line.len() > 1 && line[0] == played));
        }
        found.extend((!leaving.is_empty()).then(|| (ply, bracketed(position, first + ply, leaving))));
        lines = staying;
    }
    found
}

/// The rest of each line that starts with a move, and the lines that start with another.
fn split<'a>(lines: &[&'a [Move]], played: Move) -> (Vec<&'a [Move]>, Vec<&'a [Move]>) {
    let staying = lines.iter().filter_map(|line| line.strip_prefix(&[played]));
    let leaving = lines.iter().copied().filter(|line| line.first().is_some_and(|&first| first != played));
    (staying.collect(), leaving.collect())
}

/// One variation for each move that some of the `lines` start with, each after a blank.
fn bracketed(start: &Position, first_ply: usize, mut lines: Vec<&[Move]>) -> String {
    let mut text = String::new();
    while let Some(&&[first, ..]) = lines.first() {
        let mut staying;
        (staying, lines) = split(&lines, first);
        text += &format!(" ({}", numbered(start, first, first_ply, true));
        let mut position = start.after(first);
        let mut resumes = false;
        for ply in first_ply + 1.. {
            let Some(&played) = staying.iter().find_map(|line| line.first()) else { break };
            let leaving;
            (staying, leaving) = split(&staying, played);
            let inner = bracketed(&position, ply, leaving);
            text += &format!(" {}{inner}", numbered(&position, played, ply, resumes));
            resumes = !inner.is_empty();
            position = position.after(played);
        }
        text.push(')');
    }
    text
}
