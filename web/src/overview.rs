//! A run's curves and settings, the studies, and the workers.

use axum::Json;
use axum::extract::{Query, State};
use blondie_methods::Subject;
use blondie_ratings::{Mean, elo};
use blondie_store::StoreError;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::refusal::Answer;
use crate::resources::Shared;

/// A curve has at most about this many points. In a longer run each is the mean of several generations.
const POINTS: u32 = 400;

#[derive(Deserialize)]
pub(crate) struct Named {
    #[serde(alias = "run", alias = "study")]
    name: String,
}

fn number(row: &Value, column: &str) -> f64 {
    row[column].as_f64().unwrap_or_default()
}

/// Each curve as points of a generation and a value, and for a rating the two ends of its band.
pub(crate) async fn curves(State(resources): Shared, Query(Named { name }): Query<Named>) -> Answer {
    let (mut reader, run) = resources.open(&name).await?;
    // A power of two, so that the points of a growing run mostly stay as they are.
    let id = run.id;
    let size = run.generations().div_ceil(POINTS).next_power_of_two();
    let generations = format!(
        "SELECT MAX(g.generation) AS generation, 1.0 * SUM(draws) / NULLIF(SUM(games), 0) AS draws,
         1.0 * SUM(adjourned) / NULLIF(SUM(games), 0) AS adjourned, AVG(king_value) AS king,
         AVG(step_size) AS step FROM generations g LEFT JOIN individuals i ON i.run_id = {id} AND i.individual = g.champion
         WHERE g.run_id = {id} GROUP BY (g.generation - 1) / {size} ORDER BY 1"
    );
    let measured = format!(
        "SELECT MAX(generation) AS generation, subject, opponent, AVG(mean_payoff) AS payoff,
         SUM(wins + 0.5 * draws) / SUM(wins + draws + losses) AS score, AVG(score_low) AS low, AVG(score_high) AS high
         FROM curve_points WHERE run_id = {id} GROUP BY subject, opponent, (generation - 1) / {size} ORDER BY 1"
    );
    let metrics = format!(
        "SELECT name, MAX(generation) AS generation, AVG(value) AS value FROM metrics WHERE run_id = {id}
         GROUP BY name, (generation - 1) / {size} ORDER BY 1, 2"
    );
    let metrics = reader.objects(&metrics).await?;
    let generations = reader.objects(&generations).await?;
    let measured = reader.objects(&measured).await?;
    reader.release();

    let line = |rows: &[Value], column: &str| -> Vec<Value> {
        rows.iter().filter(|row| row[column].is_number()).map(|row| json!([row["generation"], row[column]])).collect()
    };
    let of = |subject: Subject| Vec::from_iter(measured.iter().filter(|row| row["subject"] == subject.name()).cloned());
    let [parents, champions] = [Subject::Parents, Subject::Champion].map(of);
    let [added, added_for_parents] = [Subject::Measured, Subject::MeasuredParents].map(|subject| {
        let mut rows = of(subject);
        rows.sort_by_cached_key(|row| row["opponent"].to_string());
        rows
    });
    let payoffs = |rows: &[Value]| json!({ "points": line(rows, "payoff"), "opponent": rows[0]["opponent"] });
    let scores = |rows: &[Value]| {
        let point = |row: &Value| json!([row["generation"], row["score"], row["low"], row["high"]]);
        json!({ "points": rows.iter().map(point).collect::<Vec<_>>(), "opponent": rows[0]["opponent"] })
    };
    let rating = |row: &Value| {
        json!([row["generation"], elo(number(row, "score")), elo(number(row, "low")), elo(number(row, "high"))])
    };
    let opponent = |rows: &[Value]| rows.last().map(|row| row["opponent"].clone());
    let mut metrics: serde_json::Map<String, Value> = metrics
        .chunk_by(|a, b| a["name"] == b["name"])
        .map(|rows| (rows[0]["name"].as_str().unwrap_or_default().into(), json!({ "points": line(rows, "value") })))
        .collect();
    let [diversity, loss, positions] = ["diversity", "loss", "positions"].map(|name| metrics.shift_remove(name));
    // A learner has no K and no step size.
    let of_genomes = if loss.is_some() { &[][..] } else { &generations };
    let has_adjourned = generations.iter().any(|row| number(row, "adjourned") > 0.0);
    let or_empty = |curve: Option<Value>| curve.unwrap_or_else(|| json!({ "points": [] }));
    Ok(Json(json!({
        "payoff": { "points": line(&parents, "payoff"), "opponent": opponent(&parents) },
        "rating": { "points": champions.iter().map(rating).collect::<Vec<_>>(), "opponent": opponent(&champions) },
        "measured": added.chunk_by(|a, b| a["opponent"] == b["opponent"]).map(scores).collect::<Vec<_>>(),
        "measured_parents": added_for_parents.chunk_by(|a, b| a["opponent"] == b["opponent"]).map(payoffs).collect::<Vec<_>>(),
        "positions": or_empty(positions),
        "diversity": or_empty(diversity),
        "draws": { "points": line(&generations, "draws") },
        "adjourned": { "points": line(if has_adjourned { &generations } else { &[] }, "adjourned") },
        "king": { "points": line(of_genomes, "king") },
        "step": { "points": line(of_genomes, "step") },
        "loss": or_empty(loss),
        "metrics": metrics,
    })))
}

