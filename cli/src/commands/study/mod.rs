//! `blondie study`: the runs of a study, a few at a time, and then what they show.

mod report;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use blondie_engine::Kernel;
use blondie_input::save::Output;
use blondie_matches::study::{Comparison, StudyQueue, self_matches, study_runs};
use blondie_methods::{Setting, Study};
use blondie_runs::RunRequest;
use blondie_store::{Database, Location, RunName};

use crate::error::Interrupted;
use crate::host::{self, Host};
use crate::output::status::Status;
use crate::output::{self, picture};
use crate::{logging, signals};

/// Run a grid of settings on several seeds, and compare how far and how fast each gets
///
/// Repeating the command resumes a study that was stopped. At the end it prints a table, and writes it as CSV and to the view
/// `study_summary`, with a plot of the mean curves. The differences between the settings, with their 95% intervals, go to
/// `study_differences`.
#[derive(clap::Args)]
#[group(id = "study")]
#[command(after_help = r#"A study's file:
  seeds = 5
  stop.generations = 40

  [grid]
  preset = ["linear", "linear-svm"]

Examples:
  blondie study studies/table-1.toml
  blondie study mine.toml --name trial --set seeds=2 --set stop.generations=10"#)]
pub struct Arguments {
    /// The study
    #[arg(value_name = "FILE.toml")]
    file: PathBuf,

    /// The study's name, which those of its runs start with [default: the file's]
    #[arg(long)]
    name: Option<String>,

    /// Change `seeds`, `level`, or a setting of every run. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,

    /// Where to draw the curves [default: NAME-study.svg]
    #[arg(long, value_name = "FILE.svg|png")]
    plot: Option<PathBuf>,

    /// Where to write the table [default: NAME-study.csv]
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,

    /// Print the table as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    host: host::Arguments,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let changes: Vec<Setting> = arguments.settings.iter().map(|text| Setting::typed(text)).collect::<Result<_, _>>()?;
    let study = Study::new(blondie_runs::read_settings(&arguments.file)?, &changes)
        .with_context(|| arguments.file.display().to_string())?;
    let stem = arguments.file.file_stem().unwrap_or_default().to_string_lossy();
    let name: RunName = arguments.name.as_deref().unwrap_or(&stem).parse()?;
    let warnings = study.groups.iter().flat_map(|group| &group.arms).flat_map(|arm| arm.warnings.clone());
    logging::warn(warnings.collect::<BTreeSet<_>>());
    let (arms, requests) = study_runs(&name, &study)?;
    let mut taken =
        output::inputs(&location, requests.iter().flat_map(RunRequest::files).chain([arguments.file.clone()]));
    let csv = Output::named_or(arguments.csv.as_deref(), output::file_name(name.as_str(), "-study.csv"), &taken)?;
    taken.extend(arguments.csv.clone());
    let plot = picture::output(arguments.plot.as_deref(), output::file_name(name.as_str(), "-study.svg"), &taken)?;
    let host = Host::bind(&arguments.host, &location).await?;
    let signal = signals::first()?;

    let mut database = Database::create(&location).await?;
    let total = requests.len();
    let status = RefCell::new(Status::new());
    let mut queue = StudyQueue::new(&mut database, requests, |done, line| status.borrow_mut().show(done, line)).await?;
    if let left @ 1.. = total - queue.done() {
        database.store_study(&name, &arms, &[], &[]).await?;
        host.announce(&status.borrow(), &format!("The study {name:?} has {left} of its {total} runs to go"));
        let served = host.serve(&mut queue, signal).await;
        let status = status.borrow();
        status.clear();
        if served.as_ref().is_err_and(anyhow::Error::is::<Interrupted>) {
            let done = queue.done();
            status.say(&format!("Stopped with {done} of {total} runs done. The same command resumes the study."));
        }
        served?;
    }
    let comparison = Comparison::store(&mut database, &name, &study, &arms).await?;
    let own_arms = arms.clone();
    let play = async move |stop: &AtomicBool| {
        let mut database = Database::open(&location).await?;
        anyhow::Ok(self_matches(&mut database, &study, &own_arms, (Kernel::from_env()?, stop)).await?)
    };
    let (characters, signal) = signals::stoppable_async(play).await?;
    signal.map_or(Ok(()), |signal| Err(Interrupted { signal }))?;
    report::report(&database, &name, &arms, (comparison, characters?), [csv, plot], arguments.json).await
}
