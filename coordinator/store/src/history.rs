//! Reads a run's history back.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use blondie_draughts::GameRecord;
use blondie_engine::Genome;
use blondie_methods::{Config, IndividualId, Round, Subject};
use blondie_ratings::Estimate;

use crate::runs::read_config;
use crate::value::values;
use crate::{Database, Run, StoreError};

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

impl Database {
    /// The points of one of a run's curves, in order, from the generation `first` on.
    pub async fn curve(&mut self, run: &Run, subject: Subject, first: u32) -> Result<Vec<Measurement>, StoreError> {
        let sql = "SELECT generation, opponent, games, mean_payoff, score, score_low, score_high FROM performance_curve
                   WHERE run = $1 AND subject = $2 AND generation >= $3 ORDER BY generation";
        let rows = self.fetch(sql, &values![run.name().to_string(), subject.name(), first]).await?;
        type Row = (i64, String, i64, f64, f64, Option<f64>, Option<f64>);
        let read = |(generation, opponent, games, mean_payoff, score, low, high): Row| {
            let estimate = low.zip(high).map(|(low, high)| Estimate { score, low, high });
            Measurement { generation: generation as u32, opponent, games: games as u32, mean_payoff, estimate }
        };
        Ok(rows.into_iter().map(read).collect())
    }

    /// One of the figures that a run's method reports, by generation.
    pub async fn metric(&mut self, run: &Run, name: &str) -> Result<Vec<(u32, f64)>, StoreError> {
        let sql = "SELECT generation, value FROM metrics WHERE run_id = $1 AND name = $2 ORDER BY generation";
        let rows: Vec<(i64, f64)> = self.fetch(sql, &values![run.id.0, name.to_owned()]).await?;
        Ok(rows.into_iter().map(|(generation, value)| (generation as u32, value)).collect())
    }

