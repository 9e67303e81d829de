//! A game with a target for each ply, in the form in which checkpoints and shards hold it.

use blondie_draughts::{GameRecord, Position, Variant};

use crate::example::Example;
use crate::{Malformed, take};

/// The target of a position that is not learnt from.
const NO_TARGET: [u8; 2] = GameRecord::NO_SCORE.to_le_bytes();

/// The FEN of a game's start and its moves, each after its length, and then a target for each ply.
pub struct TrainingGame {
    bytes: Box<[u8]>,
    targets: usize,
}

/// The parts of a [`TrainingGame`].
struct Parts<'a> {
    fen: &'a [u8],
    moves: &'a [u8],
    targets: &'a [[u8; 2]],
}

fn take_field<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Malformed> {
    let length = u32::from_le_bytes(take(bytes)?);
    bytes.split_off(..length as usize).ok_or(Malformed)
}

impl<'a> Parts<'a> {
    fn take(bytes: &mut &'a [u8]) -> Result<Self, Malformed> {
        let fen = take_field(bytes)?;
        let moves = take_field(bytes)?;
        // In LEB128, only the last byte of a number is below 128.
        let plies = moves.iter().filter(|&&byte| byte < 0x80).count();
        Ok(Self { fen, moves, targets: bytes.split_off(..2 * plies).ok_or(Malformed)?.as_chunks().0 })
    }
}

impl TrainingGame {
    /// A game from the start position has no `fen`. The target [`GameRecord::NO_SCORE`] marks a position that is not learnt from.
    pub fn new(fen: Option<&str>, moves: &[u8], targets: &[i16]) -> Self {
        let fen = fen.unwrap_or_default().as_bytes();
        let mut bytes = Vec::with_capacity(8 + fen.len() + moves.len() + 2 * targets.len());
        for field in [fen, moves] {
            bytes.extend((field.len() as u32).to_le_bytes());
            bytes.extend(field);
        }
        bytes.extend(targets.iter().flat_map(|target| target.to_le_bytes()));
        Self { bytes: bytes.into(), targets: targets.iter().filter(|&&target| target != GameRecord::NO_SCORE).count() }
    }

    /// Takes the first game off some bytes.
    pub fn take(bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let all = *bytes;
        let targets = Parts::take(bytes)?.targets.iter().filter(|&&target| target != NO_TARGET).count();
        Ok(Self { bytes: all[..all.len() - bytes.len()].into(), targets })
    }

    /// The bytes that [`Self::take`] reads.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many positions have a target.
    pub fn targets(&self) -> usize {
        self.targets
    }

    /// Replays the game, and gives an example for each position with a target.
    ///
    /// The search never asks the network about a position in which a capture is forced, so such a position loses its target.
    pub fn replay(&mut self, variant: Variant) -> Result<Vec<Example>, Malformed> {
        let Parts { fen, moves, .. } = Parts::take(&mut &*self.bytes)?;
        let start = match str::from_utf8(fen).or(Err(Malformed))? {
            "" => Position::start(variant),
            fen => Position::from_fen(variant, fen).or(Err(Malformed))?,
        };
        let moves = start.decode(moves).or(Err(Malformed))?;
        let first_target = self.bytes.len() - 2 * moves.len();
        let mut examples = Vec::with_capacity(self.targets);
        for (position, target) in start.along(&moves).zip(self.bytes[first_target..].as_chunks_mut().0) {
            if *target == NO_TARGET || position.must_capture() {
                *target = NO_TARGET;
            } else {
                examples.push(Example::new(&position, i16::from_le_bytes(*target)));
            }
        }
        self.targets = examples.len();
        Ok(examples)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_leaves_out_forced_captures_and_a_damaged_game_is_refused() {
        let mut game = TrainingGame::new(Some("B:W18:B9,10"), &[2, 0], &[100, 200]);
        let bytes = [game.as_bytes(), &[7]].concat();
        let mut rest = &bytes[..];
        assert_eq!((TrainingGame::take(&mut rest).unwrap().targets(), rest), (2, &[7][..]));
        assert!((0..bytes.len() - 1).all(|length| TrainingGame::take(&mut &bytes[..length]).is_err()));

        let examples = game.replay(Variant::english()).unwrap();
        assert_eq!((examples.len(), game.targets()), (1, 1));
        assert_eq!(examples[0].0[24..], 100i16.to_le_bytes());
        assert!(TrainingGame::new(None, &[7], &[0]).replay(Variant::english()).is_err());
    }
}
