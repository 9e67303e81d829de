//! Which other runs a run came from.

use crate::value::values;
use crate::{Database, Run, StoreError};

/// A generation of another run, which may have been deleted since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Whether the run shares that one's history up to there. Otherwise it started from that generation's best network.
    pub is_fork: bool,
    /// That run's name.
    pub run: String,
    /// The generation.
    pub generation: u32,
}

impl Database {
    /// The origins of a run's founders in order, and then the run that it is a fork of.
    pub async fn origins(&mut self, run: &Run) -> Result<Vec<Origin>, StoreError> {
        let sql = "SELECT is_fork, source, generation FROM origins WHERE run_id = $1 ORDER BY place";
        let rows: Vec<(bool, String, i64)> = self.fetch(sql, &values![run.id.0]).await?;
        Ok(rows
            .into_iter()
            .map(|(is_fork, run, generation)| Origin { is_fork, run, generation: generation as u32 })
            .collect())
    }

    pub(crate) async fn write_origins(&mut self, run_id: i64, origins: &[Origin]) -> Result<(), StoreError> {
        let row = |(place, origin): (u32, &Origin)| {
            values![run_id, place, origin.is_fork, origin.run.clone(), origin.generation]
        };
        self.insert("INSERT INTO origins", "", 5, (0..).zip(origins).flat_map(row).collect()).await.map(drop)
    }
}
