//! Takes one whole run out of a database, and puts it into another. Only a few of its rows are in memory at a time.

mod export;
mod file;
mod import;
mod resumable;
mod tables;

use crate::StoreError;
pub use file::RunFileError;
pub use import::RunFile;

/// Why a run was not moved.
#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    /// The database failed, or has a run of that name.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The file cannot be read.
    #[error(transparent)]
    File(#[from] RunFileError),
    /// The file cannot be written.
    #[error(transparent)]
    Output(#[from] std::io::Error),
    /// What is written so far is of no use, and the export has to begin again.
    #[error("the connection to the database was lost, and the run has changed since the export began; export it again")]
    Changed,
}
