//! Takes one whole run out of a database, and puts it into another. Only a few of its rows are in memory at a time.

mod file;
mod tables;

use std::io::{self, Read, Seek, Write};

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, Executor, Row};

pub use self::file::RunFileError;
use self::file::{Reader, Writer, damaged};
use self::tables::{Kind, RUN, Table, WORKERS, history};
use crate::connection::on_either;
use crate::runs::read_config;
use crate::value::{Value, total_size, values};
use crate::{Database, Run, RunName, StoreError};

/// Rows are inserted once they take this much memory.
const BATCH_BYTES: usize = 4 << 20;

/// Why a run was not moved.
#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    /// The database failed, or has a run of that name.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The file cannot be read.
    #[error(transparent)]
    File(#[from] RunFileError),
    /// The file cannot be written.
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// A file that has been read to its end, and holds a whole run.
pub struct RunFile<R> {
    file: R,
    name: RunName,
    run: Vec<Value>,
}

impl<R: Read + Seek> RunFile<R> {
    /// Reads it all, so that a damaged file never reaches a database.
    pub fn check(mut file: R) -> Result<Self, RunFileError> {
        let mut reader = Reader::new(&mut file)?;
        reader.begin(&RUN)?;
        let run = reader.row(&RUN.kinds())?.unwrap_or_default();
        for table in history().chain([WORKERS]) {
            let kinds = table.kinds();
            reader.begin(&table)?;
            while reader.row(&kinds)?.is_some() {}
        }
        reader.finish()?;
        let [Value::Text(Some(name)), Value::Text(Some(config)), ..] = &run[..] else {
            return Err(damaged("it has no run"));
        };
        read_config(config).map_err(damaged)?;
        file.rewind().map_err(damaged)?;
        Ok(Self { file, name: name.parse().map_err(damaged)?, run })
    }

    /// The name that the run had.
    pub fn name(&self) -> &RunName {
        &self.name
    }
}

impl Database {
    /// Writes a run as it was at one moment, even while it goes on.
    pub async fn export_run(&mut self, run: &Run, out: impl Write) -> Result<(), TransferError> {
        let patience = self.patience;
        on_either!(self, connection => connection.begin_snapshot(patience).await)?;
        let written = self.write_tables(run, Writer::new(out)?).await;
        self.end_transfer(written).await
    }

    /// [`Self::end`], for what may also have failed outside the database.
    async fn end_transfer(&mut self, result: Result<(), TransferError>) -> Result<(), TransferError> {
        let patience = self.patience;
        let sql = if result.is_ok() { "COMMIT" } else { "ROLLBACK" };
        let ended = on_either!(self, connection => connection.end(sql, patience).await);
        result.and(ended.map_err(Into::into))
    }

    async fn write_tables(&mut self, run: &Run, mut writer: Writer<impl Write>) -> Result<(), TransferError> {
        let id = run.id.0;
        self.run(run.name()).await?;
        writer.begin(&RUN)?;
        self.write_rows(&RUN, &format!("id = {id}"), &mut writer).await?;
        for table in history() {
            writer.begin(&table)?;
            let mut parts = vec![format!("run_id = {id}")];
            if table.has_large_rows() {
                let sql = format!("SELECT generation FROM {} WHERE run_id = {id} ORDER BY generation", table.name);
                let generations: Vec<(i64,)> = self.fetch(&sql, &[]).await?;
                parts =
                    generations.iter().map(|(number,)| format!("run_id = {id} AND generation = {number}")).collect();
            }
            for part in parts {
                self.write_rows(&table, &part, &mut writer).await?;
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
        on_either!(self, connection => {
            // With arguments, though there are none, Postgres sends exact binary values.
            let mut rows = connection.session().fetch((AssertSqlSafe(sql), Some(Default::default())));
            while let Some(row) = rows.try_next().await.map_err(StoreError::from)? {
                let value = |(column, kind): (usize, &Kind)| match kind {
                    Kind::Integer => row.try_get(column).map(Value::Integer),
                    Kind::Real => row.try_get(column).map(Value::Real),
                    Kind::Flag => row.try_get(column).map(Value::Flag),
                    Kind::Text => row.try_get::<Option<String>, _>(column).map(Value::from),
                    Kind::Bytes => row.try_get(column).map(Value::Bytes),
                };
                writer.row(kinds.iter().enumerate().map(value).collect::<Result<_, _>>().map_err(StoreError::from)?)?;
            }
        });
        Ok(())
    }

    /// Stores a file's run under this name: all of it, or nothing.
    pub async fn import_run(&mut self, file: RunFile<impl Read>, name: &RunName) -> Result<Run, TransferError> {
        self.begin().await?;
        let read = self.read_tables(file, name).await;
        self.end_transfer(read).await?;
        Ok(self.run(name).await?)
    }

    async fn read_tables(&mut self, mut file: RunFile<impl Read>, name: &RunName) -> Result<(), TransferError> {
        let mut reader = Reader::new(file.file)?;
        reader.begin(&RUN)?;
        reader.row(&RUN.kinds())?;
        file.run[0] = name.0.clone().into();
        let head = format!("INSERT INTO runs ({})", RUN.list);
        if self.insert(&head, "ON CONFLICT (name) DO NOTHING", file.run.len(), file.run).await? == 0 {
            return Err(StoreError::NameTaken(name.clone()).into());
        }
        let id = self.run(name).await?.id.0;
        for table in history() {
            let head = format!("INSERT INTO {} (run_id, {})", table.name, table.list);
            self.read_rows(&table, &values![id], [&head, ""], &mut reader).await?;
        }
        let head = format!("INSERT INTO workers ({})", WORKERS.list);
        self.read_rows(&WORKERS, &[], [&head, "ON CONFLICT DO NOTHING"], &mut reader).await?;
        Ok(reader.finish()?)
    }

    /// Inserts a table's rows, each after the values `key`.
    async fn read_rows(
        &mut self,
        table: &Table,
        key: &[Value],
        [head, tail]: [&str; 2],
        reader: &mut Reader<impl Read>,
    ) -> Result<(), TransferError> {
        reader.begin(table)?;
        let kinds = table.kinds();
        loop {
            let mut batch = Vec::new();
            let mut bytes = 0;
            while bytes < BATCH_BYTES
                && let Some(row) = reader.row(&kinds)?
            {
                bytes += total_size(&row);
                batch.extend(key.iter().cloned().chain(row));
            }
            if batch.is_empty() {
                return Ok(());
            }
            self.insert(head, tail, key.len() + kinds.len(), batch).await?;
        }
    }
}
