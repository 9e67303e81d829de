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

    /// Replays the game, and adds an example for each position with a target.
    pub fn add_examples(&self, variant: Variant, examples: &mut impl Extend<Example>) -> Result<(), Malformed> {
        let Parts { fen, moves, targets } = Parts::take(&mut &*self.bytes)?;
        let start = match str::from_utf8(fen).or(Err(Malformed))? {
            "" => Position::start(variant),
            fen => Position::from_fen(variant, fen).or(Err(Malformed))?,
        };
        let moves = start.decode(moves).or(Err(Malformed))?;
        let learnt = start.along(&moves).zip(targets).filter(|(_, target)| **target != NO_TARGET);
        examples.extend(learnt.map(|(position, &target)| Example::new(&position, i16::from_le_bytes(target))));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_gives_the_examples_of_its_targets_and_a_damaged_one_is_refused() {
        let game = TrainingGame::new(Some("B:W18:B9,10"), &[2, 0], &[100, GameRecord::NO_SCORE]);
        let bytes = [game.as_bytes(), &[7]].concat();
        let mut rest = &bytes[..];
        assert_eq!((TrainingGame::take(&mut rest).unwrap().targets(), rest), (1, &[7][..]));
        assert!((0..bytes.len() - 1).all(|length| TrainingGame::take(&mut &bytes[..length]).is_err()));

        let mut examples = Vec::new();
        game.add_examples(Variant::english(), &mut examples).unwrap();
        let start = Position::from_fen(Variant::english(), "B:W18:B9,10").unwrap();
        assert_eq!(Vec::from_iter(examples.iter().map(|example| example.0)), [Example::new(&start, 100).0]);
        assert!(TrainingGame::new(None, &[7], &[0]).add_examples(Variant::english(), &mut examples).is_err());
    }
}
