//! `blondie plot`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use blondie_methods::Subject;
use blondie_ratings::elo;
use blondie_store::{Database, Location, Measurement, Run};

use crate::error::Usage;
use crate::output::chart::{Panel, Series};
use crate::output::{self, picture};

/// Draw the curves of runs: the parents' payoff, the champion's rating, and those that `measure` has added
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie plot blondie-1999 blondie-2001 -o curves.png
  blondie plot old-1 old-2 old-3 new-1 new-2 new-3 --mean
  blondie plot strong self-play --by-cpu
  blondie plot plus comma --metric diversity --metric step_size")]
pub struct Arguments {
    /// The runs' names
    #[arg(required = true, value_name = "RUN")]
    pub runs: Vec<String>,

    /// Draw this figure of the view `metric_history` instead, such as diversity. May be repeated
    #[arg(long = "metric", value_name = "NAME", value_delimiter = ',')]
    pub metrics: Vec<String>,

    /// Draw the mean of the runs of each preset, or of each arm of a study, with a band from the lowest run to the highest
    #[arg(long)]
    pub mean: bool,

    /// Draw them by the CPU time that they had taken, and not by generation
    #[arg(long, conflicts_with = "mean")]
    pub by_cpu: bool,

    /// The file to write [default: curves.svg]
    #[arg(short, long, value_name = "FILE.svg|png")]
    pub output: Option<PathBuf>,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    output::line(draw(arguments, location).await?.display())
}

/// Writes the picture, and gives its path.
pub async fn draw(arguments: Arguments, location: Location) -> Result<PathBuf> {
    let picture = picture::output(arguments.output.as_deref(), "curves.svg", &output::inputs(&location, []))?;
    let mut database = Database::open(&location).await?;
    let mut all = Vec::new();
    let mut metrics: Vec<String> = arguments.metrics.iter().map(|name| name.trim().to_lowercase()).collect();
    metrics.dedup();
    let mut known = BTreeSet::new();
    for name in &arguments.runs {
        let run = database.run(&name.parse()?).await?;
        let mut found = Vec::new();
        if metrics.is_empty() {
            found = curves(&mut database, &run).await?;
            ensure!(!found.is_empty(), "the run {:?} has no points on its curve yet", run.name());
        } else {
            known.extend(database.metric_names(&run).await?);
        }
        for metric in &metrics {
            let points = database.metric(&run, metric).await?;
            let curve = Curve::new(&run, Quantity::Metric(metric.clone()), "", points, Vec::new());
            found.extend((!curve.points.is_empty()).then_some(curve));
        }
        if arguments.by_cpu {
            let spent = BTreeMap::from_iter(database.cpu_seconds(&run).await?);
            found.iter_mut().for_each(|curve| curve.spent = Some(spent.clone()));
        }
        if arguments.mean {
            let family = database.arm_of(&run).await?.unwrap_or_else(|| run.method().into());
            found.iter_mut().for_each(|curve| curve.name.clone_from(&family));
        }
        all.extend(found);
    }
    if let Some(unknown) = metrics.iter().find(|metric| !known.contains(*metric)) {
        let known = if known.is_empty() { "none".into() } else { Vec::from_iter(known).join(", ") };
        bail!(Usage(format!("no run here has the metric {unknown:?}; they have {known}")));
    }
    let mut panels = panels(&all, arguments.mean);
    if arguments.by_cpu {
        panels.iter_mut().for_each(|panel| panel.axis = "seconds of CPU");
    }
    picture::save(&picture, &panels[..])
}

/// What a curve shows. Each has a panel, in this order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quantity {
    /// The parents' payoff, the champion's Elo rating above the opponent, or its measured score.
    Of(Subject),
    Metric(String),
}

/// One run's metric, or its results against one opponent. It has at least one point.
pub struct Curve {
    /// Curves of one name share a colour, and can be averaged.
    name: String,
    pub quantity: Quantity,
    /// Empty for a metric.
    pub opponent: String,
    pub points: Vec<(u32, f64)>,
    band: Vec<(u32, f64, f64)>,
    /// The seconds of CPU that the run had taken by each generation, if the curve is drawn by those.
    spent: Option<BTreeMap<u32, f64>>,
}

impl Curve {
    fn new(run: &Run, quantity: Quantity, opponent: &str, points: Vec<(u32, f64)>, band: Vec<(u32, f64, f64)>) -> Self {
        Self { name: run.name().to_string(), quantity, opponent: opponent.into(), points, band, spent: None }
    }

