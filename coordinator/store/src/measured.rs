//! The curves that users add to a run, against players of their own. They are no part of its history.

use blondie_methods::Subject;
use blondie_ratings::{Estimate, Pairs};
use sha2::{Digest, Sha384};

use crate::value::{Value, values};
use crate::{Database, Run, StoreError};

/// What tells a run's measured curves apart.
#[derive(Clone, Debug)]
pub struct CurveName {
    /// What the opponent is called.
    pub opponent: String,
    /// Who plays the opponent.
    pub subject: Subject,
}

impl CurveName {
    /// The first three arguments of each statement.
    fn and(&self, run: &Run, more: impl IntoIterator<Item = Value>) -> Vec<Value> {
        values![run.id, self.opponent.clone(), self.subject].into_iter().chain(more).collect()
    }
}

/// One measuring of a curve. Points of two are never mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeasurementId(pub(crate) i64);

/// What is known of the curve that has some name.
#[derive(Clone, Copy, Debug)]
pub struct StoredCurve {
    /// The measuring that the curve's points are from.
    pub measurement: MeasurementId,
    /// Whether the curve is against the player that was asked about.
    pub is_same_player: bool,
    /// Whether the curve may be against a function. Schema 6 knew those by a fingerprint, which nothing matches now.
    pub may_be_function: bool,
}

impl Database {
    /// The curve of this name, if the run has one. `player` is any text that tells players apart, and only its hash is
    /// ever stored.
    pub async fn measured_curve(
        &mut self,
        run: &Run,
        name: &CurveName,
        player: &str,
    ) -> Result<Option<StoredCurve>, StoreError> {
        let sql =
            "SELECT player, measurement FROM measured_players WHERE run_id = $1 AND opponent = $2 AND subject = $3";
        let stored = self.fetch_one::<(Vec<u8>, _)>(sql, &name.and(run, [])).await?;
        Ok(stored.map(|(hash, measurement)| StoredCurve {
            measurement,
            is_same_player: hash[..] == Sha384::digest(player)[..],
            may_be_function: measurement == MeasurementId(0),
        }))
    }

    /// Adds a figure to those of a finished generation, in place of any of that name.
    pub async fn add_metric(&mut self, run: &Run, generation: u32, name: &str, value: f64) -> Result<(), StoreError> {
        let sql = "INSERT INTO metrics (run_id, generation, name, value) SELECT id, $2, $3, $4 FROM runs WHERE id = $1
                   ON CONFLICT (run_id, generation, name) DO UPDATE SET value = excluded.value";
        self.execute(sql, &values![run.id, generation, name.to_owned(), value]).await.map(drop)
    }

    /// Begins a curve against a player, in place of any of that name.
    pub async fn begin_curve(
        &mut self,
        run: &Run,
        name: &CurveName,
        player: &str,
    ) -> Result<MeasurementId, StoreError> {
        let measurement = MeasurementId(rand::random_range(1..i64::MAX));
        let row = name.and(run, values![Sha384::digest(player).to_vec(), measurement]);
        self.begin().await?;
        let begun = async {
            let sql = "INSERT INTO measured_players (run_id, generation, opponent, subject, player, measurement)
                       SELECT id, 0, $2, $3, $4, $5 FROM runs WHERE id = $1 ON CONFLICT (run_id, opponent, subject)
                       DO UPDATE SET player = excluded.player, measurement = excluded.measurement";
            self.execute(sql, &row).await?;
            let sql = "DELETE FROM curve_points WHERE run_id = $1 AND opponent = $2 AND subject = $3";
            self.execute(sql, &row[..3]).await
        }
        .await;
        self.end(begun).await.map(|_| measurement)
    }

    /// Adds a point to a curve, unless it has that generation's already or has been begun again since.
    pub async fn add_measured_point(
        &mut self,
        run: &Run,
        (name, measurement): (&CurveName, MeasurementId),
        generation: u32,
        results: &Pairs,
        mean_payoff: f64,
    ) -> Result<(), StoreError> {
        let sql = "INSERT INTO curve_points
                   (run_id, opponent, subject, generation, wins, draws, losses, mean_payoff, score_low, score_high)
                   SELECT run_id, opponent, subject, $5, $6, $7, $8, $9, $10, $11 FROM measured_players JOIN runs ON id = run_id
                   WHERE run_id = $1 AND opponent = $2 AND subject = $3 AND measurement = $4 ON CONFLICT DO NOTHING";
        let Pairs { wins, draws, losses, .. } = *results;
        let Estimate { low, high, .. } = results.estimate();
        let point = values![measurement, generation, wins, draws, losses, mean_payoff, low, high];
        self.execute(sql, &name.and(run, point)).await.map(drop)
    }
}
