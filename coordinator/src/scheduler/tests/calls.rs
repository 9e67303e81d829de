//! What each call of the scheduler leads to, with workers whose every answer is written out.

use blondie_proto::wire::panic::Cause;
use tokio::sync::mpsc::error::TryRecvError;

use super::*;
use crate::scheduler::failures::WAIT_FOR_ANOTHER;

const SECOND: Duration = Duration::from_secs(1);

struct Worker {
    stream: StreamId,
    id: WorkerId,
    orders: UnboundedReceiver<Order>,
}

impl Worker {
    /// Each new batch's lease and size, and whether it has to be announced.
    fn batches(&mut self) -> Vec<(LeaseId, usize, bool)> {
        let batch = |order| match order {
            Order::Batch(batch) => (LeaseId(batch.id), batch.indices.len(), batch.announce),
            other => panic!("{other:?}"),
        };
        std::iter::from_fn(|| self.orders.try_recv().ok()).map(batch).collect()
    }

    #[track_caller]
    fn lease(&mut self) -> LeaseId {
        let [(lease, ..)] = self.batches()[..] else { panic!("it has not exactly one new batch") };
        lease
    }
}

/// A scheduler with one round, of which the games from number 4 on are wanted.
struct Scene {
    scheduler: Scheduler,
    now: Instant,
    queue: QueueId,
    round: Round,
    events: mpsc::Receiver<Event>,
    /// Two different games.
    records: [GameRecord; 2],
}

impl Scene {
    fn new(games: usize, audit_share: f64) -> Self {
        let round = first_round();
        let records = [0, 50].map(|game| record_of(&round, game));
        let mut scheduler = Scheduler::new(audit_share, 1, Vec::new(), Metrics::default());
        let now = Instant::now();
        let (sender, events) = mpsc::channel();
        let queue = scheduler.open_queue(sender);
        scheduler.submit(queue, jobs_of(&round, Purpose::Selection), &Vec::from_iter(3..3 + games), now);
        Self { scheduler, now, queue, round, events, records }
    }

    fn join_with(&mut self, name: &str, threads: u32) -> Result<Worker, String> {
        let (sender, orders) = unbounded_channel();
        let info = WorkerInfo::new(name.into(), "test".into(), threads);
        Ok(Worker { id: info.id, stream: self.scheduler.join(info, Abilities::all(), sender, self.now)?, orders })
    }

    fn join(&mut self, name: &str) -> Worker {
        self.join_with(name, 1).unwrap()
    }

    /// Reports one of the two records for a batch of one game, which it says took 40 ms.
    fn report(&mut self, worker: &Worker, lease: LeaseId, record: usize) {
        let elapsed = Elapsed { wall: SECOND / 25, cpu: SECOND / 50 };
        self.scheduler.report(worker.stream, lease, products(&self.records[record], 1), elapsed, self.now);
    }

    fn wait(&mut self, time: Duration) {
        self.now += time;
        self.scheduler.tick(self.now);
    }

    fn verdicts(&self) -> Vec<Comparison> {
        let of_event = |event| if let Event::Decided(_, verdicts) = event { verdicts } else { panic!("{event:?}") };
        self.events.try_iter().flat_map(of_event).map(|(_, verdict)| verdict).collect()
    }

    fn failure(&self) -> Option<String> {
        let sentence = |event| if let Event::Failed(fault) = event { Some(fault.sentence) } else { None };
        self.events.try_iter().find_map(sentence)
    }
}

#[test]
fn a_worker_holds_two_batches_a_thread_of_one_game_each_until_its_pace_is_known() {
    let mut scene = Scene::new(100, 0.0);
    let mut worker = scene.join_with("wide", 3).unwrap();
    let batches = worker.batches();
    assert!(batches.len() == 6 && batches.iter().all(|&(_, games, announce)| games == 1 && !announce));
    // It claims 40 ms, but has had the batch for only 5.
    scene.now += SECOND / 200;
    scene.report(&worker, batches[0].0, 0);
    assert!(matches!(worker.batches()[..], [(_, 10, false)]));
    assert!(matches!(&scene.verdicts()[..], [Comparison::Accepted(claim)] if claim.cpu_seconds == 0.005));
}

