//! The values that the network should give a game's positions.

use std::sync::LazyLock;

use blondie_draughts::{Ending, GameRecord, Variant};
use blondie_training::TARGET_SCALE;

use super::keys::LearnKeys;

/// The tanh of each size that a score can have.
static WORTH: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..=i16::MAX).map(|score| libm::tanh(f64::from(score) / 1024.0)).collect());

/// What a recorded score is worth, from −1 to 1.
fn worth(score: i16) -> Option<f64> {
    (score != GameRecord::NO_SCORE).then(|| WORTH[usize::from(score.unsigned_abs())].copysign(score.into()))
}

/// What a game's last position is worth to the side to move: the result, or the last score of a game that was adjourned.
pub(super) fn final_value(variant: Variant, record: &GameRecord) -> f64 {
    let for_last_mover = |(&score, sign): (&i16, f64)| Some(sign * worth(score)?);
    match record.ending {
        Ending::Adjourned => {
            record.scores.iter().rev().zip([-1.0, 1.0].into_iter().cycle()).find_map(for_last_mover).unwrap_or(0.0)
        }
        ending if ending.is_draw() => 0.0,
        _ => -f64::from(variant.goal.sign()),
    }
}

/// Temporal differences on the search's scores. Going backwards from the result, each ply's target is a blend of its own
/// score and the next ply's target. A ply without a score has no target.
pub(super) fn targets(variant: Variant, record: &GameRecord, keys: &LearnKeys) -> Vec<i16> {
    let mut value = final_value(variant, record);
    let mut targets = vec![GameRecord::NO_SCORE; record.plies as usize];
    for ((target, &score), &is_forced) in targets.iter_mut().zip(&record.scores).zip(&record.forced_captures).rev() {
        value *= -keys.discount;
        if let Some(own) = worth(score) {
            value = keys.lambda * value + (1.0 - keys.lambda) * own;
            // The search never asks the network about a position in which a capture is forced.
            if !is_forced {
                *target = (value * TARGET_SCALE) as i16;
            }
        }
    }
    targets
}

#[cfg(test)]
mod tests {
    use blondie_draughts::{DrawRules, Game, Position};

    use super::*;
    use crate::learner::keys::Deal;

    #[test]
    fn targets_go_backwards_from_the_result_or_the_last_score_and_skip_captures() {
        let english = Variant::english();
        let mut game =
            Game::from_position(DrawRules::threefold(9), Position::from_fen(english, "B:W23:B9,10").unwrap());
        for written in ["9-14", "23-18", "14x23"] {
            game.play_move(game.position().read_move(written).unwrap());
        }
        let mut record = game.record();
        record.scores = vec![1024, 0, GameRecord::NO_SCORE];
        let keys = &LearnKeys::for_test(1, Deal::Games);
        let expected = [(0.25 + 0.5 * 1f64.tanh()) * TARGET_SCALE, -0.5 * TARGET_SCALE].map(|target| target as i16);
        assert_eq!(targets(english, &record, keys), [expected[0], expected[1], GameRecord::NO_SCORE]);

        record.scores[2] = 1024;
        assert_eq!(targets(english, &record, keys)[2], GameRecord::NO_SCORE);

        record.ending = Ending::Adjourned;
        record.scores = vec![0, -1024, GameRecord::NO_SCORE];
        let expected = [0.5, -1.0].map(|share| (share * libm::tanh(1.0) * TARGET_SCALE) as i16);
        assert_eq!(targets(english, &record, keys)[..2], expected);
    }
}
