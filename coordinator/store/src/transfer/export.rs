//! Writes a run to a file.

use std::io::Write;

use super::TransferError;
use super::file::{Writer, compressing};
use super::resumable::Resumable;
use super::tables::{RUN, Table, WORKERS, history};
use crate::error::wrong_type;
use crate::staging::MOST_LOSSES;
use crate::value::Row;
use crate::{Database, Run, StoreError};

impl Database {
    /// Writes a run as it was at one moment, even while it goes on. After a lost connection it reads the run again, and
    /// goes on writing where it had stopped.
    pub async fn export_run(&mut self, run: &Run, out: impl Write) -> Result<(), TransferError> {
        let mut out = Resumable::new(compressing(out));
        let mut losses = 0;
        loop {
            match self.write_snapshot(run, &mut out).await {
                Err(TransferError::Store(StoreError::Lost(_))) if losses < MOST_LOSSES => losses += 1,
                Ok(()) | Err(TransferError::Output(_)) if out.is_behind() => return Err(TransferError::Changed),
                Ok(()) => return Ok(out.into_inner().finish()?.flush()?),
                Err(error) => return Err(error),
            }
            out.rewind();
        }
    }

    async fn write_snapshot(&mut self, run: &Run, out: impl Write) -> Result<(), TransferError> {
        self.begin_snapshot().await?;
        let written = self.write_tables(run, out).await;
        // The transaction has only read, so how it ends changes nothing.
        self.end_with("ROLLBACK").await.ok();
        written
    }

    async fn write_tables(&mut self, run: &Run, out: impl Write) -> Result<(), TransferError> {
        let id = run.id;
        if self.run_called(run.name()).await?.id != run.id {
            return Err(StoreError::NoSuchRun(run.name().clone()).into());
        }
        let mut writer = Writer::new(out)?;
        writer.begin(&RUN)?;
        self.write_rows(&RUN, &format!("id = {id}"), &mut writer).await?;
        for table in history() {
            writer.begin(&table)?;
            for range in self.ranges(table.name, id).await? {
                self.write_rows(&table, &range, &mut writer).await?;
            }
        }
        writer.begin(&WORKERS)?;
        let [games, disputes] =
            ["games", "disputes"].map(|of| format!("SELECT worker_id FROM {of} WHERE run_id = {id}"));
        self.write_rows(&WORKERS, &format!("id IN ({games} UNION {disputes})"), &mut writer).await?;
        Ok(writer.finish()?)
    }

    async fn write_rows(
        &mut self,
        table: &Table,
        condition: &str,
        writer: &mut Writer<impl Write>,
    ) -> Result<(), TransferError> {
        let sql = format!("SELECT {} FROM {} WHERE {condition}", table.list, table.name);
        let kinds = table.kinds();
        let write = |row: Row| {
            let mut columns = row.into_iter();
            let values: Option<_> = kinds.iter().map(|kind| kind.decode(&mut columns)).collect();
            Ok(writer.row(values.ok_or_else(wrong_type)?)?)
        };
        self.each_row(&sql, Vec::new(), self.patience, write).await.map(drop)
    }
}
