//! `blondie study`: the runs of a study, a few at a time, and then what they show.

mod report;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use blondie_coordinator::{Database, Leader, Location, Run, RunName, RunState, StoreError, StudyArm};
use blondie_evolution::{Setting, Study};

use crate::exit::Interrupted;
use crate::host::{self, Host, Watch};
use crate::output::chart;
use crate::output::status::Status;
use crate::recipe::{Recipe, goes_further};
use crate::{logging, signals, text};

/// Run a grid of settings on several seeds, and compare how soon each reaches a level
///
/// The same command resumes a study that was stopped. At the end it prints a table, and writes it as CSV and to the view
/// `study_summary`, with a plot of the mean curves.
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

/// The arms of all groups in turn, and the recipes of their runs.
fn lay_out(name: &RunName, study: &Study) -> Result<(Vec<StudyArm>, Vec<Recipe>)> {
    let (mut arms, mut recipes) = (Vec::new(), Vec::new());
    for (group, arm) in study.groups.iter().flat_map(|group| group.arms.iter().map(move |arm| (&group.name, arm))) {
        let mut runs = Vec::new();
        for config in &arm.runs {
            let parts = [name.as_str(), group, &arm.name, &config.seed().to_string()];
            let run = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
            let run: RunName = run.parse().with_context(|| format!("the arm {:?} needs a shorter `name`", arm.name))?;
            recipes.push(Recipe::of(run.clone(), config)?);
            runs.push(run);
        }
        arms.push(StudyArm { group: group.clone(), name: arm.name.clone(), runs });
    }
    Ok((arms, recipes))
}

pub async fn execute(arguments: Arguments, location: Location, log_format: logging::Format) -> Result<()> {
    let changes: Vec<Setting> = arguments.settings.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    let study = Study::new(text::read_settings(&arguments.file)?, &changes)
        .with_context(|| arguments.file.display().to_string())?;
    let stem = arguments.file.file_stem().unwrap_or_default().to_string_lossy();
    let name: RunName = arguments.name.as_deref().unwrap_or(&stem).parse()?;
    arguments.plot.as_deref().map(chart::is_png).transpose()?;
    let (arms, recipes) = lay_out(&name, &study)?;
    let (host, signal) = (Host::bind(&arguments.host, &location, log_format).await?, signals::first()?);

    let (mut database, total, mut waiting) = (Database::create(&location).await?, recipes.len(), VecDeque::new());
    for recipe in recipes {
        let is_wanted = match database.run(&recipe.name).await {
            Err(StoreError::NoSuchRun(_)) => recipe.found(&location).await.map(|_| true)?,
            Err(error) => return Err(error.into()),
            Ok(run) => goes_further(&run, &recipe.check(&run)?)? || run.state() != RunState::Done,
        };
        waiting.extend(is_wanted.then_some(recipe));
    }
    if !waiting.is_empty() {
        database.store_study(&name, &arms, &[]).await?;
        let mut watch = Roster { waiting, running: Vec::new(), total, status: Status::new(log_format) };
        let left = watch.waiting.len();
        host.announce(&watch.status, &format!("The study {name:?} has {left} of its {total} runs to go"));
        let served = host.serve(&mut watch, signal).await;
        if served.as_ref().is_err_and(anyhow::Error::is::<Interrupted>) {
            watch.status.say(&format!(
                "Stopped with {} of {total} runs done. The same command resumes the study.",
                watch.done()
            ));
        }
        served?;
    }
    report::report(&mut database, &name, &study, &arms, &arguments).await?;
    database.close().await;
    Ok(())
}

/// Keeps enough runs going to fill the workers. All at once would each take a thread and memory in the coordinator.
struct Roster {
    waiting: VecDeque<Recipe>,
    running: Vec<Run>,
    total: usize,
    status: Status,
}

impl Roster {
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

impl Watch for Roster {
    async fn look(&mut self, database: &mut Database, leader: Option<&Leader>, attend: bool) -> Result<bool> {
        for run in &mut self.running {
            if attend {
                database.attend(run, true).await?;
            }
            *run = database.run(run.name()).await?;
            match run.state() {
                RunState::Running | RunState::Done => {}
                RunState::Failed => bail!("the run {:?} has failed: {}", run.name(), run.reason().unwrap_or_default()),
                _ => bail!("the run {:?} was paused; this command resumes it with the study", run.name()),
            }
        }
        self.running.retain(|run| run.state() == RunState::Running);
        let at_once = leader.map_or(0, |leader| leader.workers as usize).clamp(4, 64);
        while self.running.len() < at_once
            && let Some(recipe) = self.waiting.front()
        {
            self.running.push(recipe.apply(database, true).await?);
            self.waiting.pop_front();
        }
        self.show(self.running.first().and_then(|run| run.waiting(leader)));
        Ok(!self.running.is_empty())
    }

    fn cut_off(&mut self) {
        self.show(Some("the database is unreachable"));
    }

    fn clear(&self) {
        self.status.clear();
    }

    async fn leave(&mut self, database: &mut Database) -> Result<(), StoreError> {
        for run in &self.running {
            database.attend(run, false).await?;
        }
        Ok(())
    }
}
