//! Which coordinator may write: a lease in one row, and a fence against the one that lost it.

use super::connection::values;
use crate::{Database, StoreError};

/// A leader that has not written for this long is taken for dead.
const LEASE_MILLISECONDS: i64 = 3000;

/// Numbers the terms of leadership. Only the latest may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Epoch(i64);

/// What a coordinator says of itself when it takes the lead.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub host: String,
    pub local_url: String,
    pub attended_only: bool,
}

/// How many workers are connected, and how many of them are overdue with a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Crew {
    pub workers: u32,
    pub stalled: u32,
}

/// The coordinator that serves a database.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leader {
    /// Where workers on this host can reach it without TLS, if they can.
    pub local_url: Option<String>,
    /// How many workers are connected to it.
    pub workers: u32,
    pub(super) stalled_workers: u32,
    pub(super) attended_only: bool,
}

impl Database {
    /// The coordinator that holds the lease, if one does.
    pub async fn leader(&mut self) -> Result<Option<Leader>, StoreError> {
        let sql = "SELECT host, local_url, workers, stalled_workers, attended_only FROM leadership WHERE beat_at >= {now} - $1";
        let rows: Vec<(String, String, i64, i64, bool)> = self.fetch(sql, &values![LEASE_MILLISECONDS]).await?;
        Ok(rows.into_iter().next().map(|(host, url, workers, stalled, attended_only)| Leader {
            local_url: (!url.is_empty() && gethostname::gethostname() == *host).then_some(url),
            workers: workers as u32,
            stalled_workers: stalled as u32,
            attended_only,
        }))
    }

    /// Makes Postgres drop this session if it stalls inside a transaction. Otherwise a frozen leader would keep the
    /// lease's row locked against its successor.
    pub(crate) async fn forbid_stalling(&mut self) -> Result<(), StoreError> {
        if self.is_postgres() {
            self.execute("SET idle_in_transaction_session_timeout = 2500", &[]).await?;
        }
        Ok(())
    }

    /// Takes the lease if it has run out, or if it is still this coordinator's `former` one.
    pub(crate) async fn take_lead(
        &mut self,
        candidate: &Candidate,
        former: Option<Epoch>,
    ) -> Result<Option<Epoch>, StoreError> {
        const FREE: &str = "beat_at < {now} - $1 OR epoch = $2";
        let Candidate { host, local_url, attended_only } = candidate.clone();
        let values = values![LEASE_MILLISECONDS, former.map_or(-1, |epoch| epoch.0), host, local_url, attended_only];
        // Looking first keeps a standby off SQLite's one write lock.
        if self.fetch::<(i64,)>(&format!("SELECT epoch FROM leadership WHERE {FREE}"), &values[..2]).await?.is_empty() {
            return Ok(None);
        }
        let sql = format!(
            "UPDATE leadership SET epoch = epoch + 1, beat_at = {{now}}, host = $3, local_url = $4, attended_only = $5,
             workers = 0, stalled_workers = 0 WHERE {FREE} RETURNING epoch"
        );
        Ok(self.fetch::<(i64,)>(&sql, &values).await?.first().map(|&(epoch,)| Epoch(epoch)))
    }

    /// Renews the lease, and gives the database's time. Inside a transaction this is the fence: it fails for a deposed
    /// leader, and its lock on the row keeps any other from taking over before the commit.
    pub(super) async fn beat(&mut self, epoch: Epoch, crew: Crew) -> Result<i64, StoreError> {
        let sql = "UPDATE leadership SET beat_at = {now}, workers = $2, stalled_workers = $3 WHERE epoch = $1 RETURNING beat_at";
        let rows: Vec<(i64,)> = self.fetch(sql, &values![epoch.0, crew.workers, crew.stalled]).await?;
        rows.first().map(|&(now,)| now).ok_or(StoreError::Deposed)
    }

    /// Lets the next coordinator take over at once.
    pub(crate) async fn resign(&mut self, epoch: Epoch) -> Result<(), StoreError> {
        self.execute("UPDATE leadership SET beat_at = 0 WHERE epoch = $1", &values![epoch.0]).await.map(drop)
    }
}
