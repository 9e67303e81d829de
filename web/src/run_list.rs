//! The list of all runs and studies. An open page asks for it every second, however many runs there are.

use std::collections::HashMap;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use blondie_store::{Leader, Run, RunState, StoreError};
use serde::Serialize;
use serde_json::Value;

use crate::refusal::Refusal;
use crate::resources::Shared;

/// The pace of a run is that of its latest generations.
const RECENT: u32 = 20;

#[derive(Default, Serialize)]
struct List<'a> {
    runs: Vec<Row<'a>>,
    studies: Vec<Value>,
}

#[derive(Serialize)]
struct Row<'a> {
    run: &'a str,
    method: &'a str,
    variant: Option<&'static str>,
    state: &'static str,
    reason: Option<&'a str>,
    waiting: Option<&'static str>,
    generations: u32,
    limit: Option<u32>,
    games: u64,
    seconds: f64,
    share: Option<f64>,
    games_per_second: Option<f64>,
    seconds_left: Option<f64>,
    /// Two numbers that change when a curve that `measure` has added does.
    measured: Option<[&'a Value; 2]>,
}

impl<'a> Row<'a> {
    fn new(run: &'a Run, leader: Option<&Leader>, pace: Option<f64>, measured: Option<&'a Value>) -> Self {
        let outline = run.outline();
        let waiting = run.waiting(leader);
        let stop = outline.as_ref().and_then(|outline| outline.stop.as_ref());
        let share = stop.map(|stop| stop.share_reached(run.generations(), run.games(), run.seconds()));
        let pace = pace.filter(|_| waiting.is_none());
        Self {
            run: run.name().as_str(),
            method: run.method(),
            variant: outline.as_ref().map(|outline| outline.variant.portable()),
            state: run.state().name(),
            reason: run.reason(),
            waiting,
            generations: run.generations(),
            limit: stop.map(|stop| stop.generations),
            games: run.games(),
            seconds: run.seconds(),
            share: if run.state() == RunState::Done { Some(1.0) } else { share },
            games_per_second: pace,
            seconds_left: share.zip(pace).map(|(share, pace)| run.games() as f64 * (1.0 - share) / share / pace),
            measured: measured.map(|row| [&row["points"], &row["lead"]]),
        }
    }
}

fn by_name(rows: &[Value]) -> HashMap<&str, &Value> {
    rows.iter().filter_map(|row| Some((row["name"].as_str()?, row))).collect()
}

pub(crate) async fn runs(State(resources): Shared) -> Result<Response, Refusal> {
    let mut reader = match resources.reader().await {
        Err(StoreError::Missing(_)) => return Ok(Json(List::default()).into_response()),
        reader => reader?,
    };
    let runs = reader.runs().await?;
    let leader = reader.leader().await?;
    let sql = format!(
        "SELECT name, (SELECT SUM(g.games) / NULLIF(SUM(g.seconds), 0) FROM generations g
         WHERE g.run_id = r.id AND g.generation > r.generations - {RECENT}) AS pace FROM runs r WHERE state = 'running'"
    );
    let paces = reader.objects(&sql).await?;
    let sql = "SELECT study, COUNT(*) AS runs, COUNT(CASE WHEN state = 'done' THEN 1 END) AS done FROM study_runs GROUP BY study ORDER BY study";
    let studies = reader.objects(sql).await?;
    let sql = "SELECT name, COUNT(*) AS points, SUM(wins - losses) AS lead FROM runs JOIN curve_points ON run_id = id
               WHERE id IN (SELECT run_id FROM measured_players) AND subject LIKE 'measured%' GROUP BY name";
    let measured = reader.objects(sql).await?;
    reader.release();

    let [paces, measured] = [&paces, &measured].map(|rows| by_name(rows));
    let rows = runs.iter().rev().map(|run| {
        let name = run.name().as_str();
        let pace = paces.get(name).and_then(|row| row["pace"].as_f64());
        Row::new(run, leader.as_ref(), pace, measured.get(name).copied())
    });
    Ok(Json(List { runs: rows.collect(), studies }).into_response())
}
