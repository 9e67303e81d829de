//! `blondie study`: the runs of a study, a few at a time, and then what they show.

mod report;

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use anyhow::{Context, Result};
use blondie_coordinator::Watch;
use blondie_input::save::Output;
use blondie_methods::{Setting, Study};
use blondie_runs::{RunError, RunRequest};
use blondie_store::{Database, Leader, Location, Run, RunName, RunState, StoreError};

use crate::error::Interrupted;
use crate::host::{self, Host};
use crate::output::status::Status;
use crate::output::{self, picture};
use crate::{logging, signals};

/// Run a grid of settings on several seeds, and compare how far and how fast each gets
///
/// The same command resumes a study that was stopped. At the end it prints a table, and writes it as CSV and to the view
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

    /// Its name, which those of its runs start with [default: the file's]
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

pub async fn execute(arguments: Arguments, location: Location, log_format: logging::Format) -> Result<()> {
    let changes: Vec<Setting> = arguments.settings.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    let study = Study::new(blondie_runs::read_settings(&arguments.file)?, &changes)
        .with_context(|| arguments.file.display().to_string())?;
    let stem = arguments.file.file_stem().unwrap_or_default().to_string_lossy();
    let name: RunName = arguments.name.as_deref().unwrap_or(&stem).parse()?;
    let warnings = study.groups.iter().flat_map(|group| &group.arms).flat_map(|arm| arm.warnings.clone());
    logging::warn(warnings.collect::<BTreeSet<_>>());
    let (arms, requests) = blondie_runs::study_runs(&name, &study)?;
    let mut taken =
        output::inputs(&location, requests.iter().flat_map(RunRequest::files).chain([arguments.file.clone()]));
    let csv = Output::named_or(arguments.csv.as_deref(), output::file_name(name.as_str(), "-study.csv"), &taken)?;
    taken.extend(arguments.csv.clone());
    let plot = picture::output(arguments.plot.as_deref(), output::file_name(name.as_str(), "-study.svg"), &taken)?;
    let host = Host::bind(&arguments.host, &location, log_format).await?;
    let signal = signals::first()?;

    let mut database = Database::create(&location).await?;
    let total = requests.len();
    let mut waiting = VecDeque::new();
    for request in requests {
        let is_wanted = request.has_games_left(&mut database).await?;
        waiting.extend(is_wanted.then_some(request));
    }
    if !waiting.is_empty() {
        database.store_study(&name, &arms, &[], &[]).await?;
        let mut watch = StudyRuns { waiting, running: Vec::new(), total, status: Status::new(log_format) };
        let left = watch.waiting.len();
        host.announce(&watch.status, &format!("The study {name:?} has {left} of its {total} runs to go"));
        let served = host.serve(&mut watch, signal).await;
        watch.status.clear();
        if served.as_ref().is_err_and(anyhow::Error::is::<Interrupted>) {
            watch.status.say(&format!(
                "Stopped with {} of {total} runs done. The same command resumes the study.",
                watch.done()
            ));
        }
        served?;
    }
    report::report(&mut database, &name, &study, &arms, [csv, plot], arguments.json).await?;
    Ok(())
}

/// Keeps enough runs going to fill the workers. All at once would each take a thread and memory in the coordinator.
struct StudyRuns {
    waiting: VecDeque<RunRequest>,
    running: Vec<Run>,
    total: usize,
    status: Status,
}

impl StudyRuns {
    fn done(&self) -> usize {
        self.total - self.waiting.len() - self.running.len()
    }

    fn show(&mut self, waiting: Option<&str>) {
        let share =
            |run: &Run| Some(run.config().ok()?.stop().share_reached(run.generations(), run.games(), run.seconds()));
        let done = self.done() as f64 + self.running.iter().filter_map(share).sum::<f64>();
        let mut line = format!("{} of {} runs done", self.done(), self.total);
        line.extend(self.running.first().map(|run| format!(", {} at generation {}", run.name(), run.generations())));
        line.extend(waiting.map(|reason| format!(", waiting: {reason}")));
        self.status.show(done / self.total as f64, line);
    }
}

impl Watch for StudyRuns {
    async fn look(&mut self, database: &mut Database, leader: Option<&Leader>, attend: bool) -> Result<bool, RunError> {
        for run in &mut self.running {
            if attend {
                database.attend(run, true).await?;
            }
            *run = database.run_called(run.name()).await?;
            match run.state() {
                RunState::Running | RunState::Done => {}
                RunState::Failed => return Err(RunError::failed(run)),
                _ => {
                    let text = format!("the run {:?} was paused; this command resumes it with the study", run.name());
                    return Err(RunError::Ended(text));
                }
            }
        }
        self.running.retain(|run| run.state() == RunState::Running);
        let at_once = leader.map_or(0, |leader| leader.workers as usize).clamp(4, 64);
        while self.running.len() < at_once
            && let Some(request) = self.waiting.front()
        {
            self.running.push(request.apply(database, true).await?);
            self.waiting.pop_front();
        }
        self.show(self.running.first().and_then(|run| run.waiting(leader)));
        Ok(!self.running.is_empty())
    }

    fn cut_off(&mut self) {
        self.show(Some("the database is unreachable"));
    }

    async fn leave(&mut self, database: &mut Database) -> Result<(), StoreError> {
        for run in &self.running {
            database.attend(run, false).await?;
        }
        Ok(())
    }
}
