//! Which coordinator may write: a lease in one row, and a fence against the one that lost it.

use crate::value::{decode_fields, values};
use crate::{Database, StoreError};

/// A leader that has not written for this long is taken for dead.
const LEASE_MILLISECONDS: i64 = 3000;

/// Numbers the terms of leadership. Only the latest may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch(pub(crate) i64);

/// What a coordinator says of itself when it takes the lead.
#[derive(Clone, Debug)]
pub struct LeaderIdentity {
    pub(crate) host: String,
    pub(crate) local_url: String,
    pub(crate) attended_only: bool,
}

impl LeaderIdentity {
    /// A coordinator on this host, which workers here reach at `local_url`. With `attended_only` it serves only the runs
    /// that somebody waits for, and those that need nobody to.
    pub fn new(local_url: Option<String>, attended_only: bool) -> Self {
        let host = gethostname::gethostname().to_string_lossy().into();
        Self { host, local_url: local_url.unwrap_or_default(), attended_only }
    }
}

/// How many workers are connected, and how many of them are overdue with a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorkerCounts {
    /// The workers that are connected.
    pub workers: u32,
    /// The workers that are overdue.
    pub stalled: u32,
}

/// The coordinator that serves a database.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leader {
    /// Where workers on this host can reach the leader without TLS, if they can.
    pub local_url: Option<String>,
    /// How many workers are connected to the leader.
    pub workers: u32,
    pub(crate) stalled_workers: u32,
    pub(crate) attended_only: bool,
}

decode_fields!(Leader: local_url, workers, stalled_workers, attended_only);

impl Database {
    /// The coordinator that holds the lease, if one does.
    pub async fn leader(&mut self) -> Result<Option<Leader>, StoreError> {
        let sql = format!(
            "SELECT host, local_url, workers, stalled_workers, attended_only FROM leadership WHERE {}",
            self.is_leased()
        );
        let found = self.fetch_one::<(String, Leader)>(&sql, &values![LEASE_MILLISECONDS]).await?;
        Ok(found.map(|(host, leader)| Leader {
            local_url: leader.local_url.filter(|url| !url.is_empty() && gethostname::gethostname() == *host),
            ..leader
        }))
    }

    /// The condition that the lease of length `$1` holds. A commit renews it for others to see only when it ends, so
    /// it also holds while the transaction that renewed it is open.
    fn is_leased(&self) -> &'static str {
        match self.is_postgres() {
            true => {
                "(beat_at >= {now} - $1 OR EXISTS (SELECT FROM pg_locks WHERE granted AND transactionid = leadership.xmax))"
            }
            false => "(beat_at >= {now} - $1)",
        }
    }

    /// Starts a leader's transaction. Postgres drops the session if it stalls inside, since a frozen leader would
    /// otherwise keep the lease's row locked against its successor.
    pub(crate) async fn begin_as_leader(&mut self) -> Result<(), StoreError> {
        self.begin().await?;
        if self.is_postgres() {
            // A constraint that waited for the commit could not be traced to one run.
            self.script("SET LOCAL idle_in_transaction_session_timeout = 2500; SET CONSTRAINTS ALL IMMEDIATE").await?;
        }
        Ok(())
    }

    /// Takes the lease if it has run out, or if it is still this coordinator's `former` one.
    pub async fn take_lead(
        &mut self,
        identity: &LeaderIdentity,
        former: Option<Epoch>,
    ) -> Result<Option<Epoch>, StoreError> {
        let LeaderIdentity { host, local_url, attended_only } = identity.clone();
        let values = values![LEASE_MILLISECONDS, former.unwrap_or(Epoch(-1)), host, local_url, attended_only];
        // Looking first keeps a standby from waiting for the leader's locks.
        let sql = format!("SELECT epoch FROM leadership WHERE epoch = $2 OR NOT {}", self.is_leased());
        if self.fetch_one::<Epoch>(&sql, &values[..2]).await?.is_none() {
            return Ok(None);
        }
        let sql =
            "UPDATE leadership SET epoch = epoch + 1, beat_at = {now}, host = $3, local_url = $4, attended_only = $5,
                   workers = 0, stalled_workers = 0 WHERE beat_at < {now} - $1 OR epoch = $2 RETURNING epoch";
        self.fetch_one(sql, &values).await
    }

    /// Renews the lease, and gives the database's time. Inside a transaction this is the fence: it fails for a deposed
    /// leader, and its lock on the row keeps any other from taking over before the commit.
    pub(crate) async fn beat(&mut self, epoch: Epoch, worker_counts: WorkerCounts) -> Result<i64, StoreError> {
        let sql = "UPDATE leadership SET beat_at = {now}, workers = $2, stalled_workers = $3 WHERE epoch = $1 RETURNING beat_at";
        let values = values![epoch, worker_counts.workers, worker_counts.stalled];
        self.fetch_one(sql, &values).await?.ok_or(StoreError::Deposed)
    }

    /// Lets the next coordinator take over at once.
    pub async fn resign(&mut self, epoch: Epoch) -> Result<(), StoreError> {
        self.execute("UPDATE leadership SET beat_at = 0 WHERE epoch = $1", &values![epoch]).await.map(drop)
    }
}
