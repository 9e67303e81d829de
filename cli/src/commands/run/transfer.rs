//! The commands that move a run between databases.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, bail};
use blondie_input::save::Output;
use blondie_store::{Database, Location, Run, RunFile, RunName, StoreError, TransferError};

use crate::error::{Interrupted, Usage};
use crate::{output, signals};

pub async fn export(run: &Run, database: &mut Database, path: Option<&Path>) -> Result<()> {
    let default = output::file_name(run.name().as_str(), ".blondie");
    let file = Output::named_or(path, default, &output::inputs(database.location(), []))?;
    let signal = signals::first_fatal()?;
    let mut draft = file.draft()?;
    match tokio::select! {
        written = database.export_run(run, &mut draft) => written,
        signal = signal => bail!(Interrupted { signal }),
    } {
        Ok(()) => {}
        Err(TransferError::Output(cause)) => bail!(file.failure(cause)),
        Err(other) => bail!(other),
    }
    let path = draft.finish()?;
    if !file.is_stream() {
        output::line(format_args!("Wrote {:?} to {}.", run.name(), path.display()))?;
    }
    Ok(())
}

pub async fn import(path: &Path, name: Option<RunName>, location: &Location) -> Result<()> {
    let refuse = |cause: &dyn std::fmt::Display| Usage(format!("cannot import {}: {cause}", path.display()));
    let file = RunFile::check(File::open(path).map_err(|cause| refuse(&cause))?).map_err(|cause| refuse(&cause))?;
    let name = name.unwrap_or_else(|| file.name().clone());
    match Database::create(location).await?.import_run(file, &name).await {
        Ok(run) => Ok(output::line(format_args!("Imported {name:?}, with {} generations.", run.generations()))?),
        Err(TransferError::Store(taken @ StoreError::NameTaken(_))) => {
            bail!(refuse(&format_args!("{taken}; give this one another with --name")))
        }
        Err(other) => bail!(other),
    }
}
