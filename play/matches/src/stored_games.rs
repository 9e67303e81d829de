//! Writes stored games to a PDN file.

use std::io::Write;
use std::path::PathBuf;

use blondie_input::save::Output;
use blondie_store::{Database, GameFilter, GamePages, Run};

use crate::MatchError;

/// Gives how many games there were, and the path of their file. With none, an earlier file stays as it is.
pub async fn write_stored(
    output: &Output,
    database: &mut Database,
    runs: Vec<Run>,
    filter: &GameFilter,
) -> Result<(u64, PathBuf), MatchError> {
    let mut draft = output.draft()?;
    let mut count = 0;
    for run in runs {
        let mut pages = GamePages::new(run, filter.clone());
        while let Some(games) = pages.next(database).await? {
            games.iter().try_for_each(|game| writeln!(draft, "{game}"))?;
            count += games.len() as u64;
        }
    }
    draft.flush()?;
    Ok((count, if count > 0 || !output.path().exists() { draft.finish()? } else { output.path().into() }))
}
