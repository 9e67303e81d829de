//! `blondie plot`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use blondie_evolution::Subject;
use blondie_ratings::elo;
use blondie_store::{Database, Location, Measurement, Run};

use crate::output::chart::{self, Panel, Series};

/// Draw the curves of runs: the parents' payoff, and the champion's rating with its 95% band
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie plot blondie-1999 blondie-2001 -o curves.png
  blondie plot old-1 old-2 old-3 new-1 new-2 new-3 --mean
  blondie plot strong self-play --by-cpu")]
pub struct Arguments {
    /// The runs' names
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,

    /// Draw the mean of the runs of each preset, with a band from the lowest run to the highest
    #[arg(long)]
    mean: bool,

    /// Draw them by the CPU time that they had taken, and not by generation
    #[arg(long, conflicts_with = "mean")]
    by_cpu: bool,

    /// The file to write
    #[arg(short, long, value_name = "FILE.svg|png", default_value = "curves.svg")]
    output: PathBuf,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    chart::is_png(&arguments.output)?;
    let (mut database, mut all) = (Database::open(&location).await?, Vec::new());
    for name in &arguments.runs {
        let run = database.run(&name.parse()?).await?;
        let mut found = curves(&mut database, &run).await?;
        ensure!(!found.is_empty(), "the run {:?} has no points on its curve yet", run.name());
        if arguments.by_cpu {
            let spent = BTreeMap::from_iter(database.cpu_seconds(&run).await?);
            for point in found.iter_mut().flat_map(|curve| &mut curve.points) {
                point.generation = spent.get(&point.generation).map_or(0, |seconds| seconds.round() as u32);
            }
        }
        all.extend(found);
    }
    database.close().await;
    let mut panels = panels(&all, arguments.mean);
    if arguments.by_cpu {
        panels.iter_mut().for_each(|panel| panel.axis = "seconds of CPU");
    }
    chart::save(&arguments.output, &panels)?;
    Ok(crate::output::line(arguments.output.display())?)
}

/// One run against one opponent. It has at least one point.
pub struct Curve {
    run: Run,
    pub subject: Subject,
    pub points: Vec<Measurement>,
}

impl Curve {
    pub fn opponent(&self) -> &str {
        &self.points[0].opponent
    }

    /// The parents' payoffs, or the champion's Elo ratings above the opponent.
    pub fn values(&self) -> Vec<(u32, f64)> {
        let value = |point: &Measurement| point.estimate.map_or(point.mean_payoff, |estimate| elo(estimate.score));
        self.points.iter().map(|point| (point.generation, value(point))).collect()
    }

    fn series(&self, label: String) -> Series {
        let ends = |point: &Measurement| {
            point.estimate.map(|estimate| (point.generation, elo(estimate.low), elo(estimate.high)))
        };
        Series { label, points: self.values(), band: self.points.iter().filter_map(ends).collect() }
    }
}

/// A run's curves. A fork that changes its opponent has one for each.
pub async fn curves(database: &mut Database, run: &Run) -> Result<Vec<Curve>> {
    let mut curves = Vec::new();
    for subject in [Subject::Parents, Subject::Champion] {
        let points = database.curve(run, subject, 1).await?;
        let stretches = points.chunk_by(|one, next| one.opponent == next.opponent);
        curves.extend(stretches.map(|points| Curve { run: run.clone(), subject, points: points.into() }));
    }
    Ok(curves)
}

/// A panel for each subject that has curves.
pub fn panels(curves: &[Curve], mean: bool) -> Vec<Panel> {
    let name = |curve: &Curve| if mean { curve.run.method().to_owned() } else { curve.run.name().to_string() };
    let mut names: Vec<String> = Vec::new();
    for name in curves.iter().map(name) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let panel = |(subject, what, unit): (Subject, &str, &'static str)| {
        let mut groups: Vec<Vec<&Curve>> = Vec::new();
        for curve in curves.iter().filter(|curve| curve.subject == subject) {
            let belongs = |group: &&mut Vec<&Curve>| {
                mean && (name(group[0]), group[0].opponent()) == (name(curve), curve.opponent())
            };
            match groups.iter_mut().find(belongs) {
                Some(group) => group.push(curve),
                None => groups.push(vec![curve]),
            }
        }
        let first = groups.first()?[0].opponent();
        let common = groups.iter().all(|group| group[0].opponent() == first).then_some(first);
        let series = |group: &Vec<&Curve>| {
            let (name, opponent) = (name(group[0]), group[0].opponent());
            let colour = names.iter().take_while(|known| **known != name).count();
            let label = if common.is_some() { name } else { format!("{name} against {opponent}") };
            let all: Vec<_> = group.iter().map(|curve| curve.values()).collect();
            (
                colour,
                if group.len() == 1 {
                    group[0].series(label)
                } else {
                    Series::mean(format!("{label}, {} runs", all.len()), &all)
                },
            )
        };
        let title = format!("{what} against {}", common.unwrap_or("fixed opponents"));
        Some(Panel { title, axis: "generation", unit, series: groups.iter().map(series).collect(), level: None })
    };
    let kinds =
        [(Subject::Parents, "Mean payoff", "payoff a game"), (Subject::Champion, "The champion's rating", "Elo")];
    kinds.into_iter().filter_map(panel).collect()
}
