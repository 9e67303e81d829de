//! Opens a database: checks whose it is, and brings its tables up to date.

use std::time::{Duration, Instant};

use blondie_migrations::{OF_POSTGRES, OF_SQLITE};
use sqlx::Connection as _;

use crate::connection::{Boxed, Connection};
use crate::location::Access;
use crate::migration::{failed, migrator};
use crate::patience::Patience;
use crate::postgres::LONGEST_RESTART;
use crate::{Database, Location, StoreError};

/// The lock's number is "blondie" in ASCII.
const LOCK_FOR_MIGRATION: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(CAST(x'626c6f6e646965' AS BIGINT))";

impl Database {
    /// Opens a database, and makes the file and the tables if they are missing.
    pub fn create(location: &Location) -> Boxed<'_, Self> {
        Box::pin(Self::open_with(location, Access::Create))
    }

    /// Opens a database that has Blondie's tables.
    pub fn open(location: &Location) -> Boxed<'_, Self> {
        Box::pin(Self::open_with(location, Access::Write))
    }

    /// A connection that can change nothing, to a database whose tables are up to date.
    pub async fn reader(location: &Location) -> Result<Self, StoreError> {
        Ok(Self::connect(location, Access::Read).await?.with_deadlines())
    }

    /// Opens a database that was reached before, and so waits for a server that restarts.
    pub async fn open_again(location: &Location) -> Result<Self, StoreError> {
        let began = Instant::now();
        loop {
            match Self::open(location).await {
                Err(error) if error.is_passing() && began.elapsed() < LONGEST_RESTART => {}
                opened => return opened,
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    async fn open_with(location: &Location, access: Access) -> Result<Self, StoreError> {
        // Of two processes that turn on the log of a new SQLite file together, one may be refused at once.
        let mut tries = 0;
        loop {
            let mut database = Self::connect(location, access).await?;
            match database.prepare(access).await {
                Ok(()) => return Ok(database),
                Err(StoreError::Statement(cause)) if cause.contains("not a database") => {
                    return Err(StoreError::Foreign(location.clone()));
                }
                Err(StoreError::Statement(_)) if tries < 5 && !database.is_postgres() => tries += 1,
                Err(StoreError::Statement(cause) | StoreError::Lost(cause)) => {
                    return Err(StoreError::Open(location.clone(), cause));
                }
                Err(error) => return Err(error),
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Looks before it writes, so that a database that is refused stays as it was.
    async fn prepare(&mut self, access: Access) -> Result<(), StoreError> {
        self.patience = Patience(Some(Self::PATIENCE));
        let tables: Vec<String> = match self.is_postgres() {
            true => self.fetch("SELECT CAST(relname AS TEXT) FROM pg_class WHERE relkind = 'r' AND relname IN ('_sqlx_migrations', 'leadership') AND pg_table_is_visible(oid)", &[]).await?,
            false => self.fetch("SELECT name FROM sqlite_master WHERE type = 'table'", &[]).await?,
        };
        let has = |table: &str| tables.iter().any(|name| name == table);
        let applied: Vec<i64> = match has("_sqlx_migrations") {
            true => self.fetch("SELECT version FROM _sqlx_migrations", &[]).await?,
            false => Vec::new(),
        };
        let is_blank = applied.is_empty() && tables.len() == usize::from(has("_sqlx_migrations"));
        if !(has("leadership") && has("_sqlx_migrations") || is_blank && access == Access::Create) {
            return Err(StoreError::Foreign(self.location.clone()));
        }
        let known = if self.is_postgres() { OF_POSTGRES } else { OF_SQLITE };
        if applied.len() > known.len() {
            return Err(StoreError::Newer(self.location.clone()));
        }
        self.patience = Patience(None);
        if applied.len() < known.len() {
            self.migrate().await?;
        }
        Ok(())
    }

    /// Applies all that is missing in one transaction, which another process that does the same waits for.
    async fn migrate(&mut self) -> Result<(), StoreError> {
        match &mut self.connection {
            Connection::Postgres(postgres) => {
                let mut transaction = postgres.idle_session().await?.begin_with(LOCK_FOR_MIGRATION).await?;
                migrator(OF_POSTGRES).run_direct(None, &mut *transaction, false).await.map_err(failed)?;
                Ok(transaction.commit().await?)
            }
            Connection::Sqlite(sqlite) => sqlite.migrate().await,
            #[cfg(unix)]
            Connection::Held(held) => held.migrate().await,
        }
    }
}
