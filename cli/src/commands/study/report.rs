//! What `study` gives when its runs are done: a table, the same as CSV and in SQL, and a plot.

use std::io::Write;

use anyhow::{Context, Result};
use blondie_evolution::{Study, Subject};
use blondie_ratings::{Finding, Mean, compare};
use blondie_store::{Cell, Database, RunName, StudyArm};

use super::Arguments;
use crate::output::chart::{self, Panel, Series};
use crate::output::rows::{Format, Rows};
use crate::output::{self, hint, line};

pub async fn report(
    database: &mut Database,
    name: &RunName,
    study: &Study,
    arms: &[StudyArm],
    arguments: &Arguments,
) -> Result<()> {
    let (mut findings, mut panels, mut stored) = (Vec::new(), Vec::new(), arms.iter());
    for group in &study.groups {
        let subject = group.arms[0].runs[0].main_curve().context("a study's runs have a curve")?;
        let (mut traces, mut series) = (Vec::new(), Vec::new());
        for (arm, StudyArm { runs, .. }) in group.arms.iter().zip(&mut stored) {
            let (mut own, mut lines) = (Vec::new(), Vec::new());
            for (run, config) in runs.iter().zip(&arm.runs) {
                let run = database.run(run).await?;
                let (generations, trace) = database.trace(&run, subject, config.stop().generations).await?;
                lines.push(generations.into_iter().zip(trace.iter().map(|(_, score)| *score)).collect());
                own.push(trace);
            }
            series.push((series.len(), Series::estimate(arm.name.clone(), &lines)));
            traces.push(own);
        }
        let found = compare(&traces, study.level);
        let title = if group.name.is_empty() { name.to_string() } else { format!("{name}: {}", group.name) };
        let unit = if subject == Subject::Parents { "the parents' score" } else { "the champion's score" };
        panels.push(Panel { title, axis: "generation", unit, series, level: Some(found[0].level) });
        findings.extend(found);
    }
    database.store_study(name, arms, &findings).await?;

    let query =
        format!("SELECT * FROM study_summary WHERE study = '{}' ORDER BY place", name.as_str().replace('\'', "''"));
    let mut table = Vec::new();
    database
        .query(&query, |row| {
            table.push(row);
            Ok(())
        })
        .await?;
    if arguments.json {
        let mut rows = Rows::new(Format::Json);
        table.iter().try_for_each(|row| rows.push(row.clone()))?;
        rows.finish()?
    } else {
        print(arms, &findings)?
    }
    let csv = arguments.csv.clone().unwrap_or_else(|| output::file_name(name.as_str(), "-study.csv"));
    output::file::replace(&csv, |out| table.iter().try_for_each(|row| out.write_all(&Cell::csv_line(row)?)))?;
    let plot = arguments.plot.clone().unwrap_or_else(|| output::file_name(name.as_str(), "-study.svg"));
    chart::save(&plot, &panels)?;
    if !arguments.json {
        let query = hint::command(database.location(), &["sql"], Some(&query));
        line(format_args!("\n  table  {}\n  plot   {}\n  query  {query}", csv.display(), plot.display()))?;
    }
    Ok(())
}

fn print(arms: &[StudyArm], findings: &[Finding]) -> Result<()> {
    let has_groups = arms.iter().any(|arm| !arm.group.is_empty());
    let mut rows = Rows::new(Format::Table);
    let mut push =
        |cells: [String; 10]| rows.push(cells.into_iter().skip(usize::from(!has_groups)).map(Cell::Text).collect());
    let names =
        ["group", "arm", "final score", "level", "reached", "generations", "games", "CPU s", "ratio", "CPU ratio"];
    push(names.map(String::from))?;
    for (arm, finding) in arms.iter().zip(findings) {
        let Finding { runs, reached, final_score, level, generations, games, cpu_seconds, ratios, .. } = *finding;
        let with_margin = |Mean { value, margin, .. }: Mean, places: usize| {
            format!("{value:.places$}{}", margin.map_or(String::new(), |margin| format!(" ± {margin:.places$}")))
        };
        let cost = |text: String| if reached < runs { format!("> {text}") } else { text };
        let ratio = |ratio: Option<f64>| ratio.map_or(String::new(), |ratio| format!("{ratio:.2}"));
        push([
            arm.group.clone(),
            arm.name.clone(),
            with_margin(final_score, 3),
            format!("{level:.3}"),
            format!("{reached}/{runs}"),
            cost(with_margin(generations, 1)),
            cost(format!("{:.0}", games.value)),
            cost(format!("{:.2}", cpu_seconds.value)),
            ratio(ratios[0]),
            ratio(ratios[2]),
        ])?;
    }
    rows.finish()?;
    Ok(line(
        "\nCosts are means to reach the level, and ± is a 95% interval. A ratio is the first arm's cost over this one's.",
    )?)
}
