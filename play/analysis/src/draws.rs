//! Where Blondie's own rules draw a game. Its players may have had other rules, and played on.

use std::collections::HashMap;

use blondie_draughts::{Countdown, DrawRules, Position};

/// The 40 moves of English checkers have to be claimed, so a record does not show that they held.
pub(crate) fn rules() -> DrawRules {
    DrawRules::threefold(u32::MAX)
}

/// The place of the first position in a game at which the rules draw it.
fn first_draw(game: &[Position]) -> Option<usize> {
    let variant = game[0].variant();
    let repetitions = rules().on(variant).repetitions;
    let mut occurrences = HashMap::new();
    let mut counts = Countdown::new(rules(), &game[0]);
    for (ply, position) in game.iter().enumerate() {
        if ply > 0 {
            counts = counts.after(variant, &game[ply - 1], position);
        }
        let seen = occurrences.entry(position).or_insert(0);
        *seen += 1;
        let is_repeated = repetitions > 0 && *seen > repetitions;
        if (is_repeated || counts.plies_left() == 0) && position.can_move() {
            return Some(ply);
        }
    }
    None
}

/// Whether the rules draw a game in the last of its positions, and not before.
pub(crate) fn ends_in_a_draw(game: &[Position]) -> bool {
    first_draw(game) == Some(game.len() - 1)
}

/// Whether a game has moves after the rules have drawn it.
pub(crate) fn is_played_on(game: &[Position]) -> bool {
    first_draw(game).is_some_and(|ply| ply < game.len() - 1)
}
