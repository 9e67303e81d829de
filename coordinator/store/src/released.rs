//! What earlier releases made public, and nothing in the project uses any more.

use blondie_engine::Genome;
use blondie_evolution::IndividualId;

use crate::{Database, QueryError, Run, StoreError};

#[doc(hidden)]
impl Database {
    pub async fn title(&mut self, run: &Run, generation: u32) -> Result<Option<(IndividualId, Genome)>, StoreError> {
        self.winner(run, generation).await
    }
}

#[doc(hidden)]
impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Statement(error.to_string())
    }
}

#[doc(hidden)]
impl From<sqlx::Error> for QueryError {
    fn from(error: sqlx::Error) -> Self {
        Self::Refused(error.to_string())
    }
}
