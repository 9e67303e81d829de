//! Weights, games and tables as files. The page names them.

use std::fmt::Write;

use axum::extract::{Query, State};
use serde::Deserialize;

use super::desk::{Refusal, Shared};
use super::inside::Place;
use crate::{Cell, GameFilter, GamePages, Which, stored_network};

/// A larger file is for `blondie export` or `blondie sql`, which stream.
const MAX_BYTES: usize = 32 << 20;

fn too_large() -> String {
    format!("the file would be over {MAX_BYTES} bytes; `blondie export` and `blondie sql` have no such limit")
}

#[derive(Deserialize)]
pub(super) struct Network {
    run: String,
    generation: Option<u32>,
}

pub(super) async fn weights(
    State(desk): Shared,
    Query(Network { run, generation }): Query<Network>,
) -> Result<Vec<u8>, Refusal> {
    let (mut reader, run) = desk.open(&run).await?;
    let file = stored_network(&mut reader, &run, generation.map_or(Which::Latest, Which::Champion)).await?;
    reader.back();
    Ok(file.to_bytes())
}

pub(super) async fn pdn(State(desk): Shared, Query(place): Query<Place>) -> Result<String, Refusal> {
    let (mut reader, run) = desk.open(&place.run).await?;
    let (generations, player) = (Some(place.generation..=place.generation), place.individual.map(|id| id.to_string()));
    let (mut pages, mut text) =
        (GamePages::new(run, GameFilter { generations, player, ..GameFilter::default() }), String::new());
    while let Some(games) = pages.next(&mut reader).await? {
        let write = move |_| {
            games.iter().fold(text, |mut text, game| writeln!(text, "{game}").map(|()| text).unwrap_or_default())
        };
        text = Some(desk.think(write).await?)
            .filter(|text| text.len() <= MAX_BYTES)
            .ok_or_else(|| Refusal::wrong(too_large()))?;
    }
    reader.back();
    Ok(text)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Table {
    Generations,
    Curves,
    Ranking,
    Study,
}

#[derive(Deserialize)]
pub(super) struct Sheet {
    table: Table,
    /// That of a run or a study.
    name: String,
    #[serde(default)]
    generation: u32,
}

pub(super) async fn csv(
    State(desk): Shared,
    Query(Sheet { table, name, generation }): Query<Sheet>,
) -> Result<Vec<u8>, Refusal> {
    let (mut reader, mut bytes) = (desk.reader().await?, Vec::new());
    let name = reader.literal(&name);
    let rows = match table {
        Table::Generations => format!("generation_history WHERE run = {name} ORDER BY generation"),
        Table::Curves => format!("performance_curve WHERE run = {name} ORDER BY generation, subject"),
        Table::Ranking => {
            format!("individual_history WHERE run = {name} AND generation = {generation} ORDER BY COALESCE(rank, 0)")
        }
        Table::Study => format!("study_summary WHERE study = {name} ORDER BY place"),
    };
    let take = |row: Vec<Cell>| {
        bytes.extend(Cell::csv_line(&row)?);
        if bytes.len() <= MAX_BYTES { Ok(()) } else { Err(std::io::Error::other(too_large())) }
    };
    reader.stream(&format!("SELECT * FROM {rows}"), take).await?;
    reader.back();
    Ok(bytes)
}
