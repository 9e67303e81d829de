//! The curves that users add to a run, against players of their own. They are no part of its history.

use blondie_evolution::Subject;
use blondie_ratings::Pairs;
use sha2::{Digest, Sha384};

use crate::value::values;
use crate::{Database, Run, StoreError};

impl Database {
    /// Whether a curve's `name` is free, or stands for this player. That is any text that tells players apart, and only its
    /// hash is ever stored.
    pub async fn curve_is_for(&mut self, run: &Run, name: &str, player: &str) -> Result<bool, StoreError> {
        let sql = "SELECT player FROM measured_players WHERE run_id = $1 AND opponent = $2";
        let stored = self.fetch::<(Vec<u8>,)>(sql, &values![run.id.0, name.to_owned()]).await?;
        Ok(stored.iter().all(|(hash,)| hash[..] == Sha384::digest(player)[..]))
    }

    /// Adds a figure to those of a finished generation, in place of any of that name.
    pub async fn add_metric(&mut self, run: &Run, generation: u32, name: &str, value: f64) -> Result<(), StoreError> {
        let sql = "INSERT INTO metrics (run_id, generation, name, value) SELECT id, $2, $3, $4 FROM runs WHERE id = $1
                   ON CONFLICT (run_id, generation, name) DO UPDATE SET value = excluded.value";
        self.execute(sql, &values![run.id.0, generation, name.to_owned(), value]).await.map(drop)
    }

    /// Deletes a measured curve, and frees its name.
    pub async fn forget_curve(&mut self, run: &Run, name: &str) -> Result<(), StoreError> {
        let key = values![run.id.0, name.to_owned()];
        self.begin().await?;
        let forgotten = async {
            self.execute("DELETE FROM measured_players WHERE run_id = $1 AND opponent = $2", &key).await?;
            self.execute("DELETE FROM curve_points WHERE run_id = $1 AND opponent = $2 AND subject = 'measured'", &key)
                .await
        }
        .await;
        self.end(forgotten).await.map(drop)
    }

    /// Adds a point to a curve, unless it has that generation's already or its name stands for another player.
    pub async fn add_measured_point(
        &mut self,
        run: &Run,
        (name, player): (&str, &str),
        generation: u32,
        results: &Pairs,
        mean_payoff: f64,
    ) -> Result<(), StoreError> {
        let key = values![run.id.0, name.to_owned(), Sha384::digest(player).to_vec()];
        let sql = "INSERT INTO measured_players (run_id, generation, opponent, player)
                   SELECT id, 0, $2, $3 FROM runs WHERE id = $1 ON CONFLICT DO NOTHING";
        self.execute(sql, &key).await?;
        let sql = "INSERT INTO curve_points
                   (run_id, opponent, generation, subject, wins, draws, losses, mean_payoff, score_low, score_high)
                   SELECT run_id, opponent, $4, $5, $6, $7, $8, $9, $10, $11 FROM measured_players JOIN runs ON id = run_id
                   WHERE run_id = $1 AND opponent = $2 AND player = $3 ON CONFLICT DO NOTHING";
        let estimate = results.estimate();
        let point = values![
            generation,
            Subject::Measured.name(),
            results.wins,
            results.draws,
            results.losses,
            mean_payoff,
            estimate.low,
            estimate.high,
        ];
        self.execute(sql, &Vec::from_iter(key.into_iter().chain(point))).await.map(drop)
    }
}
