//! The commands that move a run between databases.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use blondie_input::save::Output;
use blondie_store::{Database, Location, Run, RunFile, RunFileError, RunName, StoreError, TransferError};

use crate::error::Usage;
use crate::{output, signals};

pub async fn export((database, run): &mut (Database, Run), path: Option<&Path>) -> Result<()> {
    let default = output::file_name(run.name().as_str(), ".blondie");
    let file = Output::named_or(path, default, &output::inputs(database.location(), []))?;
    let path = signals::interruptible(write(run, database, &file)).await?;
    if !file.is_stream() {
        output::line(format_args!("Wrote {:?} to {}.", run.name(), path.display()))?;
    }
    Ok(())
}

async fn write(run: &Run, database: &mut Database, file: &Output) -> Result<PathBuf> {
    loop {
        let mut draft = file.draft()?;
        match database.export_run(run, &mut draft).await {
            Ok(()) => return Ok(draft.finish()?),
            Err(TransferError::Changed) if !file.is_stream() => {}
            Err(TransferError::Store(cause)) => bail!(cause),
            Err(TransferError::Output(cause)) => bail!(file.failure(cause)),
            Err(other) => bail!(other),
        }
    }
}

/// A file that can be read twice is checked first, so that a damaged one never reaches a database.
fn open(path: &Path) -> Result<RunFile<Box<dyn Read>>> {
    if path == "-" || path == "/dev/stdin" {
        return Ok(RunFile::open(Box::new(std::io::stdin()) as _)?);
    }
    let mut file = File::open(path)?;
    if file.metadata()?.is_file() {
        RunFile::open(&file)?.check()?;
        file.rewind()?;
    }
    Ok(RunFile::open(Box::new(file) as _)?)
}

pub async fn import(path: &Path, name: Option<RunName>, location: &Location) -> Result<()> {
    let source = if path == "-" { "standard input".into() } else { path.display().to_string() };
    let refuse = |cause: &dyn std::fmt::Display| Usage(format!("cannot import {source}: {cause}"));
    let file = open(path).map_err(|cause| match cause.downcast_ref() {
        Some(RunFileError::Foreign) => refuse(&"it is not a file that `blondie run export` has written"),
        _ => refuse(&cause),
    })?;
    let name = name.unwrap_or_else(|| file.name().clone());
    match Database::create(location).await?.import_run(file, &name).await {
        Ok(run) => output::line(format_args!("Imported {name:?}, with {} generations.", run.generations())),
        Err(TransferError::Store(taken @ StoreError::NameTaken(_))) => {
            bail!(refuse(&format_args!("{taken}; give this one another with --name")))
        }
        Err(TransferError::File(cause)) => bail!(refuse(&cause)),
        Err(other) => bail!(other),
    }
}
