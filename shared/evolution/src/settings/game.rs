//! The keys `game.*`, which runs and matches share.

use blondie_draughts::{DrawRules, Opening, VariantName};
use blondie_engine::{Contestant, Pairing};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct GameKeys {
    #[serde(rename = "game.move_limit")]
    #[schemars(range(min = 1, max = 1000))]
    move_limit: u32,
    #[serde(rename = "game.rules")]
    #[schemars(extend("before" = "classic"))]
    rules: Rules,
    #[serde(rename = "game.scores")]
    #[schemars(extend("before" = false))]
    scores: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Rules {
    Classic,
    Tournament,
}

impl GameKeys {
    pub fn pairing(
        &self,
        variant: VariantName,
        [first, second]: [&Contestant; 2],
        opening: Opening,
        seed: u64,
    ) -> Pairing {
        let mut pairing =
            Pairing::new(variant, self.move_limit, first.clone(), second.clone(), seed).with_opening(opening);
        pairing.scored = self.scores;
        match self.rules {
            Rules::Classic => pairing,
            Rules::Tournament => pairing.with_rules(DrawRules::tournament(self.move_limit)),
        }
    }
}
