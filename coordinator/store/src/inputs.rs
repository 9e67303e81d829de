//! What other programs give to methods that wait for input.

use crate::value::values;
use crate::{Database, Run, StoreError};

impl Database {
    /// Stores a generation's input unless it has one, and says whether its input is now this one.
    pub async fn offer_input(&mut self, run: &Run, generation: u32, input: &[u8]) -> Result<bool, StoreError> {
        let sql = "INSERT INTO inputs (run_id, generation, input) SELECT id, $2, $3 FROM runs WHERE id = $1 ON CONFLICT DO NOTHING";
        self.execute(sql, &values![run.id.0, generation, input.to_vec()]).await?;
        let stored = self.input(run, generation).await?.ok_or_else(|| StoreError::NoSuchRun(run.name().clone()))?;
        Ok(stored == input)
    }

    /// A generation's input, once it has been given.
    pub async fn input(&mut self, run: &Run, generation: u32) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.latest_bytes("inputs", "input", run, generation..=generation).await?.map(|(_, input)| input))
    }
}
