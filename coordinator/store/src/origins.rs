//! Which other runs a run came from.

use crate::value::{decode_fields, values};
use crate::{Database, Run, RunId, RunName, StoreError};

/// A generation of another run, which may have been deleted since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Whether the run shares the other run's history up to there. Otherwise it started from that generation's best network.
    pub is_fork: bool,
    /// The other run's name.
    pub run: RunName,
    /// The generation.
    pub generation: u32,
}

decode_fields!(Origin: is_fork, run, generation);

impl Database {
    /// The origins of a run's founders in order, and then the run that it is a fork of.
    pub async fn origins(&mut self, run: &Run) -> Result<Vec<Origin>, StoreError> {
        let sql = "SELECT is_fork, source, generation FROM origins WHERE run_id = $1 ORDER BY place";
        self.fetch(sql, &values![run.id]).await
    }

    pub(crate) async fn write_origins(&mut self, run: RunId, origins: &[Origin]) -> Result<(), StoreError> {
        let row = |(place, origin): (u32, &Origin)| values![run, place, origin.is_fork, &origin.run, origin.generation];
        self.insert("INSERT INTO origins", "", 5, (0..).zip(origins).flat_map(row).collect()).await.map(drop)
    }
}
