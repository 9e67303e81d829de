//! What `evolve` prints when its run is done.

use std::path::PathBuf;

use anyhow::Result;
use blondie_coordinator::{Database, Run};

use crate::commands::{plot, run};
use crate::output::{self, chart, hint, line, sketch::sketch};

pub fn mean(points: &[(u32, f64)]) -> f64 {
    points.iter().map(|(_, payoff)| payoff).sum::<f64>() / points.len() as f64
}

/// A file in the current folder, whatever the run is called.
fn plot_path(run: &Run) -> PathBuf {
    let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let stem: String = run.name().as_str().chars().take(50).map(safe).collect();
    format!("{}-curve.svg", stem.trim_start_matches('-')).trim_start_matches('-').into()
}

pub async fn report(database: &mut Database, run: &Run, path: Option<PathBuf>, json: bool) -> Result<()> {
    let series = plot::series(database, run).await?;
    // The run is safe in the database, so a folder that cannot be written to does not fail it.
    let save = |path: &PathBuf| chart::save(path, &series).inspect_err(|error| tracing::warn!("{error:#}")).is_ok();
    let path = (!series.is_empty()).then(|| path.unwrap_or_else(|| plot_path(run))).filter(save);
    let mut facts = run::facts(database, run).await?;
    if json {
        facts["plot"] = path.map(|path| path.display().to_string()).into();
        return Ok(output::json(&facts)?);
    }

    let location = database.location();
    let (name, time) = (run.name().as_str(), output::duration(run.seconds()));
    line(format_args!("The run {:?} is done: {}.\n", run.name(), run.reason().unwrap_or_default()))?;
    line(format_args!("  generations  {}", run.generations()))?;
    line(format_args!("  games        {} in {time}, {:.0} a second", run.games(), run.games() as f64 / run.seconds()))?;
    line(format_args!("  digest       {}", facts["digest"].as_str().unwrap_or_default()))?;
    line(format_args!("  database     {location}"))?;
    path.iter().try_for_each(|path| line(format_args!("  plot         {}", path.display())))?;
    for chart::Series { opponent, points, .. } in &series {
        let latest = &points[points.len() - (points.len() / 4).clamp(1, 20)..];
        line(format_args!(
            "\nMean payoff against {opponent}: {:+.2} at first, {:+.2} at the end",
            points[0].1,
            mean(latest)
        ))?;
        sketch(points).iter().try_for_each(line)?;
    }

    let literal = name.replace('\'', "''");
    let query = format!(
        "SELECT generation, draws, best_fitness FROM generation_history WHERE run = '{literal}' ORDER BY 1 DESC LIMIT 5"
    );
    let (named, longer) = (format!("--name={name}"), (2 * run.generations()).to_string());
    line("\nTry next:")?;
    for (words, operand) in [
        (&["run", "show"][..], Some(name)),
        (&["sql"], Some(&query)),
        (&["plot", "-o", "curve.png"], Some(name)),
        (&["evolve", &named, "--generations", &longer], None),
    ] {
        if words[0] != "plot" || !series.is_empty() {
            line(format_args!("  {}", hint::command(location, words, operand)))?;
        }
    }
    Ok(())
}