#[test]
fn batches_and_patience_follow_the_pace() {
    let size = |seconds, waiting, threads| {
        pace::batch_size(Some(seconds), pace::LONGEST_BATCH, 10_000 / threads, waiting, threads)
    };
    assert_eq!([size(1e-3, 9000, 4), size(1e-3, 80, 4), size(1e-3, 1, 4), size(1e-3, 1, 100)], [50, 10, 2, 10]);
    let of_small_round = pace::batch_size(Some(1e-5), pace::LONGEST_BATCH, 3, 1, 4);
    assert_eq!([size(1e-6, 9000, 4), size(9.0, 9000, 4), of_small_round], [256, 1, 3]);
    let patience = [(0.01, 1), (2.0, 1), (2.0, 3)].map(|(seconds, holders)| pace::patience(seconds, holders));
    assert_eq!(patience, [SECOND / 2, 8 * SECOND, 32 * SECOND]);
    let mut pace = Pace::default();
    pace.observe(4, 4 * SECOND);
    pace.observe(60, 180 * SECOND);
    assert_eq!(pace.0, Some(2.5));
}

#[test]
fn a_game_that_kills_its_workers_is_played_alone_and_then_fails_its_run() {
    let mut scene = Scene::new(1, 0.0);
    let mut die = |started: bool, died: bool| {
        assert_eq!(scene.failure(), None);
        let mut worker = scene.join("doomed");
        let [(lease, 1, announce)] = worker.batches()[..] else { panic!("it has no batch") };
        if started {
            scene.scheduler.started(worker.stream, lease);
        }
        scene.scheduler.leave(worker.stream, died, scene.now);
        announce
    };
    assert_eq!([die(true, false), die(true, true), die(true, true)], [false; 3]);
    // A worker that says goodbye, or dies before it has begun, is no evidence.
    assert!((0..20).all(|_| die(true, false) && die(false, true)));
    assert!((0..CRASHES_TO_FAIL).all(|_| die(true, true)));
    assert!(scene.failure().unwrap().starts_with("generation 1, game 4: 8 workers died"));
}

#[test]
fn a_suspect_waits_for_a_worker_with_nothing_else() {
    let mut scene = Scene::new(5, 0.0);
    let mut busy = scene.join("busy");
    let held = busy.batches();
    for _ in 0..2 {
        let doomed = scene.join("doomed");
        scene.scheduler.leave(doomed.stream, true, scene.now);
    }
    scene.report(&busy, held[0].0, 0);
    assert_eq!(busy.batches(), []);
    scene.report(&busy, held[1].0, 0);
    assert!(matches!(busy.batches()[..], [(_, 1, true)]));
}

#[test]
fn an_overdue_game_goes_to_one_more_worker_and_only_its_first_result_counts() {
    let mut scene = Scene::new(1, 0.0);
    let [mut late, mut other, mut third] = ["late", "other", "third"].map(|name| scene.join(name));
    let first = late.lease();
    scene.wait(SECOND / 2);
    assert_eq!(other.batches(), []);
    scene.wait(SECOND / 100);
    let second = other.lease();
    // Two hold it now, which doubles the patience.
    scene.wait(SECOND * 9 / 10);
    assert_eq!((third.batches(), late.batches(), scene.scheduler.metrics.reissued_games.get()), (vec![], vec![], 1));
    assert_eq!(scene.scheduler.take_activity().len(), 2);
    scene.report(&other, second, 0);
    scene.report(&late, first, 1);
    let expected = Product::Game(scene.records[0].clone());
    assert!(matches!(&scene.verdicts()[..], [Comparison::Accepted(claim)] if claim.product == expected));
    assert!(scene.scheduler.queues[&scene.queue].rounds.is_empty());
}

#[test]
fn an_audit_accepts_two_equal_results_and_refers_two_different_ones() {
    for second_record in [0, 1] {
        let mut scene = Scene::new(1, 1.0);
        let [mut one, mut other] = ["one", "other"].map(|name| scene.join(name));
        let leases = [one.lease(), other.lease()];
        scene.report(&one, leases[0], 0);
        assert!(scene.verdicts().is_empty() && one.batches().is_empty());
        scene.report(&other, leases[1], second_record);
        match &scene.verdicts()[..] {
            [Comparison::Accepted(claim)] => assert!(second_record == 0 && claim.worker.id == one.id),
            [Comparison::Referred(claims)] => assert!(second_record == 1 && claims.len() == 2),
            verdicts => panic!("{verdicts:?}"),
        }
        assert_eq!(scene.scheduler.metrics.audited_games.get(), 1);
    }
}

