//! What a game is like, as the games of a match show it.

use blondie_draughts::Outcome;

use crate::findings::Mean;
use crate::pairs::{Estimate, Pairs};

/// Three figures of some games. The two games of a pair may share their opening, so each interval takes a pair as one draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Character {
    /// The score of the side that moves first from the start position.
    pub first_mover: Estimate,
    /// The share of the games that are drawn.
    pub draw_rate: Estimate,
    /// The plies of a game, if all lengths are known.
    pub plies: Option<Mean>,
}

impl Character {
    /// `results` are one player's outcomes, as the first mover and then as the second. `plies` are those of each whole pair.
    pub fn of(results: &[[Outcome; 2]], plies: &[u32]) -> Self {
        let estimate = |seen: fn([Outcome; 2]) -> [Outcome; 2]| {
            Pairs::of(&Vec::from_iter(results.iter().copied().map(seen))).estimate()
        };
        let lengths = plies.iter().map(|&both| f64::from(both) / 2.0);
        Self {
            first_mover: estimate(|[as_first, as_second]| [as_first, as_second.reversed()]),
            draw_rate: estimate(|pair| pair.map(|own| if own == Outcome::Draw { Outcome::Win } else { Outcome::Loss })),
            plies: (plies.len() == results.len() && !plies.is_empty()).then(|| Mean::of(lengths)),
        }
    }

    /// Each figure's name and value, and then the two ends of its 95% interval.
    pub fn figures(&self) -> [(&'static str, [Option<f64>; 3]); 3] {
        let of_share = |Estimate { score, low, high }| [score, low, high].map(Some);
        let end = |sign: f64| self.plies.and_then(|plies| Some((plies.value + sign * plies.margin?).max(0.0)));
        [
            ("first_mover_score", of_share(self.first_mover)),
            ("draw_rate", of_share(self.draw_rate)),
            ("plies", [self.plies.map(|plies| plies.value), end(-1.0), end(1.0)]),
        ]
    }

    /// Each of the [`Self::figures`] with its interval, in the form `0.520 (0.480 to 0.560)`. `label` opens the brackets.
    pub fn in_words(&self, label: &str) -> [String; 3] {
        self.figures().map(|(name, figure)| {
            let places = if name == "plies" { 1 } else { 3 };
            match figure {
                [Some(value), Some(low), Some(high)] => {
                    format!("{value:.places$}  ({label}{low:.places$} to {high:.places$})")
                }
                [value, ..] => value.map_or("unknown".into(), |value| format!("{value:.places$}")),
            }
        })
    }

    /// The [`Self::figures`] as columns, such as `draw_rate`, `draw_rate_low` and `draw_rate_high`.
    pub fn columns(&self) -> impl Iterator<Item = (String, Option<f64>)> {
        let named = |(name, figure): (&str, [Option<f64>; 3])| {
            ["", "_low", "_high"].map(|end| format!("{name}{end}")).into_iter().zip(figure)
        };
        self.figures().into_iter().flat_map(named)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_mover_is_counted_whichever_player_it_is() {
        use Outcome::{Draw, Loss, Win};
        let character = Character::of(&[[Win, Loss], [Win, Win], [Draw, Loss], [Draw, Draw]], &[60, 80, 100, 120]);
        assert_eq!((character.first_mover.score, character.draw_rate.score), (5.5 / 8.0, 3.0 / 8.0));
        assert_eq!(character.in_words("")[2], "45.0  (24.5 to 65.5)");
        assert_eq!(Character::of(&[[Win, Loss]], &[]).plies, None);
    }
}