    /// The names of all those figures.
    pub async fn metric_names(&mut self, run: &Run) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT DISTINCT name FROM metrics WHERE run_id = $1 ORDER BY name";
        Ok(self.fetch::<(String,)>(sql, &values![run.id.0]).await?.into_iter().map(|(name,)| name).collect())
    }

    /// The CPU seconds that a run had taken after each of its generations, in order.
    pub async fn cpu_seconds(&mut self, run: &Run) -> Result<Vec<(u32, f64)>, StoreError> {
        let sql = "SELECT generation, SUM(COALESCE(cpu_seconds, 0.0)) OVER (ORDER BY generation) FROM generations
                   WHERE run_id = $1 ORDER BY generation";
        let rows: Vec<(i64, f64)> = self.fetch(sql, &values![run.id.0]).await?;
        Ok(rows.into_iter().map(|(generation, seconds)| (generation as u32, seconds)).collect())
    }

    /// The number and the weights of a finished generation's champion. A match has none.
    pub async fn champion(&mut self, run: &Run, generation: u32) -> Result<Option<(IndividualId, Genome)>, StoreError> {
        let sql = "SELECT champion, genome FROM generations JOIN champions USING (run_id, generation)
                   WHERE run_id = $1 AND generation = $2";
        self.network(sql, run, generation).await
    }

    /// The same of the winner of the closing round that was held after a generation, if one was.
    pub async fn winner(&mut self, run: &Run, generation: u32) -> Result<Option<(IndividualId, Genome)>, StoreError> {
        let sql = "SELECT individual, genome FROM finalists JOIN titles USING (run_id, generation)
                   WHERE run_id = $1 AND generation = $2 AND rank = 1";
        self.network(sql, run, generation).await
    }

    async fn network(
        &mut self,
        sql: &str,
        run: &Run,
        generation: u32,
    ) -> Result<Option<(IndividualId, Genome)>, StoreError> {
        let Some((id, bytes)) = self.fetch::<(i64, _)>(sql, &values![run.id.0, generation]).await?.pop() else {
            return Ok(None);
        };
        let damaged = |error| StoreError::Damaged(format!("the champion of generation {generation}: {error}"));
        Ok(Some((IndividualId(id as u64), Genome::from_bytes(bytes).map_err(damaged)?)))
    }

    /// The generation that an individual was born in, if the run has one of that number.
    pub async fn birth(&mut self, run: &Run, individual: IndividualId) -> Result<Option<u32>, StoreError> {
        let sql = "SELECT generation FROM individuals WHERE run_id = $1 AND individual = $2";
        Ok(self.fetch::<(i64,)>(sql, &values![run.id.0, individual.0]).await?.pop().map(|(born,)| born as u32))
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
        let rows = self.fetch::<(i64,)>(sql, &values![run.id.0, run.generations()]).await?;
        Ok(run.games() + rows.first().map_or(0, |&(count,)| count as u64))
    }

    /// The digest of a finished generation, and the version of the engine that played it.
    pub async fn digest(&mut self, run: &Run, generation: u32) -> Result<(String, u32), StoreError> {
        let sql = "SELECT digest, engine_version FROM generations WHERE run_id = $1 AND generation = $2";
        let found = self.fetch::<(String, i64)>(sql, &values![run.id.0, generation]).await?.pop();
        let (digest, engine) =
            found.ok_or_else(|| StoreError::Damaged(format!("generation {generation} is missing")))?;
        Ok((digest, engine as u32))
    }

    /// The configuration that holds after each generation at which it changed, from 0.
    pub async fn phases(&mut self, run: &Run) -> Result<BTreeMap<u32, Config>, StoreError> {
        let rows: Vec<(i64, String)> =
            self.fetch("SELECT generation, config FROM phases WHERE run_id = $1", &values![run.id.0]).await?;
        rows.into_iter().map(|(generation, config)| Ok((generation as u32, read_config(&config)?))).collect()
    }

    /// The latest checkpoint among some generations, with its generation.
    pub async fn checkpoint(
        &mut self,
        run: &Run,
        generations: RangeInclusive<u32>,
    ) -> Result<Option<(u32, Vec<u8>)>, StoreError> {
        self.latest_bytes("checkpoints", "state", run, generations).await
    }

    /// The value in a column of bytes for the latest of some generations that has one. It may be very large.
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
        let values = values![run.id.0, *generations.start(), *generations.end()];
        let chunks = self.fetch::<(i64, Vec<u8>)>(&sql, &values).await?.into_iter();
        Ok(chunks.map(|(generation, chunk)| (generation as u32, chunk)).reduce(|mut whole, (_, chunk)| {
            whole.1.extend(chunk);
            whole
        }))
    }

    /// The latest generation that has a stored game, or 0.
    pub async fn latest_played(&mut self, run: &Run) -> Result<u32, StoreError> {
        let sql = "SELECT COALESCE(MAX(generation), 0) FROM games WHERE run_id = $1";
        Ok(self.fetch::<(i64,)>(sql, &values![run.id.0]).await?.pop().map_or(0, |(latest,)| latest as u32))
    }

    /// The record of each game of a round that is stored, checked by a replay.
    pub async fn records(&mut self, run: &Run, round: &Round) -> Result<Vec<Option<GameRecord>>, StoreError> {
        let sql = "SELECT game, outcome, plies, moves, start_fen, scores FROM games LEFT JOIN game_details USING (run_id, generation, game)
            WHERE run_id = $1 AND generation = $2 AND game >= $3 AND game < $4";
        let values = values![run.id.0, round.generation, round.first_game, round.first_game + round.games.len() as u32];
        type Row = (i64, i64, i64, Vec<u8>, Option<String>, Option<Vec<u8>>);
        let rows: Vec<Row> = self.fetch(sql, &values).await?;
        let mut records = vec![None; round.games.len()];
        for (game, outcome, plies, moves, start, scores) in rows {
            let damaged = |cause: &dyn std::fmt::Display| {
                StoreError::Damaged(format!("generation {}, game {game}: {cause}", round.generation))
            };
            let index = (game - i64::from(round.first_game)) as usize;
            let pairing = &round.games[index].pairing;
            if start.unwrap_or_default() != pairing.opening.fen().unwrap_or_default() {
                return Err(damaged(&"the stored position is not the one that it began from"));
            }
            let record =
                pairing.replay_with_scores(&moves, &scores.unwrap_or_default()).map_err(|error| damaged(&error))?;
            if (i64::from(record.outcome.sign()), i64::from(record.plies)) != (outcome, plies) {
                return Err(damaged(&"the stored outcome or length is not that of its moves"));
            }
            records[index] = Some(record);
        }
        Ok(records)
    }
}
