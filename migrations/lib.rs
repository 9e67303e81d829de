//! The name and text of each migration, in order. A released migration is never edited.
//!
//! They are a crate so that a source distribution holds them. sqlx's own macro would compile that library a second time.

macro_rules! migrations {
    ($folder:literal: $($file:literal)*) => {
        &[$(($file, include_str!(concat!($folder, "/", $file, ".sql")))),*]
    };
}

/// The migrations of Postgres.
pub const OF_POSTGRES: &[(&str, &str)] = migrations!("postgres":
    "0001_history" "0002_studies" "0003_championships" "0004_methods" "0005_origins" "0006_laboratory" "0007_adjournments"
    "0008_readers" "0009_subjects" "0010_staging" "0011_lineage");

/// The migrations of SQLite.
pub const OF_SQLITE: &[(&str, &str)] = migrations!("sqlite":
    "0001_history" "0002_studies" "0003_championships" "0004_methods" "0005_origins" "0006_laboratory" "0007_adjournments"
    "0008_subjects" "0009_staging" "0010_lineage");
