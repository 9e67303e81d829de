//! The journal against a SQLite file.

use std::sync::Arc;

use blondie_engine::{Engine, Kernel};
use blondie_methods::{Config, Evolution, Round};
use tempfile::TempDir;

use super::*;
use crate::{LeaderIdentity, Purpose, WorkerInfo};

static GOING: AtomicBool = AtomicBool::new(false);

/// A database that has a leader and one run.
struct Led {
    database: Database,
    journal: Journal,
    epoch: Epoch,
    run: Run,
    round: Round,
    worker: Arc<WorkerInfo>,
    _folder: TempDir,
}

impl Led {
    async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut database =
            Database::create(&folder.path().join("runs.db").to_str().unwrap().parse().unwrap()).await.unwrap();
        let settings = ["search.depth=1", "game.scores=true"].map(|setting| setting.parse().unwrap());
        let config = Config::preset("blondie-1999").unwrap().with(&settings).unwrap();
        let run = database.store_run(&"main".parse().unwrap(), crate::NewRun::new(&config, None), false).await.unwrap();
        let epoch = database.take_lead(&LeaderIdentity::new(None, false), None).await.unwrap().unwrap();
        let worker = WorkerInfo::new("one".into(), "test".into(), 1);
        let round = Evolution::new(&config).plan();
        Self { database, journal: Journal::default(), epoch, run, round, worker, _folder: folder }
    }

    fn write(&self, add: impl FnOnce(&mut RunWrites)) {
        self.journal.write(&GOING, &self.run, Progress::default(), add);
    }

    fn write_game(&self, index: usize) {
        let record = Engine::new(Kernel::best()).play(&self.round.games[index].pairing);
        self.write(|writes| writes.game(&self.round, Purpose::Selection, index, &record, &self.worker));
    }

    async fn commit(&mut self) -> Result<(), StoreError> {
        let activity = vec![Activity::new(&self.worker, 2, 0.5), Activity::new(&self.worker, 3, 0.25)];
        self.journal.commit(&mut self.database, self.epoch, WorkerCounts { workers: 3, stalled: 1 }, activity).await
    }

    async fn stored_games(&mut self) -> Vec<usize> {
        let records = self.database.records(&self.run, &self.round).await.unwrap();
        (0..records.len()).filter(|&index| records[index].is_some()).collect()
    }

    /// The games stored, games played and busy seconds of the worker.
    async fn activity(&mut self) -> Vec<(i64, i64, f64)> {
        self.database.fetch("SELECT games, played, busy_seconds FROM workers", &[]).await.unwrap()
    }

    /// Whether an urgent commit has been asked for since the last look.
    async fn is_urgent(&self) -> bool {
        tokio::select! {
            biased;
            () = self.journal.urgent() => true,
            () = async {} => false,
        }
    }
}

#[tokio::test]
async fn a_commit_stores_what_waits_with_the_progress_and_the_workers() {
    let mut led = Led::new().await;
    assert!(led.journal.is_empty());
    [3, 7].into_iter().for_each(|index| led.write_game(index));
    let progress = Progress { generations: 5, settled: 4, games: 750, seconds: 1.5, lack: Some(Lack::Input) };
    led.journal.write(&GOING, &led.run, progress, |_| {});
    assert!(!led.journal.is_empty() && led.stored_games().await.is_empty());
    led.commit().await.unwrap();
    assert!(led.journal.is_empty());
    assert_eq!(led.stored_games().await, [3, 7]);
    assert_eq!(led.database.run(led.run.name()).await.unwrap().progress, progress);
    assert_eq!(led.database.leader().await.unwrap().unwrap().workers, 3);
    led.write_game(8);
    led.commit().await.unwrap();
    assert_eq!(led.activity().await, [(3, 10, 1.5)]);
}

#[tokio::test]
async fn a_refused_row_takes_back_its_runs_other_rows_and_fails_the_run() {
    let mut led = Led::new().await;
    led.write(|writes| writes.checkpoint(1, vec![1]));
    led.commit().await.unwrap();
    // The game is inserted before the database refuses the second checkpoint of one generation.
    led.write_game(0);
    led.write(|writes| writes.checkpoint(1, vec![2]));
    led.commit().await.unwrap();
    // Its driver has not been stopped yet.
    led.write_game(1);
    led.commit().await.unwrap();
    assert!(led.stored_games().await.is_empty());
    assert_eq!(led.database.run(led.run.name()).await.unwrap().state(), RunState::Failed);
    assert_eq!(led.activity().await, [(0, 15, 2.25)]);
}

