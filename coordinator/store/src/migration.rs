//! The migrations as sqlx applies them.

use sqlx::SqlStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use crate::StoreError;

fn migration(&(file, sql): &(&'static str, &'static str)) -> Migration {
    let version = file[..4].parse().expect("a migration's name starts with its number");
    Migration::new(version, file[5..].into(), MigrationType::Simple, SqlStr::from_static(sql), false)
}

/// The migrator's own lock is left out. It belongs to a session, which a pooler does not keep.
pub(crate) fn migrator(files: &[(&'static str, &'static str)]) -> Migrator {
    let mut migrator = Migrator::with_migrations(files.iter().map(migration).collect());
    migrator.set_locking(false);
    migrator
}

pub(crate) fn failed(error: MigrateError) -> StoreError {
    match error {
        MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => StoreError::from(cause).of_no_row(),
        other => StoreError::Damaged(other.to_string()),
    }
}