    fn of(run: &Run, subject: Subject, points: &[Measurement]) -> Self {
        let scale = |score| if subject == Subject::Measured { score } else { elo(score) };
        let estimate = |point: &Measurement| point.estimate.filter(|_| subject != Subject::MeasuredParents);
        let value = |point: &Measurement| {
            (point.generation, estimate(point).map_or(point.mean_payoff, |estimate| scale(estimate.score)))
        };
        let ends = |point: &Measurement| {
            estimate(point).map(|estimate| (point.generation, scale(estimate.low), scale(estimate.high)))
        };
        let band = points.iter().filter_map(ends).collect();
        Self::new(run, Quantity::Of(subject), &points[0].opponent, points.iter().map(value).collect(), band)
    }

    fn series(&self, label: String) -> Series {
        let place = |generation: u32| match &self.spent {
            Some(spent) => spent.get(&generation).copied().unwrap_or_default(),
            None => generation.into(),
        };
        let points = self.points.iter().map(|&(generation, value)| (place(generation), value)).collect();
        let band = self.band.iter().map(|&(generation, low, high)| (place(generation), low, high)).collect();
        Series { label, points, band }
    }
}

/// A run's curves against opponents. A fork that changes its opponent has one for each.
pub async fn curves(database: &mut Database, run: &Run) -> Result<Vec<Curve>> {
    let mut curves = Vec::new();
    for subject in [Subject::Parents, Subject::Champion, Subject::Measured, Subject::MeasuredParents] {
        let mut points = database.curve(run, subject, 1).await?;
        if matches!(subject, Subject::Measured | Subject::MeasuredParents) {
            points.sort_by(|one, other| one.opponent.cmp(&other.opponent));
        }
        let stretches = points.chunk_by(|one, next| one.opponent == next.opponent);
        curves.extend(stretches.map(|points| Curve::of(run, subject, points)));
    }
    Ok(curves)
}

/// A panel for each quantity that has curves. With `mean`, those of one name and opponent are one line.
pub fn panels(curves: &[Curve], mean: bool) -> Vec<Panel> {
    let mut names: Vec<&str> = Vec::new();
    let mut lines: BTreeMap<&Quantity, Vec<Vec<&Curve>>> = BTreeMap::new();
    for curve in curves {
        names.extend((!names.contains(&&*curve.name)).then_some(&*curve.name));
        let groups = lines.entry(&curve.quantity).or_default();
        let belongs =
            |group: &&mut Vec<&Curve>| mean && (&group[0].name, &group[0].opponent) == (&curve.name, &curve.opponent);
        match groups.iter_mut().find(belongs) {
            Some(group) => group.push(curve),
            None => groups.push(vec![curve]),
        }
    }
    lines.into_iter().map(|(quantity, groups)| panel(quantity, &groups, &names)).collect()
}

/// A line has the colour of its name's place among the `names`, or else the next free one.
fn panel(quantity: &Quantity, groups: &[Vec<&Curve>], names: &[&str]) -> Panel {
    let common = Some(&*groups[0][0].opponent).filter(|first| groups.iter().all(|group| group[0].opponent == *first));
    let mut series: Vec<(usize, Series)> = Vec::new();
    let mut free = names.len()..;
    for group in groups {
        let Curve { name, opponent, .. } = group[0];
        let label = if common.is_some() { name.clone() } else { format!("{name} against {}", spelt_out(opponent)) };
        let own = names.iter().position(|known| known == name).filter(|own| series.iter().all(|(used, _)| used != own));
        let lines = || Vec::from_iter(group.iter().map(|curve| curve.points.clone()));
        let line = match group.len() {
            1 => group[0].series(label),
            runs => Series::mean(format!("{label}, {runs} runs"), &lines()),
        };
        series.push((own.or_else(|| free.next()).unwrap_or_default(), line));
    }
    let against = |what: &str| format!("{what} against {}", common.map_or("fixed opponents".into(), spelt_out));
    let (title, unit, level) = match quantity {
        Quantity::Metric(name) => (name.clone(), "", None),
        Quantity::Of(Subject::Parents) => (against("Mean payoff"), "payoff a game", None),
        Quantity::Of(Subject::Champion) => (against("The champion's rating"), "Elo", None),
        Quantity::Of(Subject::Measured) => (against("The champion's score"), "score", Some(0.5)),
        Quantity::Of(Subject::MeasuredParents) => (against("The parents' mean payoff"), "payoff a game", None),
    };
    Panel { title, axis: "generation", unit, series, level }
}

/// A run has champions too, and may be called `master`.
fn spelt_out(opponent: &str) -> String {
    let is_built_in = matches!(opponent.split(',').next(), Some("champion" | "master"));
    if is_built_in { format!("the built-in {opponent}") } else { opponent.into() }
}
