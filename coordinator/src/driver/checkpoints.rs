//! When a run's whole state is stored.

use blondie_methods::Generation;
use blondie_runs::Replay;

/// A checkpoint is due after so many generations, games or weights since the last one. Each amount takes about a second to replay.
const CHECKPOINT_GENERATIONS: u32 = 100;
const CHECKPOINT_GAMES: u64 = 200_000;
const CHECKPOINT_WEIGHTS: usize = 100_000_000;

/// A large checkpoint holds the run up while it is stored. So the next is not due before a game for each so many of its bytes.
const BYTES_A_GAME: u64 = 100;

/// The latest checkpoint.
pub(super) struct Checkpoint {
    generation: u32,
    games: u64,
    bytes: u64,
}

impl Checkpoint {
    /// A checkpoint of a run as it is now. The size of one that has only been read does not count.
    pub fn after(replay: &Replay, bytes: usize) -> Self {
        Self { generation: replay.generations(), games: replay.planner.history().games, bytes: bytes as u64 }
    }

    pub fn is_due(&self, latest: &Generation, games: u64) -> bool {
        let generations = latest.number - self.generation;
        let each = latest.champion.as_ref().map_or(0, |champion| champion.genome.weights().len());
        let weights = generations as usize * latest.standings.len() * each;
        generations * latest.work >= CHECKPOINT_GENERATIONS
            || games - self.games >= CHECKPOINT_GAMES.max(self.bytes / BYTES_A_GAME)
            || weights >= CHECKPOINT_WEIGHTS
    }
}
