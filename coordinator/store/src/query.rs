//! Why a query, which may only read, is refused.

use crate::StoreError;

/// Why a query gave no result, or only part of one.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// The statement would change something, or gives no rows to read.
    #[error("the statement would write or is no query")]
    Writes,
    /// There is no statement, or more than one.
    #[error("give exactly one statement")]
    NotOneStatement,
    /// The database refused the query.
    #[error("{0}")]
    Refused(String),
    /// The database could not be reached.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The caller could not take a row.
    #[error(transparent)]
    Output(#[from] std::io::Error),
}
