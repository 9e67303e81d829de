//! When a run's whole state is stored.

use blondie_methods::Generation;
use blondie_runs::Replay;

/// A checkpoint is due after so many generations, games or weights since the last one. Each amount takes about a second to replay.
const CHECKPOINT_GENERATIONS: u32 = 100;
const CHECKPOINT_GAMES: u64 = 200_000;
const CHECKPOINT_WEIGHTS: usize = 100_000_000;

/// The latest checkpoint.
pub(super) struct Checkpoint {
    generation: u32,
    games: u64,
}

impl Checkpoint {
    pub fn after(replay: &Replay) -> Self {
        Self { generation: replay.generations(), games: replay.planner.history().games }
    }

    pub fn is_due(&self, latest: &Generation, games: u64) -> bool {
        let generations = latest.number - self.generation;
        let each = latest.champion.as_ref().map_or(0, |champion| champion.genome.weights().len());
        let weights = generations as usize * latest.standings.len() * each;
        generations * latest.work >= CHECKPOINT_GENERATIONS
            || games - self.games >= CHECKPOINT_GAMES
            || weights >= CHECKPOINT_WEIGHTS
    }
}
