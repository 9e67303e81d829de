//! Game records to a results message, and back through a replay.

use std::time::Duration;

use blondie_draughts::{GameRecord, Outcome, ReplayError};
use blondie_engine::Pairing;

use crate::wire;

/// Why some results are refused. Games count from 1.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum ResultsError {
    #[error("{0} results for a batch of {1} games")]
    Count(usize, usize),
    #[error("game {0}: {1}")]
    Moves(usize, ReplayError),
    #[error("game {0}: the outcome is missing, or is not the one that its moves lead to")]
    Outcome(usize),
}

fn encode(outcome: Outcome) -> i32 {
    i32::from(match outcome {
        Outcome::Win => wire::Outcome::Win,
        Outcome::Draw => wire::Outcome::Draw,
        Outcome::Loss => wire::Outcome::Loss,
    })
}

impl wire::Results {
    /// The results of a batch that took `elapsed` to play.
    pub fn from_records(batch: u64, records: Vec<GameRecord>, elapsed: Duration) -> Self {
        let game = |record: GameRecord| wire::Game {
            scores: record.score_bytes(),
            moves: record.moves,
            outcome: encode(record.outcome),
        };
        Self { batch, games: records.into_iter().map(game).collect(), microseconds: elapsed.as_micros() as u64 }
    }

    /// Replays each game against its pairing. One bad game refuses them all.
    pub fn to_records<'a>(
        &self,
        pairings: impl IntoIterator<Item = &'a Pairing, IntoIter: ExactSizeIterator>,
    ) -> Result<Vec<GameRecord>, ResultsError> {
        let pairings = pairings.into_iter();
        if self.games.len() != pairings.len() {
            return Err(ResultsError::Count(self.games.len(), pairings.len()));
        }
        let replay = |(number, (game, pairing)): (usize, (&wire::Game, &Pairing))| {
            let replayed = pairing.replay_with_scores(&game.moves, &game.scores);
            let record = replayed.map_err(|error| ResultsError::Moves(number, error))?;
            if encode(record.outcome) == game.outcome { Ok(record) } else { Err(ResultsError::Outcome(number)) }
        };
        (1..).zip(self.games.iter().zip(pairings)).map(replay).collect()
    }
}
