//! The latest games, with the values that the network should give their positions.

use std::collections::VecDeque;

use blondie_draughts::{GameRecord, Variant};
use blondie_engine::{Pairing, Random};
use blondie_training::{Example, Malformed, TrainingGame, share_of_games};

use super::keys::{Deal, LearnKeys};
use super::targets::targets;
use crate::checkpoint::{CheckpointError, Reader};

#[derive(Default)]
pub(super) struct Memory {
    games: VecDeque<TrainingGame>,
    /// The examples of the games, in order, if single positions are dealt.
    examples: VecDeque<Example>,
    /// How many targets the games have, and how many there have ever been.
    held: usize,
    seen: u64,
}

impl Memory {
    /// Takes a game that is known to be legal, and gives how many targets it has.
    pub fn add(&mut self, pairing: &Pairing, record: &GameRecord, keys: &LearnKeys) -> usize {
        let game = TrainingGame::new(pairing.opening.fen(), &record.moves, &targets(pairing.variant, record, keys));
        let added = self.push(game, pairing.variant, keys.deal).expect("the game is legal");
        self.seen += added as u64;
        added
    }

    fn push(&mut self, game: TrainingGame, variant: Variant, deal: Deal) -> Result<usize, Malformed> {
        match deal {
            Deal::Positions => game.add_examples(variant, &mut self.examples)?,
            Deal::Games if game.targets() == 0 => return Ok(0),
            Deal::Games => {}
        }
        let added = game.targets();
        self.held += added;
        self.games.push_back(game);
        Ok(added)
    }

    /// Drops the oldest games, to leave as many targets as the keys allow. The `newest` stay.
    pub fn forget(&mut self, keys: &LearnKeys, newest: usize) {
        let wanted = keys.memory.min((self.seen as f64 * keys.window) as usize).max(newest);
        while let Some(oldest) = self.games.pop_front_if(|oldest| self.held - oldest.targets() >= wanted) {
            self.held -= oldest.targets();
        }
        self.examples.drain(..self.examples.len().saturating_sub(self.held));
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

    /// A shard's share of games with so many targets, drawn at random. There has to be a game.
    pub fn sample_games(&self, targets: usize, random: &mut Random) -> Vec<u8> {
        share_of_games(targets, random.bits(), || &self.games[random.below(self.games.len())])
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.seen.to_le_bytes());
        bytes.extend((self.games.len() as u32).to_le_bytes());
        self.games.iter().for_each(|game| bytes.extend_from_slice(game.as_bytes()));
    }

    pub fn restore(variant: Variant, deal: Deal, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let mut memory = Self { seen: reader.u64()?, ..Self::default() };
        for _ in 0..reader.u32()? {
            let pushed = TrainingGame::take(&mut reader.0).and_then(|game| memory.push(game, variant, deal));
            pushed.or(Err(CheckpointError::Damaged))?;
        }
        Ok(memory)
    }
}
