//! The openings of two or three plies that give both sides a game, in any variant.
//!
//! Stored runs and matches start from these, so neither the search nor its limit may ever change.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use blondie_draughts::rules::Goal;
use blondie_draughts::{Ballots, DrawRules, Opening, Position, Variant};
use blondie_engine::{Contestant, Engine, Kernel, MoveValue, Random};

/// The nodes that go into one opening, and into all. Rules that have thousands of openings get fewer for each.
const NODES: usize = 30_000;
const NODES_IN_ALL: usize = 30_000_000;

/// At most so many of a variant's ballots, in a random order. English checkers has those of its federation.
pub(crate) fn draw(variant: Variant, ballots: Ballots, count: usize, random: &mut Random) -> Vec<Opening> {
    let is_listed = variant == Variant::english();
    let mut all = if is_listed { ballots.openings() } else { distinct(variant, ballots.plies()) };
    random.shuffle(&mut all);
    let mut judge = Judge::new(variant, all.len());
    let sound = all.iter().filter(|opening| is_listed || !judge.is_decided(&opening.position(variant)));
    let sound = Vec::from_iter(sound.take(count).cloned());
    // Where every opening is decided, none is less fair than another.
    if sound.is_empty() { all.into_iter().take(count).collect() } else { sound }
}

/// One opening for each position after so many plies. Where no game lasts so long, the openings are shorter.
fn distinct(variant: Variant, plies: usize) -> Vec<Opening> {
    (0..plies).fold(vec![Opening::default()], |shorter, _| {
        let extended = shorter.iter().flat_map(|opening| {
            let replies = (0..=u8::MAX).take(opening.position(variant).legal_moves().len());
            replies.filter_map(|index| Opening::new(variant, &[opening.indices(), &[index]].concat()).ok())
        });
        let mut seen = HashSet::new();
        let longer = Vec::from_iter(extended.filter(|opening| seen.insert(opening.position(variant))));
        if longer.is_empty() { shorter } else { longer }
    })
}

/// The piece counter, which knows every variant.
struct Judge {
    engine: Engine,
    player: Contestant,
}

impl Judge {
    fn new(variant: Variant, openings: usize) -> Self {
        let name = format!("material,nodes={}", (NODES_IN_ALL / openings).clamp(1, NODES));
        Self {
            engine: Engine::new(Kernel::best()),
            player: Contestant::built_in(&name, variant).expect("it is a player"),
        }
    }

    /// Whether one side loses the game by force, or a man. In give-away a man is no loss.
    fn is_decided(&mut self, position: &Position) -> bool {
        self.engine.new_game(DrawRules::threefold(u32::MAX));
        let ties = &mut Random::new(0, 0, "ties", 0);
        let choice = self.engine.think_aloud(&self.player, &[*position], ties, &AtomicBool::new(false), &mut |_, _| {});
        match choice.and_then(|choice| choice.search) {
            Some((_, MoveValue::Value(men))) => men.abs() >= 1.0 && position.variant().goal != Goal::GiveAway,
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_agrees_with_the_federation_on_english_checkers() {
        let english = Variant::english();
        let all = distinct(english, 2);
        let mut judge = Judge::new(english, all.len());
        let barred = all.iter().filter(|opening| judge.is_decided(&opening.position(english)));
        let mut barred = Vec::from_iter(barred.map(|opening| opening.written(english)));
        barred.sort();
        // The federation bars four more, which it once thought too weak.
        assert_eq!((all.len(), barred), (49, vec!["10-14 21-17".into(), "9-14 21-17".into()]));
    }

    #[test]
    fn each_variant_keeps_its_ballots() {
        let counts = Variant::shipped().map(|variant| {
            let drawn = draw(variant, Ballots::TwoMove, usize::MAX, &mut Random::new(1, 0, "test", 0));
            assert!(drawn.iter().all(|opening| opening.indices().len() == 2), "{variant}");
            drawn.len()
        });
        assert_eq!(counts, [43, 79, 47, 47, 47, 70, 47, 47, 47, 49, 79, 81, 79, 81]);
    }
}
