//! What the pages' requests share, within bounds: a few connections that only read, and the lanes that compute.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use blondie_draughts::Variant;
use blondie_engine::{Kernel, WeightFile};
use blondie_runs::{Judge, NetworkError};
use blondie_store::{Cell, Database, Location, QueryError, Run, StoreError, lock};
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::lanes::Lanes;

const CONNECTIONS: usize = 4;

/// How long a request waits for a connection.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) type Shared = State<Arc<Resources>>;

pub(crate) struct Resources {
    pub lanes: Lanes,
    location: Location,
    idle: Mutex<Vec<Database>>,
    connections: Semaphore,
}

/// A connection. It is used again only if it is given back by [`Connection::release`], which a request that failed does not do.
pub(crate) struct Connection<'a> {
    database: Database,
    resources: &'a Resources,
    _permit: SemaphorePermit<'a>,
}

impl Resources {
    pub fn new(location: Location, kernel: Kernel) -> Self {
        Self { lanes: Lanes::new(kernel), location, idle: Mutex::default(), connections: Semaphore::new(CONNECTIONS) }
    }

    pub async fn reader(&self) -> Result<Connection<'_>, StoreError> {
        let permit = tokio::time::timeout(PATIENCE, self.connections.acquire()).await.ok().and_then(Result::ok);
        let permit = permit.ok_or(StoreError::Silent)?;
        let idle = lock(&self.idle).pop();
        let database = match idle {
            Some(database) => database,
            None => Database::reader(&self.location).await?,
        };
        Ok(Connection { database, resources: self, _permit: permit })
    }

    /// A variant's `master`. Where none is built in, that is the database's best run of self-play, or else `material`.
    pub async fn judge(&self, variant: Variant) -> Result<Judge, NetworkError> {
        let mut trained = None;
        // The pages play and analyse without a database too.
        if !WeightFile::has_master(variant)
            && let Ok(mut reader) = self.reader().await
        {
            trained = Judge::trained(&mut reader, variant).await?;
            reader.release();
        }
        Ok(trained.unwrap_or_else(|| Judge::built_in(variant)))
    }

    /// A connection, and the run of this name.
    pub async fn open(&self, name: &str) -> Result<(Connection<'_>, Run), StoreError> {
        let mut reader = self.reader().await?;
        let run = reader.run(&name.parse()?).await?;
        Ok((reader, run))
    }
}

impl Connection<'_> {
    pub fn release(self) {
        lock(&self.resources.idle).push(self.database);
    }

    /// The rows of the project's own query, as objects.
    pub async fn objects(&mut self, sql: &str) -> Result<Vec<Value>, QueryError> {
        let mut keys = None::<Vec<String>>;
        let mut rows = Vec::new();
        let take = |row: Vec<Cell>| {
            match &keys {
                None => keys = Some(Cell::keys(&row)),
                Some(keys) => rows.push(Cell::object(keys, row)),
            }
            Ok(())
        };
        self.database.stream(sql, take).await.map(|()| rows)
    }
}

impl Deref for Connection<'_> {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}

impl DerefMut for Connection<'_> {
    fn deref_mut(&mut self) -> &mut Database {
        &mut self.database
    }
}
