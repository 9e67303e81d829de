//! What there is to say of a stored run, as JSON.

use blondie_store::{Database, Leader, Origin, Run, StoreError};
use serde_json::{Value, json};

/// What a run's row says. A configuration that this release cannot read does not hide the run.
pub fn overview(run: &Run, leader: Option<&Leader>) -> Value {
    let outline = run.outline();
    json!({
        "run": run.name().as_str(),
        "method": run.method(),
        "variant": outline.as_ref().map(|outline| outline.variant.to_string()),
        "seed": outline.as_ref().map(|outline| outline.seed),
        "state": run.state().name(),
        "generations": run.generations(),
        "games": run.games(),
        "seconds": run.seconds(),
        "reason": run.reason(),
        "waiting": run.waiting(leader),
    })
}

/// All that `run show --json` prints.
pub async fn facts(database: &mut Database, run: &Run) -> Result<Value, StoreError> {
    let leader = database.leader().await?;
    let mut facts = overview(run, leader.as_ref());
    facts["workers"] = leader.map_or(0, |leader| leader.workers).into();
    facts["digest"] = match run.generations() {
        0 => Value::Null,
        latest => database.digest(run, latest).await?.0.into(),
    };
    let origin =
        |Origin { is_fork, run, generation }| json!({ "run": run.as_str(), "generation": generation, "fork": is_fork });
    facts["origins"] = database.origins(run).await?.into_iter().map(origin).collect();
    facts["config"] = serde_json::from_str(&run.config()?.to_json()).unwrap_or_default();
    Ok(facts)
}
