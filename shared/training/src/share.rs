//! One shard's share of the data: single examples that the coordinator has drawn, or whole games that the shard unpacks itself.

use blondie_draughts::Variant;
use blondie_engine::Random;

use crate::example::Example;
use crate::game::TrainingGame;
use crate::plan::Starts;
use crate::{MOST_EXAMPLES, Malformed, take};

/// The bytes of [`crate::Shard::share`]: as many games as it takes to have so many examples. The `seed` decides their order.
pub fn share_of_games<'a>(examples: usize, seed: u64, mut draw: impl FnMut() -> &'a TrainingGame) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(12 * examples);
    bytes.extend((examples as u32).to_le_bytes());
    bytes.extend(seed.to_le_bytes());
    let mut targets = 0;
    while targets < examples {
        let game = draw();
        targets += game.targets();
        bytes.extend_from_slice(game.as_bytes());
    }
    bytes
}

/// How many examples a share of games trains on.
pub(crate) fn size_of_games(bytes: &mut &[u8]) -> Result<usize, Malformed> {
    Some(u32::from_le_bytes(take(bytes)?) as usize).filter(|&size| size <= MOST_EXAMPLES).ok_or(Malformed)
}

/// The examples of a share of games in a random order, and the starts among them.
pub(crate) fn unpack(mut bytes: &[u8], variant: Variant, starts: Starts) -> Result<[Vec<Example>; 2], Malformed> {
    let size = size_of_games(&mut bytes)?;
    let mut random = Random::new(u64::from_le_bytes(take(&mut bytes)?), 0, "share", 0);
    let mut examples = Vec::with_capacity(size + 256);
    while !bytes.is_empty() {
        TrainingGame::take(&mut bytes)?.add_examples(variant, &mut examples)?;
    }
    random.shuffle(&mut examples);
    let mut open = examples.iter().filter(|example| example.suits_a_start(variant, starts.balance, &mut random));
    let picked = (0..starts.count).map(|_| open.next().copied().unwrap_or(Example::EMPTY)).collect();
    examples.truncate(size);
    Ok([examples, picked])
}