/// A run's settings as they are now.
pub(crate) async fn settings(State(resources): Shared, Query(Named { name }): Query<Named>) -> Answer {
    let (reader, run) = resources.open(&name).await?;
    reader.release();
    Ok(Json(serde_json::from_str(&run.config()?.to_json()).unwrap_or_default()))
}

/// Each arm's mean score with its 95% band, and what the study has found once it is done.
pub(crate) async fn study(State(resources): Shared, Query(Named { name }): Query<Named>) -> Answer {
    let mut reader = resources.reader().await?;
    let study = reader.literal(&name);
    let arms = format!(
        "SELECT place, group_name, arm, COUNT(*) AS runs, MAX(generations) AS generations FROM study_runs
         WHERE study = {study} GROUP BY place, group_name, arm ORDER BY place"
    );
    let mut arms = reader.objects(&arms).await?;
    let size = (arms.iter().map(|arm| number(arm, "generations") as u32).fold(1, u32::max)).div_ceil(POINTS / 2);
    let scores = format!(
        "SELECT place, subject, (generation - 1) / {size} AS bucket, MAX(generation) AS generation, AVG(score) AS score
         FROM study_members m JOIN performance_curve c ON c.run = m.run WHERE study = {study} AND subject NOT LIKE 'measured%'
         GROUP BY place, subject, (generation - 1) / {size}, m.run ORDER BY 1, 2 DESC, 3"
    );
    let scores = reader.objects(&scores).await?;
    let findings = reader.objects(&format!("SELECT * FROM study_summary WHERE study = {study}")).await?;
    let differences = format!(
        "SELECT * FROM study_differences d WHERE study = {study} AND baseline_place =
         (SELECT MIN(place) FROM study_findings f WHERE f.study = d.study AND f.group_name = d.group_name) ORDER BY place"
    );
    let differences = reader.objects(&differences).await?;
    reader.release();

    let point = |runs: &[Value]| {
        let Mean { value, margin, .. } = Mean::of(runs.iter().map(|row| number(row, "score")));
        json!([runs[0]["generation"], value, value - margin.unwrap_or_default(), value + margin.unwrap_or_default()])
    };
    for arm in &mut arms {
        // The parents' curve sorts first, and is the study's where there is one.
        let own = scores
            .chunk_by(|a, b| (&a["place"], &a["subject"]) == (&b["place"], &b["subject"]))
            .find(|rows| rows[0]["place"] == arm["place"]);
        arm["points"] = own.unwrap_or_default().chunk_by(|a, b| a["bucket"] == b["bucket"]).map(point).collect();
        arm["finding"] = findings.iter().find(|finding| finding["place"] == arm["place"]).cloned().into();
        arm["differences"] = differences.iter().filter(|row| row["place"] == arm["place"]).cloned().collect();
    }
    Ok(Json(json!({ "arms": arms })))
}

/// A connected worker is seen with every commit.
pub(crate) async fn workers(State(resources): Shared) -> Answer {
    let mut reader = match resources.reader().await {
        Err(StoreError::Missing(_)) => return Ok(Json(json!({ "workers": [] }))),
        reader => reader?,
    };
    let is_served = reader.leader().await?.is_some();
    let sql = format!(
        "SELECT worker, a.kernel, a.threads, a.games, games_per_second, a.last_seen, a.shut_out,
         {is_served} AND a.shut_out IS NULL AND w.last_seen >= (SELECT beat_at FROM leadership) - 2000 AS connected
         FROM worker_activity a JOIN workers w ON w.name = a.worker
         ORDER BY connected DESC, a.shut_out IS NULL, w.last_seen DESC, worker LIMIT 2000"
    );
    let workers = reader.objects(&sql).await?;
    reader.release();
    Ok(Json(json!({ "workers": workers })))
}
