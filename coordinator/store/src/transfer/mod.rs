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
#[allow(missing_docs, reason = "each message is the description")]
pub enum TransferError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] RunFileError),
    #[error(transparent)]
    Output(#[from] std::io::Error),
    /// What is written so far is of no use, and the export has to begin again.
    #[error("the connection to the database was lost, and the run has changed since the export began; export it again")]
    Changed,
}
