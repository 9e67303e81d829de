//! The watch of a program that waits for one run.

use blondie_runs::RunError;
use blondie_runs::progress::ProgressLine;
use blondie_store::{Database, Leader, Run, RunState, StoreError};

use super::{Watch, Watched};

/// Attends a run until it is no longer running.
pub struct OneRun<Show> {
    /// The run as it was seen last.
    pub run: Run,
    line: ProgressLine,
    show: Show,
}

impl<Show: FnMut(f64, String)> OneRun<Show> {
    /// `show` is told several times a second what share of the run is done, with a line about it.
    pub fn new(run: Run, show: Show) -> Self {
        Self { run, line: ProgressLine::default(), show }
    }

    fn show(&mut self, waiting: Option<&str>) {
        if let Some((done, line)) = self.line.describe(&self.run, waiting) {
            (self.show)(done, line);
        }
    }
}

impl<Show: FnMut(f64, String)> Watch for OneRun<Show> {
    async fn look(
        &mut self,
        database: &mut Database,
        leader: Option<&Leader>,
        attend: bool,
    ) -> Result<Watched, RunError> {
        if attend {
            database.attend(&self.run, true).await?;
        }
        self.run = database.run_called(self.run.name()).await?;
        if let Some(subject) = self.run.config()?.main_curve() {
            self.line.measured(&database.curve(&self.run, subject, self.run.generations().saturating_sub(12)).await?);
        }
        self.show(self.run.waiting(leader));
        Ok(if self.run.state() == RunState::Running { Watched::Going } else { Watched::Over })
    }

    fn cut_off(&mut self) {
        self.show(Some("the database is unreachable"));
    }

    async fn leave(&mut self, database: &mut Database) -> Result<(), StoreError> {
        database.attend(&self.run, false).await?;
        self.run = database.run_called(self.run.name()).await?;
        Ok(())
    }
}