#[test]
fn two_streams_of_one_name_do_not_audit_each_other() {
    let mut scene = Scene::new(1, 1.0);
    let [mut one, mut twin] = ["one"; 2].map(|name| scene.join(name));
    let lease = one.lease();
    scene.report(&one, lease, 0);
    assert!(twin.batches().is_empty());
    assert!(matches!(&scene.verdicts()[..], [Comparison::Referred(claims)] if claims.len() == 1));
    assert!(scene.scheduler.queues[&scene.queue].rounds.is_empty());
}

#[test]
fn a_worker_that_is_shut_out_loses_its_games_and_stays_out() {
    let mut scene = Scene::new(1, 0.0);
    let [mut liar, mut honest] = ["liar", "honest"].map(|name| scene.join(name));
    liar.lease();
    scene.scheduler.shut_out(liar.id, "it lied", scene.now);
    assert!(matches!(liar.orders.try_recv(), Ok(Order::Dismiss(reason)) if reason == "it lied"));
    honest.lease();
    assert_eq!(scene.join_with("liar", 1).err().unwrap(), "it lied");
    assert_eq!(scene.scheduler.threads.values().sum::<usize>(), 1);
}

#[test]
fn an_abandoned_batch_is_leased_again_and_a_panic_fails_its_run_if_no_other_worker_comes() {
    let mut scene = Scene::new(1, 0.0);
    let mut worker = scene.join("worker");
    let first = worker.lease();
    scene.scheduler.abandoned(worker.stream, first, scene.now);
    let second = worker.lease();
    scene.scheduler.refused(worker.stream, first, Cause::Unspecified, "too late", scene.now);
    scene.scheduler.refused(worker.stream, second, Cause::Unspecified, "overflow", scene.now);
    scene.wait(WAIT_FOR_ANOTHER - SECOND);
    assert_eq!((scene.failure(), worker.batches().len()), (None, 0));
    scene.wait(SECOND);
    assert_eq!(scene.failure().unwrap(), "generation 1, game 4: the worker worker panicked: overflow");
}

#[test]
fn a_refused_batch_goes_to_another_worker_and_its_audit_does_not_wait_for_the_first() {
    for cause in [Cause::Unspecified, Cause::ModelFailed, Cause::OtherModel, Cause::OtherRun] {
        let mut scene = Scene::new(1, 1.0);
        let mut faulty = scene.join("faulty");
        let mut sound = scene.join("sound");
        scene.scheduler.refused(faulty.stream, faulty.lease(), cause, "why", scene.now);
        let lease = sound.lease();
        scene.report(&sound, lease, 0);
        scene.wait(2 * WAIT_FOR_ANOTHER);
        assert!(matches!(scene.verdicts()[..], [Comparison::Referred(_)]) && faulty.batches().is_empty());
    }
}

#[test]
fn a_models_error_fails_its_run_at_once_and_the_model_of_another_run_never_does() {
    let mut scene = Scene::new(1, 0.0);
    let mut stranger = scene.join("stranger");
    scene.scheduler.refused(stranger.stream, stranger.lease(), Cause::OtherRun, "", scene.now);
    scene.wait(2 * WAIT_FOR_ANOTHER);
    assert_eq!(scene.failure(), None);
    let mut own = scene.join("own");
    scene.scheduler.refused(own.stream, own.lease(), Cause::ModelFailed, "Traceback", scene.now);
    assert_eq!(scene.failure().unwrap(), "generation 1, game 4: the model failed on the worker own:\nTraceback");
}

#[test]
fn a_demanded_audit_takes_a_second_result_whatever_the_share() {
    let mut scene = Scene::new(1, 0.0);
    let mut worker = scene.join("worker");
    let lease = worker.lease();
    scene.scheduler.demand_audit(worker.stream, lease);
    scene.report(&worker, lease, 0);
    assert!(matches!(scene.verdicts()[..], [Comparison::Referred(_)]));
}

#[test]
fn closing_a_run_cancels_its_batches_and_closing_all_ends_every_stream() {
    let mut scene = Scene::new(1, 0.0);
    let mut worker = scene.join("worker");
    let lease = worker.lease();
    let other = scene.scheduler.open_queue(mpsc::channel().0);
    scene.scheduler.close_queue(other);
    assert_eq!(worker.batches(), []);
    scene.scheduler.close_queue(scene.queue);
    assert!(matches!(worker.orders.try_recv(), Ok(Order::Cancel(cancelled)) if cancelled == lease));
    scene.scheduler.close();
    for mut worker in [worker, scene.join("later")] {
        assert_eq!(worker.orders.try_recv().err(), Some(TryRecvError::Disconnected));
    }
}

