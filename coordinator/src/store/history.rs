//! Reads a run's history back.

use std::collections::BTreeMap;

use blondie_draughts::GameRecord;
use blondie_evolution::{Config, Round};

use super::RunId;
use super::connection::values;
use super::runs::read_config;
use crate::{Database, Run, StoreError};

impl Database {
    /// The mean payoff of a run's population, by opponent and then by generation, from the generation `first` on.
    pub async fn curve(&mut self, run: &Run, first: u32) -> Result<BTreeMap<String, Vec<(u32, f64)>>, StoreError> {
        let sql = "SELECT opponent, generation, mean_payoff FROM curve_points WHERE run_id = $1 AND generation >= $2 ORDER BY generation";
        let mut curves: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (opponent, generation, payoff) in self.fetch::<(String, i64, f64)>(sql, &values![run.id.0, first]).await? {
            curves.entry(opponent).or_default().push((generation as u32, payoff));
        }
        Ok(curves)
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
    pub(crate) async fn phases(&mut self, run: RunId) -> Result<BTreeMap<u32, Config>, StoreError> {
        let rows: Vec<(i64, String)> =
            self.fetch("SELECT generation, config FROM phases WHERE run_id = $1", &values![run.0]).await?;
        rows.into_iter().map(|(generation, config)| Ok((generation as u32, read_config(&config)?))).collect()
    }

    /// The latest checkpoint among some generations, with its generation.
    pub(crate) async fn checkpoint(
        &mut self,
        run: RunId,
        generations: std::ops::RangeInclusive<u32>,
    ) -> Result<Option<(u32, Vec<u8>)>, StoreError> {
        let sql = "SELECT generation, CAST(length(state) AS BIGINT) FROM checkpoints
                   WHERE run_id = $1 AND generation BETWEEN $2 AND $3 ORDER BY generation DESC LIMIT 1";
        let found = self.fetch::<(i64, i64)>(sql, &values![run.0, *generations.start(), *generations.end()]).await?;
        let [(generation, bytes)] = found[..] else { return Ok(None) };
        let sql = "SELECT state FROM checkpoints WHERE run_id = $1 AND generation = $2";
        let mut states = self.fetch_large::<(Vec<u8>,)>(sql, &values![run.0, generation], bytes as usize).await?;
        Ok(states.pop().map(|(state,)| (generation as u32, state)))
    }

    /// The record of each game of a round that is stored, checked by a replay.
    pub(crate) async fn records(&mut self, run: RunId, round: &Round) -> Result<Vec<Option<GameRecord>>, StoreError> {
        let sql = "SELECT game, outcome, plies, moves FROM games WHERE run_id = $1 AND generation = $2 AND game >= $3 AND game < $4";
        let values = values![run.0, round.generation, round.first_game, round.first_game + round.games.len() as u32];
        let rows: Vec<(i64, i64, i64, Vec<u8>)> = self.fetch_large(sql, &values, 200 * round.games.len()).await?;
        let mut records = vec![None; round.games.len()];
        for (game, outcome, plies, moves) in rows {
            let damaged = |cause: &dyn std::fmt::Display| {
                StoreError::Damaged(format!("generation {}, game {game}: {cause}", round.generation))
            };
            let index = (game - i64::from(round.first_game)) as usize;
            let record = round.games[index].pairing.replay(&moves).map_err(|error| damaged(&error))?;
            if (i64::from(record.outcome.sign()), i64::from(record.plies)) != (outcome, plies) {
                return Err(damaged(&"the stored outcome or length is not that of its moves"));
            }
            records[index] = Some(record);
        }
        Ok(records)
    }
}
