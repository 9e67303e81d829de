//! The commands that look at runs.

use anyhow::{Context, Result, bail};
use blondie_engine::Kernel;
use blondie_runs::{Verified, facts, overview, repeating_file};
use blondie_store::{Cell, Database, Run, StoreError};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use crate::error::Usage;
use crate::logging::BARS;
use crate::output::rows::{Format, Rows};
use crate::output::{self, line};

pub async fn list(database: &mut Database, json: bool) -> Result<()> {
    let runs = database.runs().await?;
    let leader = database.leader().await?;
    if json {
        return output::json(&runs.iter().map(|run| overview(run, leader.as_ref())).collect());
    }
    let text = |text: &str| Cell::Text(text.into());
    let mut rows = Rows::new(Format::Table);
    rows.push(["run", "method", "seed", "state", "generations", "games", "note"].map(text).into())?;
    for run in runs {
        let seed = run.outline().map(|outline| outline.seed.to_string()).unwrap_or_default();
        let note = run.waiting(leader.as_ref()).map(|reason| format!("waiting: {reason}"));
        let mut row: Vec<Cell> = [run.name().as_str(), run.method(), &seed, run.state().name()].map(text).into();
        row.extend([Cell::Integer(run.generations().into()), Cell::Integer(run.games() as i64)]);
        row.push(text(note.as_deref().or(run.reason()).unwrap_or_default()));
        rows.push(row)?;
    }
    Ok(rows.finish()?)
}

pub async fn show((database, run): &mut (Database, Run), json: bool, toml: bool) -> Result<()> {
    if toml {
        return repeating_file(database, run).await?.lines().try_for_each(line);
    }
    let facts = facts(database, run).await?;
    if json {
        return output::json(&facts);
    }
    for (name, value) in facts.as_object().into_iter().flatten() {
        match (name.as_str(), value) {
            (_, Value::Null | Value::Object(_)) => {}
            ("origins", Value::Array(origins)) => origins.iter().try_for_each(|origin| {
                let label = if origin["fork"] == true { "forked from" } else { "started from" };
                line(format_args!("{label:<12} {}, generation {}", origin["run"], origin["generation"]))
            })?,
            ("seconds", _) => line(format_args!("{:<12} {}", "time", output::duration(run.seconds())))?,
            (_, Value::String(text)) => line(format_args!("{name:<12} {text}"))?,
            _ => line(format_args!("{name:<12} {value}"))?,
        }
    }
    line("\n# The latest settings. With --toml, this command prints only a file that repeats the run.")?;
    run.config()?.entries().try_for_each(|(key, value)| line(format_args!("{key} = {value}")))
}

pub async fn verify((database, run): &mut (Database, Run), from: u32, to: Option<u32>, json: bool) -> Result<()> {
    let finished = run.generations();
    let to = to.unwrap_or(finished);
    if from == 0 || from > to || to > finished {
        let name = run.name();
        bail!(Usage(format!("cannot verify generations {from} to {to}: the run {name:?} has finished {finished}")));
    }
    let bar = BARS.add(ProgressBar::new((to - from + 1).into()));
    let verified = blondie_runs::verify(database, run, from..=to, Kernel::from_env()?, |_| bar.inc(1)).await;
    bar.finish_and_clear();
    let verified = match verified {
        Err(StoreError::Damaged(finding)) => bail!("the run {:?} does not verify: {finding}", run.name()),
        other => other.with_context(|| format!("cannot verify the run {:?}", run.name()))?,
    };
    let Verified { replayed, legality_only: older, games, digest } = verified;
    if json {
        let facts = json!({ "from": from, "to": to, "games": games, "replayed": replayed, "legality_only": older, "digest": digest });
        return output::json(&facts);
    }
    line(format_args!("Generations {from} to {to} are in order: {games} games, ending in the digest {digest}."))?;
    if older > 0 {
        line(format_args!(
            "{older} of them are from another engine version or a model of your own, so they were not played again: only their moves' legality, their results and their digests were checked."
        ))?;
    }
    Ok(())
}