#[tokio::test]
async fn a_commit_that_fails_stores_nothing_and_keeps_nothing() {
    let mut led = Led::new().await;
    led.commit().await.unwrap();
    // The game is inserted before the checkpoint.
    led.write_game(0);
    led.write(|writes| writes.checkpoint(1, vec![1]));
    led.database.execute("DROP TABLE checkpoints", &[]).await.unwrap();
    assert!(matches!(led.commit().await, Err(StoreError::Statement(_))));
    assert!(led.journal.is_empty() && led.stored_games().await.is_empty());
    assert_eq!(led.activity().await, [(0, 5, 0.75)]);
}

#[tokio::test]
async fn a_deposed_leader_and_a_stopped_writer_write_nothing() {
    let mut led = Led::new().await;
    led.journal.write(&AtomicBool::new(true), &led.run, Progress::default(), |writes| writes.checkpoint(1, vec![1]));
    assert!(led.journal.is_empty());
    led.database.resign(led.epoch).await.unwrap();
    led.database.take_lead(&LeaderIdentity::new(None, false), None).await.unwrap().unwrap();
    led.write_game(0);
    assert!(matches!(led.commit().await, Err(StoreError::Deposed)));
    assert!(led.stored_games().await.is_empty());
}

#[tokio::test]
async fn a_run_that_a_user_has_changed_loses_what_was_not_committed() {
    let mut led = Led::new().await;
    led.write_game(0);
    led.database.pause_run(&led.run).await.unwrap();
    led.commit().await.unwrap();
    assert!(led.stored_games().await.is_empty());
    assert_eq!(led.database.run(led.run.name()).await.unwrap().state(), RunState::Paused);
    assert_eq!(led.activity().await, [(0, 5, 0.75)]);
}

#[tokio::test]
async fn discarded_games_can_be_stored_again_and_a_dispute_can_come_twice() {
    let mut led = Led::new().await;
    let record = Engine::new(Kernel::best()).play(&led.round.games[0].pairing);
    for games in [[0, 1], [1, 2]] {
        led.write(|writes| writes.discard_games_after = Some(0));
        games.into_iter().for_each(|index| led.write_game(index));
        led.write(|writes| writes.dispute((1, 1), &led.worker, &record, &record, "it lied".into()));
        led.commit().await.unwrap();
        assert_eq!(led.stored_games().await, games);
    }
    led.commit().await.unwrap();
    assert_eq!(led.database.shut_out_workers().await.unwrap(), [(led.worker.id, "it lied".into())]);
}

#[tokio::test]
async fn an_ending_or_two_megabytes_do_not_wait_for_the_next_commit() {
    let mut led = Led::new().await;
    led.write(|writes| writes.checkpoint(1, vec![0; 2_000_000]));
    assert!(!led.is_urgent().await);
    led.write(|writes| writes.checkpoint(2, vec![0; 100_000]));
    assert!(led.is_urgent().await);
    led.commit().await.unwrap();
    led.write(|writes| writes.ending = Some((RunState::Failed, "why".into())));
    assert!(led.is_urgent().await);
    led.commit().await.unwrap();
    let run = led.database.run(led.run.name()).await.unwrap();
    assert_eq!((run.state(), run.reason()), (RunState::Failed, Some("why")));
}

#[tokio::test]
async fn a_full_journal_holds_up_only_the_run_that_filled_it_until_it_is_committed_or_the_run_is_stopped() {
    let mut led = Led::new().await;
    led.write(|writes| writes.checkpoint(1, vec![0; FULL_BYTES - 500_000]));
    let run = led.run.id;
    led.journal.wait_for_room(&GOING, run);
    led.write(|writes| writes.checkpoint(2, vec![0; 1_000_000]));
    led.journal.wait_for_room(&AtomicBool::new(true), run);
    led.journal.wait_for_room(&GOING, RunId(run.0 + 1));

    let journal = Arc::new(std::mem::take(&mut led.journal));
    let waiting = Arc::clone(&journal);
    let waiter = std::thread::spawn(move || {
        waiting.wait_for_room(&GOING, run);
        waiting.is_empty()
    });
    // This gives a waiter that would not wait the time to show it.
    std::thread::sleep(Duration::from_millis(150));
    journal.commit(&mut led.database, led.epoch, WorkerCounts::default(), Vec::new()).await.unwrap();
    assert!(waiter.join().unwrap(), "it went on before the commit");
}