#[test]
fn a_run_is_charged_the_time_of_its_games_and_a_new_one_gets_a_second_to_catch_up() {
    let mut scene = Scene::new(100, 0.0);
    let mut worker = scene.join("worker");
    let first = worker.batches()[0].0;
    scene.now += SECOND / 200;
    scene.report(&worker, first, 0);
    let [(second, 10, _)] = worker.batches()[..] else { panic!("it has no batch of ten") };
    // Two games at the guess of 10 ms, and ten at the 5 ms that the first took.
    assert!((scene.scheduler.queues[&scene.queue].served - 0.07).abs() < 1e-9);
    scene.now += SECOND;
    let elapsed = Elapsed { wall: SECOND, cpu: SECOND / 2 };
    scene.scheduler.report(worker.stream, second, products(&scene.records[0], 10), elapsed, scene.now);
    assert!(matches!(scene.verdicts().last(), Some(Comparison::Accepted(claim)) if claim.cpu_seconds == 0.05));

    scene.scheduler.queues.get_mut(&scene.queue).unwrap().served = 30.0;
    let newcomer = scene.scheduler.open_queue(mpsc::channel().0);
    scene.scheduler.submit(newcomer, jobs_of(&scene.round, Purpose::Selection), &[0], scene.now);
    assert_eq!(scene.scheduler.queues[&newcomer].served, 29.0);
}

#[test]
fn a_late_worker_gets_nothing_more_and_does_not_set_the_usual_pace() {
    let mut scene = Scene::new(100, 0.0);
    let [mut late, mut quick] = ["late", "quick"].map(|name| scene.join(name));
    let usual = |scene: &Scene| scene.scheduler.queues[&scene.queue].timing(Priority::Normal).pace.0;
    let held = late.batches();
    let first = quick.batches();
    scene.now += SECOND / 200;
    scene.report(&quick, first[0].0, 0);
    scene.now += SECOND / 200;
    scene.report(&quick, first[1].0, 0);
    let before = usual(&scene);
    assert!(before > Some(0.005));
    scene.wait(SECOND);
    scene.report(&late, held[0].0, 0);
    assert_eq!((late.batches(), usual(&scene)), (vec![], before));
}

#[test]
fn a_young_curve_gets_only_threads_that_would_idle() {
    let mut scene = Scene::new(0, 0.0);
    scene.scheduler.submit(scene.queue, jobs_of(&scene.round, Purpose::Curve), &Vec::from_iter(0..50), scene.now);
    assert_eq!(scene.join_with("wide", 3).unwrap().batches().len(), 3);
    let mut later = scene.round.clone();
    later.generation += 4;
    scene.scheduler.submit(scene.queue, jobs_of(&later, Purpose::Selection), &[0], scene.now);
    assert_eq!(scene.join_with("another", 3).unwrap().batches().len(), 6);
}

#[test]
fn a_game_waits_only_once_and_not_after_it_is_decided() {
    let mut scene = Scene::new(1, 0.0);
    let mut worker = scene.join("worker");
    let lease = worker.lease();
    let round = scene.scheduler.queues.get_mut(&scene.queue).unwrap().rounds.values_mut().next().unwrap();
    assert_eq!([round.queue_again(3), round.queue_again(3)], [true, false]);
    assert_eq!(round.waiting(), 1);
    scene.report(&worker, lease, 0);
    assert_eq!((worker.batches(), scene.scheduler.metrics.audited_games.get()), (vec![], 0));
}

#[test]
fn a_long_round_gives_up_its_turn_after_a_second_of_play() {
    let mut scene = Scene::new(140, 0.0);
    let turn = |scene: &Scene| scene.scheduler.queues[&scene.queue].turn;
    // Each game counts as 10 ms until the pace is known.
    let _first = scene.join_with("first", 45).unwrap();
    assert_eq!(turn(&scene), 0.0);
    let _second = scene.join_with("second", 10).unwrap();
    assert!((0.99..1.02).contains(&turn(&scene)));
}

#[test]
fn an_audit_does_not_wait_for_a_late_worker_that_has_taken_it_over() {
    let mut scene = Scene::new(1, 1.0);
    let gone = scene.join("gone");
    scene.scheduler.leave(gone.stream, false, scene.now);
    let _frozen = scene.join("frozen");
    let [mut one, mut other] = ["one", "other"].map(|name| scene.join(name));
    scene.wait(SECOND);
    for worker in [&mut one, &mut other] {
        let lease = worker.lease();
        scene.report(worker, lease, 0);
    }
    assert!(matches!(&scene.verdicts()[..], [Comparison::Accepted(_)]));
}
