//! What `evolve` prints when its run is done.

use anyhow::Result;
use blondie_input::save::Output;
use blondie_methods::{RunKind, Subject};
use blondie_runs::{Which, stored_network};
use blondie_store::{Database, Run};

use crate::commands::plot::{self, Curve, Quantity};
use crate::output::sketch::sketch;
use crate::output::{self, hint, line, picture};

pub async fn report(database: &mut Database, run: &Run, plot: &Output, json: bool) -> Result<()> {
    let curves = plot::curves(database, run).await?;
    // The run is safe in the database, so a folder that cannot be written to does not fail it.
    let save =
        || picture::save(plot, &plot::panels(&curves, false)[..]).inspect_err(|error| tracing::warn!("{error:#}"));
    let path = (!curves.is_empty()).then(save).and_then(Result::ok);
    let mut facts = blondie_runs::facts(database, run).await?;
    let champion = save_winner(database, run).await?;
    if json {
        facts["champion"] = champion.into();
        facts["plot"] = path.map(|path| path.display().to_string()).into();
        return output::json(&facts);
    }

    let location = database.location();
    let name = run.name().as_str();
    let time = output::duration(run.seconds());
    line(format_args!("The run {:?} is done: {}.\n", run.name(), run.reason().unwrap_or_default()))?;
    line(format_args!("  generations  {}", run.generations()))?;
    line(format_args!("  games        {} in {time}, {:.0} a second", run.games(), run.games() as f64 / run.seconds()))?;
    line(format_args!("  digest       {}", facts["digest"].as_str().unwrap_or_default()))?;
    line(format_args!("  database     {location}"))?;
    path.iter().try_for_each(|path| line(format_args!("  plot         {}", path.display())))?;
    champion.iter().try_for_each(|path| line(format_args!("  champion     {path}")))?;
    for Curve { quantity, opponent, points, .. } in &curves {
        let latest = &points[points.len() - (points.len() / 4).clamp(1, 20)..];
        let first = points[0].1;
        let last = latest.iter().map(|(_, value)| value).sum::<f64>() / latest.len() as f64;
        line(match quantity {
            Quantity::Of(Subject::Parents) => {
                format!("\nMean payoff against {opponent}: {first:+.2} at first, {last:+.2} at the end")
            }
            Quantity::Of(Subject::Champion) => {
                format!("\nThe champion's Elo against {opponent}: {first:+.0} at first, {last:+.0} at the end")
            }
            _ => format!("\nThe champion's score against {opponent}: {first:.2} at first, {last:.2} at the end"),
        })?;
        sketch(points).iter().try_for_each(line)?;
    }
    if let RunKind::Match(_) = run.config()?.kind() {
        let query = hint::command(location, &["sql"], Some("SELECT * FROM match_history"));
        return line(format_args!("\nIts results: {query}"));
    }

    let literal = name.replace('\'', "''");
    let query = format!(
        "SELECT generation, draws, best_fitness FROM generation_history WHERE run = '{literal}' ORDER BY 1 DESC LIMIT 5"
    );
    let named = format!("--name={name}");
    let longer = (2 * run.generations()).to_string();
    // The opponent of the run's curve is of about the run's strength.
    let config = run.config()?;
    let key = if config.main_curve() == Some(Subject::Parents) { "curve.opponent" } else { "rating.opponent" };
    let opponent = config.value(key).and_then(serde_json::Value::as_str).unwrap_or("heuristic");
    line("\nTry next:")?;
    for (words, operand) in [
        (&["match", &blondie_runs::player_of(name), opponent][..], None),
        (&["play", &blondie_runs::player_of(name)], None),
        (&["ui"], None),
        (&["sql"], Some(query.as_str())),
        (&["plot", "-o", "curve.png"], Some(name)),
        (&["evolve", &named, "--generations", &longer], None),
    ] {
        if words[0] != "plot" || !curves.is_empty() {
            line(format_args!("  {}", hint::command(location, words, operand)))?;
        }
    }
    Ok(())
}

/// Saves the winner of a closing round under its hash, and gives the file's name.
async fn save_winner(database: &mut Database, run: &Run) -> Result<Option<String>> {
    if database.winner(run, run.generations()).await?.is_none() {
        return Ok(None);
    }
    let file = stored_network(database, run, Which::Latest).await?;
    let saved = Output::unnamed(format!("{}.safetensors", file.genome.hash())).write(|out| file.write(out));
    Ok(saved.inspect_err(|error| tracing::warn!("{error:#}")).ok().map(|path| path.display().to_string()))
}
