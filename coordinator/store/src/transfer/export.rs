//! Writes a run to a file.

use std::io::Write;

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, Executor, Row};

use super::TransferError;
use super::file::{Writer, compressing};
use super::resumable::Resumable;
use super::tables::{Kind, RUN, Table, WORKERS, history};
use crate::connection::{Connection, on_either};
use crate::staging::MOST_LOSSES;
use crate::value::Value;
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
        let patience = self.patience;
        on_either!(self, connection => connection.begin_snapshot(patience).await)?;
        let written = self.write_tables(run, out).await;
        // The transaction has only read, so how it ends changes nothing.
        on_either!(self, connection => connection.end("ROLLBACK", patience).await).ok();
        written
    }

    async fn write_tables(&mut self, run: &Run, out: impl Write) -> Result<(), TransferError> {
        let id = run.id.0;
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
        // Each kind of connection has a row type of its own, and no trait of sqlx covers them all.
        macro_rules! write_row {
            ($row:ident) => {{
                let value = |(column, kind): (usize, &Kind)| match kind {
                    Kind::Integer => $row.try_get(column).map(Value::Integer),
                    Kind::Real => $row.try_get(column).map(Value::Real),
                    Kind::Flag => $row.try_get(column).map(Value::Flag),
                    Kind::Text => $row.try_get(column).map(|text: Option<String>| text.into()),
                    Kind::Bytes => $row.try_get(column).map(Value::Bytes),
                };
                let values: sqlx::Result<_> = kinds.iter().enumerate().map(value).collect();
                Ok::<_, TransferError>(writer.row(values.map_err(StoreError::from)?)?)
            }};
        }
        macro_rules! write_from {
            ($session:expr) => {{
                // With arguments, though there are none, Postgres sends exact binary values.
                let mut rows = $session.fetch((AssertSqlSafe(sql), Some(Default::default())));
                while let Some(row) = rows.try_next().await.map_err(StoreError::from)? {
                    write_row!(row)?;
                }
            }};
        }
        match &mut self.connection {
            Connection::Postgres(postgres) => write_from!(postgres.session()),
            Connection::Sqlite(sqlite) => write_from!(sqlite.session()),
            #[cfg(unix)]
            Connection::Held(held) => _ = held.each_row(&sql, &[], self.patience, |row| write_row!(row)).await?,
        }
        Ok(())
    }
}
