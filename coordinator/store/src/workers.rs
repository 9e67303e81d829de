//! Workers, and what they have played.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::value::values;
use crate::{Database, StoreError};

/// A hash of a worker's name, so that it is known without asking the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkerId(pub(crate) i64);

/// What a worker says of itself.
#[derive(Debug)]
pub struct WorkerInfo {
    /// Streams with one name have one id.
    pub id: WorkerId,
    /// The worker's name in SQL.
    pub name: String,
    /// How many batches the worker plays at once.
    pub threads: u32,
    /// The kernel that the worker's networks run on.
    pub kernel: String,
}

impl WorkerInfo {
    /// A worker of this name.
    pub fn new(name: String, kernel: String, threads: u32) -> Arc<Self> {
        let mut id = [0; 8];
        blake3::Hasher::new().update(name.as_bytes()).finalize_xof().fill(&mut id);
        Arc::new(Self { id: WorkerId(i64::from_le_bytes(id)), name, kernel, threads })
    }
}

/// What a worker has done since the latest commit.
#[derive(Clone, Debug)]
pub struct Activity {
    /// The worker.
    pub worker: Arc<WorkerInfo>,
    /// Games that the worker has played, those that are not stored included.
    pub played: u64,
    /// The time that the worker's threads spent on those games.
    pub busy_seconds: f64,
    pub(crate) stored: u64,
    pub(crate) shut_out: Option<String>,
}

impl Activity {
    /// So many games in so much time. With none, it says only that the worker is there.
    pub fn new(worker: &Arc<WorkerInfo>, played: u64, busy_seconds: f64) -> Self {
        Self { worker: Arc::clone(worker), played, busy_seconds, stored: 0, shut_out: None }
    }
}

impl Database {
    pub(crate) async fn write_activity(&mut self, activity: Vec<Activity>, now: i64) -> Result<(), StoreError> {
        let mut totals: BTreeMap<WorkerId, Activity> = BTreeMap::new();
        for part in activity {
            let total = totals.entry(part.worker.id).or_insert_with(|| Activity::new(&part.worker, 0, 0.0));
            total.stored += part.stored;
            total.played += part.played;
            total.busy_seconds += part.busy_seconds;
            total.shut_out = part.shut_out.or(total.shut_out.take());
        }
        let row = |Activity { worker, stored, played, busy_seconds, shut_out }| {
            let WorkerInfo { id, name, kernel, threads } = &*worker;
            values![*id, name.clone(), kernel.clone(), *threads, stored, played, busy_seconds, now, shut_out]
        };
        let head = "INSERT INTO workers (id, name, kernel, threads, games, played, busy_seconds, last_seen, shut_out)";
        let tail = "ON CONFLICT (id) DO UPDATE SET kernel = excluded.kernel, threads = excluded.threads,
                    games = workers.games + excluded.games, played = workers.played + excluded.played,
                    busy_seconds = workers.busy_seconds + excluded.busy_seconds, last_seen = excluded.last_seen,
                    shut_out = COALESCE(workers.shut_out, excluded.shut_out)";
        self.insert(head, tail, 9, totals.into_values().flat_map(row).collect()).await.map(drop)
    }

    /// The workers that are shut out, and why.
    pub async fn shut_out_workers(&mut self) -> Result<Vec<(WorkerId, String)>, StoreError> {
        self.fetch("SELECT id, shut_out FROM workers WHERE shut_out IS NOT NULL", &[]).await
    }
}
