//! Reads a run's history back.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use blondie_draughts::{GameRecord, Outcome};
use blondie_engine::Genome;
use blondie_methods::{Config, IndividualId, Round, Subject};
use blondie_ratings::Estimate;

use crate::games::damaged_game;
use crate::runs::read_config;
use crate::value::{decode_fields, values};
use crate::{Database, Run, RunId, StoreError};

/// How one generation did against a fixed opponent.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// The generation.
    pub generation: u32,
    /// The opponent's kind, or the name of a measured curve.
    pub opponent: String,
    /// How many games were played.
    pub games: u32,
    /// The mean payoff of a game.
    pub mean_payoff: f64,
    /// A champion's score, with its interval.
    pub estimate: Option<Estimate>,
}

decode_fields!(Measurement: generation, opponent, games, mean_payoff, estimate);

/// An individual's number and weights.
type Network = (IndividualId, Genome);

/// What is stored of a game's record, before a replay has checked it.
struct StoredRecord {
    game: u32,
    outcome: Option<Outcome>,
    plies: u32,
    moves: Vec<u8>,
    start: Option<String>,
    scores: Option<Vec<u8>>,
}

decode_fields!(StoredRecord: game, outcome, plies, moves, start, scores);

impl Database {
    /// The points of one of a run's curves, in order, from the generation `first` on.
    pub async fn curve(&mut self, run: &Run, subject: Subject, first: u32) -> Result<Vec<Measurement>, StoreError> {
        let sql = "SELECT generation, opponent, games, mean_payoff, score, score_low, score_high FROM performance_curve
                   WHERE run = $1 AND subject = $2 AND generation >= $3 ORDER BY generation";
        self.fetch(sql, &values![run.name(), subject, first]).await
    }

    /// One of the figures that a run's method reports, by generation.
    pub async fn metric(&mut self, run: &Run, name: &str) -> Result<Vec<(u32, f64)>, StoreError> {
        let sql = "SELECT generation, value FROM metrics WHERE run_id = $1 AND name = $2 ORDER BY generation";
        self.fetch(sql, &values![run.id, name.to_owned()]).await
    }

