//! Divides a run's rows in a table into ranges that each take a moment to read, copy or delete.

use crate::{Database, RunId, StoreError};

/// About how many bytes a range has, and what a row counts for beside its longest column.
const RANGE_BYTES: i64 = 4 << 20;
const ROW_BYTES: i64 = 200;

/// The column that can have megabytes in one row.
fn long_column(table: &str) -> Option<&'static str> {
    match table {
        "champions" | "titles" => Some("genome"),
        "checkpoints" => Some("state"),
        "inputs" => Some("input"),
        _ => None,
    }
}

impl Database {
    /// Conditions that between them pick all of a run's rows.
    pub(crate) async fn ranges(&mut self, table: &str, run_id: RunId) -> Result<Vec<String>, StoreError> {
        let key = if matches!(table, "individuals" | "standings") { "individual" } else { "generation" };
        let mut row_bytes = ROW_BYTES;
        if let Some(column) = long_column(table) {
            let sql = format!("SELECT CAST(MAX(length({column})) AS BIGINT) FROM {table} WHERE run_id = {run_id}");
            row_bytes += self.fetch_one::<Option<i64>>(&sql, &[]).await?.flatten().unwrap_or(0);
        }
        let skipped = RANGE_BYTES / row_bytes;
        let mut ranges = Vec::new();
        let mut rest = format!("run_id = {run_id}");
        loop {
            let sql = format!("SELECT {key} FROM {table} WHERE {rest} ORDER BY {key} LIMIT 1 OFFSET {skipped}");
            let Some(last) = self.fetch_one::<i64>(&sql, &[]).await? else {
                ranges.push(rest);
                return Ok(ranges);
            };
            ranges.push(format!("{rest} AND {key} <= {last}"));
            rest = format!("run_id = {run_id} AND {key} > {last}");
        }
    }
}
