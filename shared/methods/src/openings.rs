//! Which openings a series of games starts from.

use std::collections::HashSet;

use blondie_draughts::{Ballots, Opening, Variant};
use blondie_engine::Random;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::ballots;

/// A random opening has at least this many plies.
const RANDOM_PLIES: usize = 4;

/// After this many repeats in a row, the positions of one length are as good as used up.
const PATIENCE: u32 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Openings {
    Start,
    TwoMove,
    ThreeMove,
    Random,
    // The openings that a match was given, which it keeps in its checkpoints.
    Listed,
}

/// Some plies, each drawn from the legal moves alike. Where games seldom last so long, the opening is shorter.
pub(crate) fn random_opening(variant: Variant, plies: usize, random: &mut Random) -> Opening {
    let opening = (0..2 * PATIENCE).find_map(|_| Opening::choose(variant, plies, |legal| random.below(legal)).ok());
    opening.unwrap_or_else(|| random_opening(variant, plies / 2, random))
}

impl Openings {
    /// Openings that all lead to different positions, in a random order: `count` of them, or as many as there are.
    pub fn draw(self, variant: Variant, count: usize, random: &mut Random) -> Vec<Opening> {
        match self {
            Self::Start | Self::Listed => vec![Opening::default(); count.min(1)],
            Self::TwoMove => ballots::draw(variant, Ballots::TwoMove, count, random),
            Self::ThreeMove => ballots::draw(variant, Ballots::ThreeMove, count, random),
            // Random openings are in no order but that of their lengths, so fewer of them are the first of more.
            Self::Random => distinct(variant, count, random),
        }
    }
}

/// Two orders of moves often lead to one position, and so to the same game. Only the first is taken.
fn distinct(variant: Variant, count: usize, random: &mut Random) -> Vec<Opening> {
    let mut openings = Vec::new();
    let mut seen = HashSet::new();
    let mut plies = RANDOM_PLIES;
    let mut repeats = 0;
    while openings.len() < count && plies <= Opening::MAX_PLIES {
        let opening = random_opening(variant, plies, random);
        repeats += 1;
        if seen.insert(opening.position(variant)) {
            openings.push(opening);
            repeats = 0;
        } else if repeats == PATIENCE {
            (plies, repeats) = (plies + 1, 0);
        }
    }
    openings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_openings_lead_to_one_position() {
        use Openings::*;
        for (openings, count) in [(Start, 1), (TwoMove, 43), (ThreeMove, 156), (Random, 20_000)] {
            let drawn = openings.draw(Variant::english(), 20_000, &mut blondie_engine::Random::new(1, 0, "test", 0));
            let positions: HashSet<_> = drawn.iter().map(|opening| opening.position(Variant::english())).collect();
            assert_eq!((drawn.len(), positions.len()), (count, count));
        }
    }
}
