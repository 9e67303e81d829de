//! Writes stored games to a PDN file.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use blondie_store::{Database, GameFilter, GamePages, Run};

use super::file::Draft;

async fn write_all(out: &mut impl Write, database: &mut Database, runs: Vec<Run>, filter: &GameFilter) -> Result<u64> {
    let mut count = 0;
    for run in runs {
        let mut pages = GamePages::new(run, filter.clone());
        while let Some(games) = pages.next(database).await? {
            games.iter().try_for_each(|game| writeln!(out, "{game}"))?;
            count += games.len() as u64;
        }
    }
    out.flush()?;
    Ok(count)
}

/// Gives how many games there were. With none, an earlier file stays as it is. `-` is standard output.
pub async fn write_stored(path: &Path, database: &mut Database, runs: Vec<Run>, filter: &GameFilter) -> Result<u64> {
    if path == "-" {
        return write_all(&mut BufWriter::new(io::stdout()), database, runs, filter).await;
    }
    let mut draft = Draft::new(path)?;
    let count = write_all(&mut draft, database, runs, filter).await?;
    if count > 0 || !path.exists() {
        draft.finish()?;
    }
    Ok(count)
}
