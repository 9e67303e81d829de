//! The keys `game.*`, which runs and matches share.

use blondie_draughts::{DrawRules, Opening, Variant};
use blondie_engine::{Contestant, Pairing};
use schemars::JsonSchema;
use serde::Deserialize;

/// The games that self-play learns from have keys of their own.
const SELF_PLAY: [&str; 2] = ["preset = self-play", "preset = self-play-10x10"];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct GameKeys {
    /// A game is drawn after this many moves by each side.
    #[serde(rename = "game.move_limit")]
    #[schemars(extend("only_for_curves_when" = SELF_PLAY))]
    #[schemars(range(min = 1, max = 1000))]
    move_limit: u32,
    /// The draw rules of a variant that has none of its own, such as English checkers.
    #[serde(rename = "game.rules")]
    #[schemars(extend("ignored_when" = ["variant != english and draws.repetitions >= 0 and draws.king_moves >= 0"], "only_for_curves_when" = SELF_PLAY))]
    #[schemars(extend("before" = "classic"))]
    draw_rules: DrawRulesName,
    /// Whether each game is stored with the search's score of each move.
    #[serde(rename = "game.scores")]
    #[schemars(extend("only_for_curves_when" = SELF_PLAY))]
    #[schemars(extend("before" = false))]
    scores: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum DrawRulesName {
    Classic,
    Tournament,
}

impl GameKeys {
    /// The rules by which any two players' game is drawn.
    pub fn draw_rules(&self) -> DrawRules {
        match self.draw_rules {
            DrawRulesName::Classic => DrawRules::new(self.move_limit, false),
            DrawRulesName::Tournament => DrawRules::tournament(self.move_limit),
        }
    }

    pub fn pairing(&self, variant: Variant, [first, second]: [&Contestant; 2], opening: Opening, seed: u64) -> Pairing {
        let mut pairing =
            Pairing::new(variant, self.move_limit, first.clone(), second.clone(), seed).with_opening(opening);
        pairing.scored = self.scores;
        match self.draw_rules {
            DrawRulesName::Classic => pairing,
            DrawRulesName::Tournament => pairing.with_draw_rules(self.draw_rules()),
        }
    }
}
