//! Starts the runs of a study, a few at a time.

use std::collections::VecDeque;

use blondie_coordinator::{Watch, Watched};
use blondie_runs::{RunError, RunRequest, check_state};
use blondie_store::{Database, Leader, Run, RunState, StoreError};

/// Keeps enough runs going to fill the workers. All at once would each take a thread and memory in the coordinator.
pub struct StudyQueue<Show> {
    waiting: VecDeque<RunRequest>,
    running: Vec<Run>,
    total: usize,
    show: Show,
}

impl<Show: FnMut(f64, String)> StudyQueue<Show> {
    /// Queues the runs that have games left. `show` is told what share of the study is done, with a line about it.
    pub async fn new(database: &mut Database, requests: Vec<RunRequest>, show: Show) -> Result<Self, RunError> {
        let mut queue = Self { waiting: VecDeque::new(), running: Vec::new(), total: requests.len(), show };
        for request in requests {
            if request.has_games_left(database).await? {
                queue.waiting.push_back(request);
            }
        }
        Ok(queue)
    }

    /// How many runs are done.
    pub fn done(&self) -> usize {
        self.total - self.waiting.len() - self.running.len()
    }

    fn show(&mut self, waiting: Option<&str>) {
        let share = |run: &Run| Some(run.outline()?.stop?.share_reached(run.generations(), run.games(), run.seconds()));
        let done = self.done() as f64 + self.running.iter().filter_map(share).sum::<f64>();
        let mut line = format!("{} of {} runs done", self.done(), self.total);
        line.extend(self.running.first().map(|run| format!(", {} at generation {}", run.name(), run.generations())));
        line.extend(waiting.map(|reason| format!(", waiting: {reason}")));
        (self.show)(done / self.total as f64, line);
    }
}

impl<Show: FnMut(f64, String)> Watch for StudyQueue<Show> {
    async fn look(
        &mut self,
        database: &mut Database,
        leader: Option<&Leader>,
        attend: bool,
    ) -> Result<Watched, RunError> {
        for run in &mut self.running {
            if attend {
                database.attend(run, true).await?;
            }
            *run = database.run_called(run.name()).await?;
            check_state(run)?;
        }
        self.running.retain(|run| run.state() == RunState::Running);
        let at_once = leader.map_or(0, |leader| leader.workers as usize).clamp(4, 64);
        let mut watched = if self.running.is_empty() { Watched::Over } else { Watched::Going };
        while self.running.len() < at_once
            && let Some(request) = self.waiting.front()
        {
            self.running.push(request.apply(database, true).await?);
            self.waiting.pop_front();
            watched = Watched::Started;
        }
        self.show(self.running.first().and_then(|run| run.waiting(leader)));
        Ok(watched)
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
