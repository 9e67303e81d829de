//! One generation of a run: its ranking, its games, and an individual's ancestors.

use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::json;

use crate::refusal::Answer;
use crate::resources::Shared;

/// The most rows of a ranking, of a page of games and of a line of ancestors.
const ROWS: u32 = 200;

#[derive(Deserialize)]
pub(crate) struct GenerationQuery {
    pub run: String,
    pub generation: u32,
    /// One game of the generation, or the one after which a page starts.
    #[serde(default)]
    pub game: u32,
    pub individual: Option<u64>,
}

pub(crate) async fn generation(
    State(resources): Shared,
    Query(GenerationQuery { run, generation, .. }): Query<GenerationQuery>,
) -> Answer {
    let (mut reader, run) = resources.open(&run).await?;
    let here = format!("run = {} AND generation = {generation}", reader.literal(run.name().as_str()));
    let mut summary =
        reader.objects(&format!("SELECT games, draws, champion, digest FROM generation_history WHERE {here}")).await?;
    let ranking = format!(
        "SELECT rank, individual, fitness, survived, born, parent, second_parent FROM individual_history
         WHERE {here} ORDER BY COALESCE(rank, 0), individual DESC LIMIT {ROWS}"
    );
    let finalists = format!(
        "SELECT rank, individual, score, survived FROM championship_history WHERE {here} ORDER BY rank LIMIT {ROWS}"
    );
    let ranking = reader.objects(&ranking).await?;
    let finalists = reader.objects(&finalists).await?;
    reader.release();
    Ok(Json(json!({ "summary": summary.pop(), "ranking": ranking, "finalists": finalists })))
}

pub(crate) async fn games(
    State(resources): Shared,
    Query(GenerationQuery { run, generation, game, individual }): Query<GenerationQuery>,
) -> Answer {
    let (mut reader, run) = resources.open(&run).await?;
    let whose = individual.map_or(String::new(), |id| format!("AND {id} IN (first_individual, second_individual)"));
    let sql = format!(
        "SELECT game, purpose, first_player, second_player, outcome, plies, ending FROM game_history
         WHERE run = {} AND generation = {generation} AND game > {game} {whose} ORDER BY game LIMIT {ROWS}",
        reader.literal(run.name().as_str())
    );
    let games = reader.objects(&sql).await?;
    reader.release();
    Ok(Json(json!({ "more": games.len() == ROWS as usize, "games": games })))
}

/// An individual, its first parent, and so on.
pub(crate) async fn ancestry(
    State(resources): Shared,
    Query(GenerationQuery { run, individual, .. }): Query<GenerationQuery>,
) -> Answer {
    let (mut reader, run) = resources.open(&run).await?;
    let id = run.id;
    let individual = individual.unwrap_or_default();
    let sql = format!(
        "WITH RECURSIVE line (individual, parent, second_parent, born, depth) AS (
             SELECT individual, parent, second_parent, generation, 1 FROM individuals WHERE run_id = {id} AND individual = {individual}
             UNION ALL
             SELECT i.individual, i.parent, i.second_parent, i.generation, depth + 1
             FROM line JOIN individuals i ON i.run_id = {id} AND i.individual = line.parent WHERE depth < {ROWS}
         )
         SELECT individual, parent, second_parent, born,
                (SELECT COUNT(*) FROM standings s WHERE s.run_id = {id} AND s.individual = line.individual) AS lived
         FROM line ORDER BY depth"
    );
    let ancestors = reader.objects(&sql).await?;
    reader.release();
    Ok(Json(json!({ "ancestors": ancestors })))
}
