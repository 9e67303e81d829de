//! The names that earlier releases gave to what has been renamed since. Nothing in the project uses them.

use blondie_engine::Genome;
use blondie_evolution::IndividualId;

use crate::{Database, Run, StoreError};

#[doc(hidden)]
impl Database {
    pub async fn title(&mut self, run: &Run, generation: u32) -> Result<Option<(IndividualId, Genome)>, StoreError> {
        self.winner(run, generation).await
    }
}