    /// The names of all the figures that a run's method reports.
    pub async fn metric_names(&mut self, run: &Run) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT DISTINCT name FROM metrics WHERE run_id = $1 ORDER BY name";
        self.fetch(sql, &values![run.id]).await
    }

    /// The CPU seconds that a run had taken after each of its generations, in order.
    pub async fn cpu_seconds(&mut self, run: &Run) -> Result<Vec<(u32, f64)>, StoreError> {
        let sql = "SELECT generation, SUM(COALESCE(cpu_seconds, 0.0)) OVER (ORDER BY generation) FROM generations
                   WHERE run_id = $1 ORDER BY generation";
        self.fetch(sql, &values![run.id]).await
    }

    /// The number and the weights of a finished generation's champion. A match has none.
    pub async fn champion(&mut self, run: &Run, generation: u32) -> Result<Option<Network>, StoreError> {
        let sql = "SELECT champion, genome FROM generations JOIN champions USING (run_id, generation)
                   WHERE run_id = $1 AND generation = $2";
        self.network(sql, run, generation).await
    }

    /// The number and the weights of the winner of the closing round that was held after a generation, if one was.
    pub async fn winner(&mut self, run: &Run, generation: u32) -> Result<Option<Network>, StoreError> {
        let sql = "SELECT individual, genome FROM finalists JOIN titles USING (run_id, generation)
                   WHERE run_id = $1 AND generation = $2 AND rank = 1";
        self.network(sql, run, generation).await
    }

    async fn network(&mut self, sql: &str, run: &Run, generation: u32) -> Result<Option<Network>, StoreError> {
        let Some((id, bytes)) = self.fetch_one(sql, &values![run.id, generation]).await? else { return Ok(None) };
        let damaged = |error| StoreError::Damaged(format!("the champion of generation {generation}: {error}"));
        Ok(Some((id, Genome::from_bytes(bytes).map_err(damaged)?)))
    }

    /// The generation that an individual was born in, if the run has one of that number.
    pub async fn birth(&mut self, run: &Run, individual: IndividualId) -> Result<Option<u32>, StoreError> {
        let sql = "SELECT generation FROM individuals WHERE run_id = $1 AND individual = $2";
        self.fetch_one(sql, &values![run.id, individual]).await
    }

    /// The settings that a generation was played with. In a fork those may not be the run's own.
    pub async fn config_at(&mut self, run: &Run, generation: u32) -> Result<Config, StoreError> {
        let mut phases = self.phases(run).await?;
        phases.retain(|&after, _| after < generation);
        phases.pop_last().map_or_else(|| run.config(), |(_, config)| Ok(config))
    }

    /// How many games of a run are stored, those of an unfinished generation included.
    pub async fn stored_games(&mut self, run: &Run) -> Result<u64, StoreError> {
        let sql = "SELECT COUNT(*) FROM games WHERE run_id = $1 AND generation > $2";
        Ok(run.games() + self.fetch_one::<u64>(sql, &values![run.id, run.generations()]).await?.unwrap_or(0))
    }

    /// The digest of a finished generation, and the version of the engine that played it.
    pub async fn digest(&mut self, run: &Run, generation: u32) -> Result<(String, u32), StoreError> {
        let sql = "SELECT digest, engine_version FROM generations WHERE run_id = $1 AND generation = $2";
        let found = self.fetch_one(sql, &values![run.id, generation]).await?;
        found.ok_or_else(|| StoreError::Damaged(format!("generation {generation} is missing")))
    }

    /// The configuration that holds after each generation at which it changed, from 0.
    pub async fn phases(&mut self, run: &Run) -> Result<BTreeMap<u32, Config>, StoreError> {
        let sql = "SELECT generation, config FROM phases WHERE run_id = $1";
        let rows: Vec<(u32, String)> = self.fetch(sql, &values![run.id]).await?;
        rows.into_iter().map(|(generation, config)| Ok((generation, read_config(&config)?))).collect()
    }

    /// The latest checkpoint among some generations, with its generation.
    pub async fn checkpoint(
        &mut self,
        run: &Run,
        generations: RangeInclusive<u32>,
    ) -> Result<Option<(u32, Vec<u8>)>, StoreError> {
        self.latest_bytes("checkpoints", "state", run, generations).await
    }

    /// The value in a column of bytes for the latest of some generations that has one. The value may be very large.
    pub(crate) async fn latest_bytes(
        &mut self,
        table: &str,
        column: &str,
        run: &Run,
        generations: RangeInclusive<u32>,
    ) -> Result<Option<(u32, Vec<u8>)>, StoreError> {
        let latest = |bytes: &str| {
            format!(
                "SELECT generation, {bytes} FROM {table}
                 WHERE run_id = $1 AND generation BETWEEN $2 AND $3 ORDER BY generation DESC LIMIT 1"
            )
        };
        // Postgres unpacks the value once, for `||`, and sends it in rows that each cross a slow link in time.
        let sql = match self.is_postgres() {
            true => format!(
                "SELECT generation, substr(whole, start, 65536) FROM ({}) latest,
                 generate_series(1, length(whole), 65536) start",
                latest(&format!("{column} || '' AS whole"))
            ),
            false => latest(column),
        };
        let values = values![run.id, *generations.start(), *generations.end()];
        let chunks = self.fetch::<(u32, Vec<u8>)>(&sql, &values).await?.into_iter();
        Ok(chunks.reduce(|mut whole, (_, chunk)| {
            whole.1.extend(chunk);
            whole
        }))
    }

    /// Deletes a run's rows in some tables for the generations after the `last` one.
    pub(crate) async fn discard(&mut self, tables: &[&str], run: RunId, last: u32) -> Result<(), StoreError> {
        for table in tables {
            let sql = format!("DELETE FROM {table} WHERE run_id = $1 AND generation > $2");
            self.execute(&sql, &values![run, last]).await?;
        }
        Ok(())
    }

    /// The latest generation that has a stored game, or 0.
    pub async fn latest_played(&mut self, run: &Run) -> Result<u32, StoreError> {
        let sql = "SELECT COALESCE(MAX(generation), 0) FROM games WHERE run_id = $1";
        Ok(self.fetch_one(sql, &values![run.id]).await?.unwrap_or(0))
    }

    /// The record of each game of a round that is stored, checked by a replay.
    pub async fn records(&mut self, run: &Run, round: &Round) -> Result<Vec<Option<GameRecord>>, StoreError> {
        let sql = "SELECT game, outcome, plies, moves, start_fen, scores FROM games LEFT JOIN game_details USING (run_id, generation, game)
            WHERE run_id = $1 AND generation = $2 AND game >= $3 AND game < $4";
        let values = values![run.id, round.generation, round.first_game, round.first_game + round.games.len() as u32];
        let mut records = vec![None; round.games.len()];
        for StoredRecord { game, outcome, plies, moves, start, scores } in self.fetch(sql, &values).await? {
            let damaged = |cause: &dyn std::fmt::Display| damaged_game(round.generation, game, cause);
            let index = (game - round.first_game) as usize;
            let pairing = &round.games[index].pairing;
            if start.unwrap_or_default() != pairing.opening.fen().unwrap_or_default() {
                return Err(damaged(&"the stored position is not the one that it began from"));
            }
            let record =
                pairing.replay_with_scores(&moves, &scores.unwrap_or_default()).map_err(|error| damaged(&error))?;
            if (Some(record.outcome), record.plies) != (outcome, plies) {
                return Err(damaged(&"the stored outcome or length is not that of its moves"));
            }
            records[index] = Some(record);
        }
        Ok(records)
    }
}
