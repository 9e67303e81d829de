//! Stores the run of a file, which is read only once and so may be a pipe.

use std::io::Read;

use super::TransferError;
use super::file::{Reader, RunFileError, damaged};
use super::tables::{Kind, RUN, WORKERS, history};
use crate::runs::read_config;
use crate::staging::StagedRun;
use crate::value::{Value, total_size, values};
use crate::{Database, Run, RunName, StoreError};

/// Rows are stored once they take this much memory.
const BATCH_BYTES: usize = 4 << 20;

/// The workers are held until the file has proved whole. This is room for about a million.
const WORKERS_BYTES: usize = 256 << 20;

/// A file that begins as an exported run does.
pub struct RunFile<R> {
    reader: Reader<R>,
    name: RunName,
    run: Vec<Value>,
}

impl<R: Read> RunFile<R> {
    /// Reads the run's name and settings.
    pub fn open(file: R) -> Result<Self, RunFileError> {
        let mut reader = Reader::new(file)?;
        reader.begin(&RUN)?;
        let run = reader.row(&RUN.kinds())?.unwrap_or_default();
        let [Value::Text(Some(name)), Value::Text(Some(config)), ..] = &run[..] else {
            return Err(damaged("it has no run"));
        };
        read_config(config).map_err(damaged)?;
        Ok(Self { reader, name: name.parse().map_err(damaged)?, run })
    }

    /// Reads all the rest, to find out whether the file is whole.
    pub fn check(mut self) -> Result<(), RunFileError> {
        for table in history().chain([WORKERS]) {
            let kinds = table.kinds();
            self.reader.begin(&table)?;
            while self.reader.row(&kinds)?.is_some() {}
        }
        self.reader.finish()
    }

    /// The name that the run had.
    pub fn name(&self) -> &RunName {
        &self.name
    }

    /// A table's next rows, each after the values `key`, until they take `most` bytes.
    fn rows(&mut self, kinds: &[Kind], key: &[Value], most: usize) -> Result<Vec<Value>, RunFileError> {
        let mut rows = Vec::new();
        let mut bytes = 0;
        while bytes < most
            && let Some(row) = self.reader.row(kinds)?
        {
            bytes += total_size(&row);
            rows.extend(key.iter().cloned().chain(row));
        }
        Ok(rows)
    }
}

impl Database {
    /// Stores a file's run under this name: all of it, or nothing.
    pub async fn import_run(&mut self, file: RunFile<impl Read>, name: &RunName) -> Result<Run, TransferError> {
        self.stage(name, async |database: &mut Self, staged| database.read_tables(file, name, staged).await).await?;
        Ok(self.run_called(name).await?)
    }

    async fn read_tables(
        &mut self,
        mut file: RunFile<impl Read>,
        name: &RunName,
        mut staged: StagedRun,
    ) -> Result<(), TransferError> {
        for table in history() {
            let head = format!("INSERT INTO {} (run_id, {})", table.name, table.list);
            let kinds = table.kinds();
            file.reader.begin(&table)?;
            while let rows = file.rows(&kinds, &values![staged.id], BATCH_BYTES)?
                && !rows.is_empty()
            {
                let write = async |database: &mut Self| {
                    database.insert(&head, "", 1 + kinds.len(), rows.clone()).await.map(drop)
                };
                self.step(&mut staged, write).await?;
            }
        }
        file.reader.begin(&WORKERS)?;
        let workers = file.rows(&WORKERS.kinds(), &[], WORKERS_BYTES)?;
        file.reader.finish()?;
        let run = Vec::from_iter(values![staged.id, name].into_iter().chain(file.run.into_iter().skip(1)));
        let write = async |database: &mut Self| {
            let head = database.insert_into_runs(RUN.list);
            if database.insert(&head, "ON CONFLICT (name) DO NOTHING", run.len(), run.clone()).await? == 0 {
                return Err(StoreError::NameTaken(name.clone()));
            }
            let head = format!("INSERT INTO workers ({})", WORKERS.list);
            database.insert(&head, "ON CONFLICT DO NOTHING", WORKERS.columns().count(), workers.clone()).await.map(drop)
        };
        Ok(self.last_step(staged, write).await?)
    }
}
