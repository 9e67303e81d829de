//! Weights, games and tables as files. The page names them.

use std::fmt::Write;

use axum::extract::{Query, State};
use blondie_runs::{Which, stored_network};
use blondie_store::{Cell, GameFilter, GamePages};
use serde::Deserialize;

use crate::generation::GenerationQuery;
use crate::refusal::Refusal;
use crate::resources::Shared;

/// A larger file is for `blondie export` or `blondie sql`, which stream.
const MAX_BYTES: usize = 32 << 20;

fn too_large() -> String {
    format!("the file would be over {MAX_BYTES} bytes; `blondie export` and `blondie sql` have no such limit")
}

#[derive(Deserialize)]
pub(crate) struct Network {
    run: String,
    generation: Option<u32>,
}

pub(crate) async fn weights(
    State(resources): Shared,
    Query(Network { run, generation }): Query<Network>,
) -> Result<Vec<u8>, Refusal> {
    let (mut reader, run) = resources.open(&run).await?;
    let file = stored_network(&mut reader, &run, generation.map_or(Which::Latest, Which::Champion)).await?;
    reader.release();
    Ok(file.to_bytes())
}

pub(crate) async fn pdn(State(resources): Shared, Query(query): Query<GenerationQuery>) -> Result<String, Refusal> {
    let (mut reader, run) = resources.open(&query.run).await?;
    let filter = GameFilter {
        generations: Some(query.generation..=query.generation),
        player: query.individual.map(|id| id.to_string()),
        ..GameFilter::default()
    };
    let mut pages = GamePages::new(run, filter);
    let mut text = String::new();
    while let Some(games) = pages.next(&mut reader).await? {
        let write = move |_| {
            games.iter().fold(text, |mut text, game| writeln!(text, "{game}").map(|()| text).unwrap_or_default())
        };
        text = Some(resources.lanes.long.compute(write).await?)
            .filter(|text| text.len() <= MAX_BYTES)
            .ok_or_else(|| Refusal::wrong(too_large()))?;
    }
    reader.release();
    Ok(text)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum CsvKind {
    Generations,
    Curves,
    Ranking,
    Study,
}

#[derive(Deserialize)]
pub(crate) struct CsvQuery {
    table: CsvKind,
    /// The name of a run or a study.
    name: String,
    #[serde(default)]
    generation: u32,
}

pub(crate) async fn csv(
    State(resources): Shared,
    Query(CsvQuery { table, name, generation }): Query<CsvQuery>,
) -> Result<Vec<u8>, Refusal> {
    let mut reader = resources.reader().await?;
    let mut bytes = Vec::new();
    let name =
        if matches!(table, CsvKind::Study) { name } else { reader.run(&name.parse()?).await?.name().to_string() };
    let name = reader.literal(&name);
    let rows = match table {
        CsvKind::Generations => format!("generation_history WHERE run = {name} ORDER BY generation"),
        CsvKind::Curves => format!("performance_curve WHERE run = {name} ORDER BY generation, subject"),
        CsvKind::Ranking => {
            format!("individual_history WHERE run = {name} AND generation = {generation} ORDER BY COALESCE(rank, 0)")
        }
        CsvKind::Study => format!("study_summary WHERE study = {name} ORDER BY place"),
    };
    let take = |row: Vec<Cell>| {
        bytes.extend(Cell::csv_line(&row)?);
        if bytes.len() <= MAX_BYTES { Ok(()) } else { Err(std::io::Error::other(too_large())) }
    };
    reader.stream(&format!("SELECT * FROM {rows}"), take).await?;
    reader.release();
    Ok(bytes)
}
