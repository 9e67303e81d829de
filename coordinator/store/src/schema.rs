//! Opens a database: checks whose it is, and brings its tables up to date.

use std::time::Duration;

use sqlx::SqlSafeStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use crate::connection::{Access, on_either};
use crate::error::describe;
use crate::{Database, Location, StoreError};

macro_rules! migration {
    ($number:literal, $name:literal) => {
        (
            $name,
            include_str!(concat!("../../../migrations/postgres/", $number, "_", $name, ".sql")),
            include_str!(concat!("../../../migrations/sqlite/", $number, "_", $name, ".sql")),
        )
    };
}

/// Each migration's name, and its text for Postgres and for SQLite. A released one is never edited.
const MIGRATIONS: [(&str, &str, &str); 4] = [
    migration!("0001", "history"),
    migration!("0002", "studies"),
    migration!("0003", "championships"),
    migration!("0004", "methods"),
];

impl Database {
    /// Opens a database, and makes the file and the tables if they are missing.
    pub async fn create(location: &Location) -> Result<Self, StoreError> {
        Self::open_with(location, Access::Create).await
    }

    /// Opens a database that has Blondie's tables.
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        Self::open_with(location, Access::Write).await
    }

    async fn open_with(location: &Location, access: Access) -> Result<Self, StoreError> {
        // SQLite has no lock for migrations, so of two processes that start together one may have to look again.
        let mut tries = 0;
        loop {
            let mut database = Self::connect(location, access).await?;
            match database.prepare(access).await {
                Ok(()) => return Ok(database),
                Err(StoreError::Statement(cause)) if cause.contains("not a database") => {
                    return Err(StoreError::Foreign(location.clone()));
                }
                Err(StoreError::Statement(_)) if tries < 5 && !database.is_postgres() => tries += 1,
                Err(StoreError::Statement(cause)) => return Err(StoreError::Open(location.clone(), cause)),
                Err(error) => return Err(error),
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Looks before it writes, so that a database that is refused stays as it was.
    async fn prepare(&mut self, access: Access) -> Result<(), StoreError> {
        self.deadlines = true;
        let tables: Vec<(String,)> = match self.is_postgres() {
            true => self.fetch("SELECT CAST(relname AS TEXT) FROM pg_class WHERE relkind = 'r' AND relname IN ('_sqlx_migrations', 'leadership') AND pg_table_is_visible(oid)", &[]).await?,
            false => self.fetch("SELECT name FROM sqlite_master WHERE type = 'table'", &[]).await?,
        };
        let has = |table: &str| tables.iter().any(|(name,)| name == table);
        let applied: Vec<(i64,)> = match has("_sqlx_migrations") {
            true => self.fetch("SELECT version FROM _sqlx_migrations", &[]).await?,
            false => Vec::new(),
        };
        let is_blank = applied.is_empty() && tables.len() == usize::from(has("_sqlx_migrations"));
        if !(has("leadership") && has("_sqlx_migrations") || is_blank && access == Access::Create) {
            // The two looks may have straddled another process's first migration.
            let unsettled = !self.is_postgres() && has("_sqlx_migrations") && tables.len() == 1;
            return Err(match unsettled && access == Access::Create {
                true => StoreError::Statement("another process is setting it up".into()),
                false => StoreError::Foreign(self.location.clone()),
            });
        }
        if applied.iter().any(|&(version,)| version > MIGRATIONS.len() as i64) {
            return Err(StoreError::Newer(self.location.clone()));
        }
        self.deadlines = false;
        if applied.len() < MIGRATIONS.len() {
            self.migrate().await?;
        }
        Ok(())
    }

    async fn migrate(&mut self) -> Result<(), StoreError> {
        let postgres = self.is_postgres();
        if !postgres {
            self.execute("PRAGMA journal_mode = WAL", &[]).await?;
        }
        let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, for_postgres, for_sqlite))| {
            let sql = if postgres { for_postgres } else { for_sqlite };
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        let migrator = Migrator::with_migrations(migrations.collect());
        on_either!(self, connection => migrator.run_direct(None, connection, false).await).map_err(
            |error| match error {
                MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => {
                    StoreError::Statement(describe(&error))
                }
                other => StoreError::Statement(other.to_string()),
            },
        )
    }
}
