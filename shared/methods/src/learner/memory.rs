//! The latest games, as positions with the values that the network should give them.

use std::collections::VecDeque;

use blondie_draughts::{Ending, GameRecord, Move, Position, Variant};
use blondie_engine::Random;
use blondie_training::{Example, TARGET_SCALE};

use super::keys::LearnKeys;
use crate::checkpoint::{self, CheckpointError, Reader};

/// A game in the short form that checkpoints hold.
struct Remembered {
    start: Position,
    moves: Vec<u8>,
    /// One for each ply. [`GameRecord::NO_SCORE`] marks a position that is not learnt from.
    targets: Vec<i16>,
}

#[derive(Default)]
pub(super) struct Memory {
    games: VecDeque<Remembered>,
    /// The examples of the games, in order.
    examples: VecDeque<Example>,
    /// How many there have ever been.
    seen: u64,
}

fn before_each(start: Position, moves: &[Move]) -> Vec<Position> {
    start.along(moves).take(moves.len()).collect()
}

/// What a recorded score is worth, from −1 to 1.
fn worth(score: i16) -> Option<f64> {
    (score != GameRecord::NO_SCORE).then(|| libm::tanh(f64::from(score) / 1024.0))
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
/// score and the next ply's target.
fn targets(positions: &[Position], record: &GameRecord, keys: &LearnKeys) -> Vec<i16> {
    let mut value = positions.first().map_or(0.0, |first| final_value(first.variant(), record));
    let mut targets = vec![GameRecord::NO_SCORE; positions.len()];
    for ((target, position), &score) in targets.iter_mut().zip(positions).zip(&record.scores).rev() {
        value *= -keys.discount;
        if let Some(own) = worth(score) {
            value = keys.lambda * value + (1.0 - keys.lambda) * own;
            // The search never asks the network about a position in which a capture is forced.
            if !position.must_capture() {
                *target = (value * TARGET_SCALE) as i16;
            }
        }
    }
    targets
}

impl Memory {
    /// Takes a game that is known to be legal, and gives how many examples it has.
    pub fn add(&mut self, start: Position, record: &GameRecord, keys: &LearnKeys) -> usize {
        let positions = before_each(start, &start.decode(&record.moves).unwrap_or_default());
        let before = self.examples.len();
        let targets = targets(&positions, record, keys);
        self.push(Remembered { start, moves: record.moves.clone(), targets }, &positions);
        self.seen += (self.examples.len() - before) as u64;
        self.examples.len() - before
    }

    fn push(&mut self, game: Remembered, positions: &[Position]) {
        let kept = positions.iter().zip(&game.targets).filter(|(_, target)| **target != GameRecord::NO_SCORE);
        self.examples.extend(kept.map(|(position, &target)| Example::new(position, target)));
        self.games.push_back(game);
    }

    /// Drops the oldest games, to leave as many examples as the keys allow. The `newest` stay.
    pub fn forget(&mut self, keys: &LearnKeys, newest: usize) {
        let wanted = keys.memory.min((self.seen as f64 * keys.window) as usize).max(newest);
        while let Some(oldest) = self.games.front() {
            let count = oldest.targets.iter().filter(|&&target| target != GameRecord::NO_SCORE).count();
            if self.examples.len() - count < wanted {
                break;
            }
            self.examples.drain(..count);
            self.games.pop_front();
        }
    }

    /// Any one example, if there is one.
    #[inline(always)]
    pub fn draw(&self, random: &mut Random) -> Option<Example> {
        self.examples.get(random.below(self.examples.len())).copied()
    }

    /// Appends so many examples, drawn at random.
    pub fn sample(&self, count: usize, random: &mut Random, bytes: &mut Vec<u8>) {
        // With the places known beforehand, the CPU waits for many examples at once.
        let places: Vec<usize> = (0..count).map(|_| random.below(self.examples.len())).collect();
        places.into_iter().for_each(|place| bytes.extend_from_slice(&self.examples[place].0));
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.seen.to_le_bytes());
        bytes.extend((self.games.len() as u32).to_le_bytes());
        for Remembered { start, moves, targets } in &self.games {
            checkpoint::write_position(bytes, start);
            checkpoint::write_field(bytes, moves);
            bytes.extend(targets.iter().flat_map(|target| target.to_le_bytes()));
        }
    }

    pub fn restore(variant: Variant, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let mut memory = Self { seen: reader.u64()?, ..Self::default() };
        for _ in 0..reader.u32()? {
            let start = reader.position(variant)?;
            let moves = reader.field()?;
            let positions = before_each(start, &start.decode(moves).map_err(|_| CheckpointError::Damaged)?);
            let targets =
                reader.bytes(2 * positions.len())?.as_chunks().0.iter().map(|&target| i16::from_le_bytes(target));
            memory.push(Remembered { start, moves: moves.into(), targets: targets.collect() }, &positions);
        }
        Ok(memory)
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::{DrawRules, Game};

    use super::*;

    #[test]
    fn targets_go_backwards_from_the_result_or_the_last_score_and_skip_captures() {
        let start = Position::from_fen(Variant::english(), "B:W23:B9,10").unwrap();
        let mut game = Game::from_position(DrawRules::threefold(9), start);
        for written in ["9-14", "23-18", "14x23"] {
            game.play_move(game.position().read_move(written).unwrap());
        }
        let positions = game.line()[..3].to_vec();
        let mut record = game.record();
        record.scores = vec![1024, 0, GameRecord::NO_SCORE];
        let keys = &LearnKeys::for_test(1);
        let expected = [(0.25 + 0.5 * 1f64.tanh()) * TARGET_SCALE, -0.5 * TARGET_SCALE].map(|target| target as i16);
        assert_eq!(targets(&positions, &record, keys), [expected[0], expected[1], GameRecord::NO_SCORE]);

        record.ending = Ending::Adjourned;
        record.scores = vec![0, 1024, GameRecord::NO_SCORE];
        let expected = [-0.5, 1.0].map(|share| (share * libm::tanh(1.0) * TARGET_SCALE) as i16);
        assert_eq!(targets(&positions, &record, keys)[..2], expected);
    }
}
