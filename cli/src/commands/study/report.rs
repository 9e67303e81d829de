//! What `study` gives when its runs are done: a table, the same as CSV and in SQL, and a plot.

use std::io::Write;

use anyhow::Result;
use blondie_input::save::Output;
use blondie_matches::study::{Comparison, GroupCurves};
use blondie_methods::Subject;
use blondie_ratings::{Budget, Character, Difference, Finding, Mean};
use blondie_store::{Cell, Database, RunName, StudyArm};
use serde_json::Value;

use crate::output::chart::{Panel, Series};
use crate::output::rows::{Format, Rows};
use crate::output::{self, hint, line, picture};

pub async fn report(
    database: &Database,
    name: &RunName,
    arms: &[StudyArm],
    (Comparison { findings, differences, groups }, characters): (Comparison, Vec<Character>),
    [csv, plot]: [Output; 2],
    json: bool,
) -> Result<()> {
    let panel = |GroupCurves { name: group, subject, level, arms }| Panel {
        title: if group.is_empty() { name.to_string() } else { format!("{name}: {group}") },
        axis: "generation",
        unit: if subject == Subject::Parents { "the parents' score" } else { "the champion's score" },
        series: arms.into_iter().map(|(arm, curves)| Series::estimate(arm, &curves)).enumerate().collect(),
        level: Some(level),
    };
    let panels = Vec::from_iter(groups.into_iter().map(panel));
    let of_study = format!("WHERE study = '{}'", name.as_str().replace('\'', "''"));
    let query = format!("SELECT * FROM study_summary {of_study} ORDER BY place");
    let mut table = read(database, &query).await?;
    table[0].extend(characters.iter().take(1).flat_map(Character::columns).map(|(name, _)| Cell::Text(name)));
    for (row, character) in table[1..].iter_mut().zip(&characters) {
        row.extend(character.columns().map(|(_, figure)| figure.map_or(Cell::Null, Cell::Real)));
    }
    if json {
        let sql = format!("SELECT * FROM study_differences {of_study} ORDER BY place, baseline_place, equal");
        print_json(&table, &read(database, &sql).await?)?;
    } else {
        print(arms, &findings)?;
        print_differences(arms, &differences)?;
        print_characters(arms, &characters)?;
    }
    let csv = csv.write(|out| table.iter().try_for_each(|row| out.write_all(&Cell::csv_line(row)?)))?;
    let plot = picture::save(&plot, &panels[..])?;
    if !json {
        let query = hint::command(database.location(), &["sql"], Some(&query));
        line(format_args!("\n  table  {}\n  plot   {}\n  query  {query}", csv.display(), plot.display()))?;
    }
    Ok(())
}

/// The names of a query's columns, and then its rows.
async fn read(database: &Database, query: &str) -> Result<Vec<Vec<Cell>>> {
    let mut table = Vec::new();
    let take = |row| {
        table.push(row);
        Ok(())
    };
    database.query(query, take).await?;
    Ok(table)
}

/// An object for each arm, with its `differences` from the earlier ones.
fn print_json(summary: &[Vec<Cell>], differences: &[Vec<Cell>]) -> Result<()> {
    let objects = |table: &[Vec<Cell>]| -> Vec<Value> {
        let keys = Cell::keys(&table[0]);
        table[1..].iter().map(|row| Cell::object(&keys, row.clone())).collect()
    };
    let mut differences = objects(differences).into_iter().peekable();
    let mut arms = objects(summary);
    for arm in &mut arms {
        arm["differences"] = std::iter::from_fn(|| differences.next_if(|next| next["place"] == arm["place"])).collect();
    }
    output::json(&arms.into())
}

fn with_margin(Mean { value, margin, .. }: Mean, places: usize) -> String {
    // Seeds that happen to agree say nothing of how much they vary.
    let margin = margin.filter(|&margin| margin > 1e-12);
    format!("{value:.places$}{}", margin.map_or(String::new(), |margin| format!(" ± {margin:.places$}")))
}

/// Each arm against the first of its group.
fn print_differences(arms: &[StudyArm], differences: &[Difference]) -> Result<()> {
    let is_shown = |difference: &&Difference| {
        difference.baseline == 0 || arms[difference.baseline - 1].group != arms[difference.baseline].group
    };
    let shown: Vec<&Difference> = differences.iter().filter(is_shown).collect();
    if shown.is_empty() && arms.windows(2).any(|pair| pair[0].group == pair[1].group) {
        line("\nThe arms cannot be compared: their curves have no point after any selection.")?;
    }
    for group in shown.chunk_by(|a, b| a.baseline == b.baseline) {
        let StudyArm { group: title, name, .. } = &arms[group[0].baseline];
        let within = if title.is_empty() { String::new() } else { format!(", in {title:?}") };
        line(format_args!("\nEach arm's score less that of {name:?}{within}, when both have spent the same:\n"))?;
        let mut rows = Rows::new(Format::Table);
        rows.push(["arm", "at equal", "difference", "verdict"].map(|name| Cell::Text(name.into())).into())?;
        let mut named = None;
        for &&Difference { arm, budget, spent, score, verdict, seeds_needed, .. } in group {
            let places = if budget == Budget::CpuSeconds { 1 } else { 0 };
            let needed = seeds_needed.map_or(String::new(), |seeds| format!("; about {seeds} might"));
            let cells = [
                if named.replace(arm) == Some(arm) { String::new() } else { arms[arm].name.clone() },
                format!("{} ({spent:.places$})", budget.name().replace("cpu_", "CPU ")),
                format!("{}{}", if score.value.is_sign_negative() { "" } else { "+" }, with_margin(score, 3)),
                format!("{}{needed}", verdict.name()),
            ];
            rows.push(cells.map(Cell::Text).into())?;
        }
        rows.finish()?;
    }
    Ok(())
}

fn print_characters(arms: &[StudyArm], characters: &[Character]) -> Result<()> {
    if characters.is_empty() {
        return Ok(());
    }
    line("\nEach last champion against itself, with 95% intervals:\n")?;
    let mut rows = Rows::new(Format::Table);
    rows.push(["arm", "first mover's score", "draw rate", "plies"].map(|name| Cell::Text(name.into())).into())?;
    for (StudyArm { group, name, .. }, character) in arms.iter().zip(characters) {
        let arm = format!("{group} {name}").trim().to_owned();
        rows.push([arm].into_iter().chain(character.in_words("")).map(Cell::Text).collect())?;
    }
    Ok(rows.finish()?)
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
    line(
        "\nCosts are means to reach the level, and ± is a 95% interval. A ratio is the first arm's cost over this one's,\nwhere all runs of both have reached it.",
    )
}
