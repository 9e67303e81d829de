//! Opens a database: checks whose it is, and brings its tables up to date.

use std::time::{Duration, Instant};

use sha2::{Digest, Sha384};

use crate::connection::{Access, Patience};
use crate::value::values;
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
const MIGRATIONS: [(&str, &str, &str); 7] = [
    migration!("0001", "history"),
    migration!("0002", "studies"),
    migration!("0003", "championships"),
    migration!("0004", "methods"),
    migration!("0005", "origins"),
    migration!("0006", "laboratory"),
    migration!("0007", "adjournments"),
];

/// The number of Postgres's advisory lock under which tables are changed: "blondie" in ASCII.
const MIGRATION_LOCK: i64 = 0x0062_6c6f_6e64_6965;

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
                Err(StoreError::Statement(cause)) => return Err(StoreError::Open(location.clone(), cause)),
                Err(error) => return Err(error),
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Looks before it writes, so that a database that is refused stays as it was.
    async fn prepare(&mut self, access: Access) -> Result<(), StoreError> {
        self.patience = Patience(Some(Self::PATIENCE));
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
            return Err(StoreError::Foreign(self.location.clone()));
        }
        if applied.iter().any(|&(version,)| version > MIGRATIONS.len() as i64) {
            return Err(StoreError::Newer(self.location.clone()));
        }
        self.patience = Patience(None);
        if applied.len() < MIGRATIONS.len() {
            self.migrate().await?;
        }
        Ok(())
    }

    /// Applies all that is missing in one transaction, which another process that does the same waits for.
    async fn migrate(&mut self) -> Result<(), StoreError> {
        if !self.is_postgres() {
            self.script("PRAGMA journal_mode = WAL").await?;
        }
        self.begin().await?;
        let migrated = self.apply_migrations().await;
        self.end(migrated).await
    }

    /// The table of what is applied is that of the library sqlx, which released databases have.
    async fn apply_migrations(&mut self) -> Result<(), StoreError> {
        if self.is_postgres() {
            self.script(&format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")).await?;
        }
        let (time, bytes) = if self.is_postgres() { ("TIMESTAMPTZ", "BYTEA") } else { ("TIMESTAMP", "BLOB") };
        let sql = format!(
            "CREATE TABLE IF NOT EXISTS _sqlx_migrations (version BIGINT PRIMARY KEY, description TEXT NOT NULL,
             installed_on {time} NOT NULL DEFAULT CURRENT_TIMESTAMP, success BOOLEAN NOT NULL,
             checksum {bytes} NOT NULL, execution_time BIGINT NOT NULL)"
        );
        self.script(&sql).await?;
        let applied: Vec<(i64, Vec<u8>)> = self.fetch("SELECT version, checksum FROM _sqlx_migrations", &[]).await?;
        for (version, (name, for_postgres, for_sqlite)) in (1..).zip(MIGRATIONS) {
            let script = if self.is_postgres() { for_postgres } else { for_sqlite };
            let checksum = Sha384::digest(script).to_vec();
            match applied.iter().find(|(known, _)| *known == version) {
                Some((_, stored)) if *stored == checksum => continue,
                Some(_) => return Err(StoreError::Damaged(format!("the database had another migration {version}"))),
                None => {}
            }
            let began = Instant::now();
            self.script(script).await?;
            let sql = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                       VALUES ($1, $2, TRUE, $3, $4)";
            self.execute(sql, &values![version, name, checksum, began.elapsed().as_nanos() as u64]).await?;
        }
        Ok(())
    }
}
