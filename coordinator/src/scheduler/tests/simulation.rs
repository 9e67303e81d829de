//! The scheduler against simulated workers, on a simulated clock.

use super::*;

const MILLISECOND: Duration = Duration::from_millis(1);

struct Worker {
    stream: StreamId,
    orders: UnboundedReceiver<Order>,
    /// The time that a game takes, or `None` if the worker is frozen.
    pace: Option<Duration>,
    playing: Option<(Instant, LeaseId, usize)>,
}

struct World {
    scheduler: Scheduler,
    now: Instant,
    workers: Vec<Worker>,
    round: Round,
    record: GameRecord,
    jitter: Random,
}

struct TestRun {
    queue: QueueId,
    events: mpsc::Receiver<Event>,
    generation: u32,
    decided: HashMap<RoundId, Vec<usize>>,
}

impl World {
    fn new(audit_share: f64, paces: &[Duration]) -> Self {
        let round = first_round();
        let record = record_of(&round, 0);
        let scheduler = Scheduler::new(audit_share, 1, Vec::new(), Metrics::default());
        let jitter = Random::new(1, 0, "test", 0);
        let mut world = Self { scheduler, now: Instant::now(), workers: Vec::new(), round, record, jitter };
        paces.iter().for_each(|&pace| world.join(pace));
        world
    }

    /// A world, and one run in it.
    fn with_run(audit_share: f64, paces: &[Duration]) -> (Self, TestRun) {
        let mut world = Self::new(audit_share, paces);
        let run = world.open_run();
        (world, run)
    }

    fn join(&mut self, pace: Duration) {
        self.join_with(Abilities::all(), pace);
    }

    fn join_with(&mut self, abilities: Abilities, pace: Duration) {
        let (sender, orders) = unbounded_channel();
        let info = WorkerInfo::new(format!("worker {}", self.scheduler.latest_id), "test".into(), 1);
        let stream = self.scheduler.join(info, abilities, sender, self.now).unwrap();
        self.workers.push(Worker { stream, orders, pace: Some(pace), playing: None });
    }

    fn open_run(&mut self) -> TestRun {
        let (sender, events) = mpsc::channel();
        TestRun { queue: self.scheduler.open_queue(sender), events, generation: 0, decided: HashMap::new() }
    }

    fn submit(&mut self, run: &mut TestRun, purpose: Purpose) -> RoundId {
        run.generation += u32::from(purpose == Purpose::Selection);
        self.round.generation = run.generation;
        let wanted = Vec::from_iter(0..self.round.games.len());
        self.scheduler.submit(run.queue, jobs_of(&self.round, purpose), &wanted, self.now)
    }

    /// One millisecond. A batch takes between half and one and a half times its due.
    fn step(&mut self) {
        self.now += MILLISECOND;
        for worker in &mut self.workers {
            let Some(pace) = worker.pace else { continue };
            if let Some((_, lease, games)) = worker.playing.take_if(|(done, ..)| *done <= self.now) {
                let elapsed = Elapsed { wall: pace * games as u32, cpu: pace * games as u32 };
                self.scheduler.report(worker.stream, lease, products(&self.record, games), elapsed, self.now);
            }
            if worker.playing.is_none()
                && let Ok(Order::Batch(Batch { id, indices, announce, .. })) = worker.orders.try_recv()
            {
                let lease = LeaseId(id);
                if announce {
                    self.scheduler.started(worker.stream, lease);
                }
                let length = pace.mul_f64(indices.len() as f64 * (0.5 + self.jitter.uniform()));
                worker.playing = Some((self.now + length, lease, indices.len()));
            }
        }
        if self.jitter.below(100) == 0 {
            self.scheduler.tick(self.now);
        }
    }

    /// Plays until each game of a round is decided exactly once, and gives the time that took.
    fn finish(&mut self, run: &mut TestRun, round: RoundId) -> Duration {
        let began = self.now;
        while run.decided(round) < self.round.games.len() {
            assert!(self.now - began < Duration::from_secs(2000), "the round never ends");
            self.step();
        }
        run.decided.get_mut(&round).unwrap().sort();
        assert_eq!(run.decided[&round], Vec::from_iter(0..self.round.games.len()));
        self.now - began
    }

    fn generation(&mut self, run: &mut TestRun) -> Duration {
        let round = self.submit(run, Purpose::Selection);
        self.finish(run, round)
    }
}

impl TestRun {
    fn decided(&mut self, round: RoundId) -> usize {
        for event in self.events.try_iter() {
            let Event::Decided(round, verdicts) = event else { panic!("{event:?}") };
            self.decided.entry(round).or_default().extend(verdicts.into_iter().map(|(game, _)| game));
        }
        self.decided.get(&round).map_or(0, Vec::len)
    }
}

#[test]
fn a_frozen_worker_delays_one_generation_by_under_two_seconds() {
    let (mut world, mut run) = World::with_run(0.01, &[3 * MILLISECOND; 4]);
    let usual = [0, 1].map(|_| world.generation(&mut run))[1];
    world.workers[0].pace = None;
    assert!(world.generation(&mut run) < usual + Duration::from_secs(1));
    assert!(world.generation(&mut run) < 2 * usual);
    assert_eq!(world.scheduler.worker_counts(), WorkerCounts { workers: 4, stalled: 1 });
    world.workers[0].pace = Some(3 * MILLISECOND);
    world.generation(&mut run);
    assert_eq!(world.scheduler.worker_counts().stalled, 0);
}

#[test]
fn a_worker_that_turns_a_hundred_times_slower_delays_no_generation_by_two_seconds() {
    let (mut world, mut run) = World::with_run(0.01, &[3 * MILLISECOND; 4]);
    let usual = [0, 1].map(|_| world.generation(&mut run))[1];
    world.workers[0].pace = Some(300 * MILLISECOND);
    for _ in 0..100 {
        assert!(world.generation(&mut run) < usual + Duration::from_millis(1500));
    }
}

#[test]
fn neither_rounds_nor_audits_wait_for_workers_that_crawl() {
    for (audit_share, snails) in [(0.01, 1), (0.2, 1), (1.0, 1), (1.0, 3)] {
        for healthy in [1, 4] {
            let (mut world, mut run) = World::with_run(audit_share, &vec![3 * MILLISECOND; healthy]);
            let slowest = |world: &mut World, run: &mut TestRun| (0..30).map(|_| world.generation(run)).max().unwrap();
            let usual = slowest(&mut world, &mut run);
            (0..snails).for_each(|_| world.join(300 * MILLISECOND));
            let beside = slowest(&mut world, &mut run);
            assert!(beside < usual.mul_f64(1.2), "{beside:?} for {usual:?}, with {audit_share} audited");
        }
    }
}

/// With `--nocapture` it prints the figures of `docs/results.md`.
#[test]
fn thousands_of_workers_are_kept_busy_by_a_round_that_is_large_enough() {
    const GAME: Duration = Duration::from_millis(10);
    for workers in [1000, 10_000] {
        let (mut world, mut run) = World::with_run(0.01, &vec![GAME; workers]);
        let papers = world.round.games.clone();
        let busy = [150, 1500, 15_000, 60_000].map(|games| {
            world.round.games = papers.iter().cycle().take(games).cloned().collect();
            let began = Instant::now();
            let share = games as f64 / workers as f64 * GAME.div_duration_f64(world.generation(&mut run));
            let each = began.elapsed() / games as u32;
            println!("{workers} workers, {games} games: {share:.3} busy, {each:.0?} a game");
            share
        });
        assert!(busy.is_sorted() && busy[3] > 0.3, "{busy:?}");
    }
}

#[test]
fn games_that_are_merely_long_are_not_reissued() {
    for pace in [20 * MILLISECOND, Duration::from_secs(5)] {
        let (mut world, mut run) = World::with_run(0.0, &[pace; 16]);
        (0..3).for_each(|_| _ = world.generation(&mut run));
        assert_eq!(world.scheduler.metrics.reissued_games.get(), 0);
    }
}

#[test]
fn a_dead_workers_games_are_leased_again_at_once() {
    let (mut world, mut run) = World::with_run(0.0, &[MILLISECOND]);
    let round = world.submit(&mut run, Purpose::Selection);
    (0..20).for_each(|_| world.step());
    let dead = world.workers.remove(0);
    world.scheduler.leave(dead.stream, true, world.now);
    world.join(MILLISECOND);
    assert!(world.finish(&mut run, round) < 300 * MILLISECOND);
}

#[test]
fn random_deaths_never_fail_a_run() {
    for (audit_share, pace) in [(0.0, 2), (1.0, 2), (0.01, 50)] {
        let (mut world, mut run) = World::with_run(audit_share, &[pace * MILLISECOND; 2]);
        let mut round = world.submit(&mut run, Purpose::Selection);
        for _ in 0..2000 {
            (0..world.jitter.below(200)).for_each(|_| world.step());
            let dead = world.workers.remove(world.jitter.below(2));
            world.scheduler.leave(dead.stream, true, world.now);
            world.join(pace * MILLISECOND);
            if run.decided(round) == 150 {
                round = world.submit(&mut run, Purpose::Selection);
            }
        }
        assert!(run.generation > 10);
    }
}

#[test]
fn runs_share_workers_evenly() {
    let mut world = World::new(0.0, &[2 * MILLISECOND; 3]);
    let mut early = world.open_run();
    (0..50).for_each(|_| _ = world.generation(&mut early));
    early.generation = 0;
    let mut runs =
        [early, world.open_run(), world.open_run()].map(|mut run| (world.submit(&mut run, Purpose::Selection), run));
    for _ in 0..30_000 {
        world.step();
        for (round, run) in &mut runs {
            if run.decided(*round) == 150 {
                *round = world.submit(run, Purpose::Selection);
            }
        }
    }
    let generations = runs.map(|(_, run)| run.generation);
    assert!(generations.iter().all(|count| count.abs_diff(generations[0]) <= 6), "{generations:?}");
}

#[test]
fn curve_games_wait_for_selection_but_not_for_ever() {
    let (mut world, mut run) = World::with_run(0.0, &[2 * MILLISECOND; 2]);
    world.generation(&mut run);
    let curve = world.submit(&mut run, Purpose::Curve);
    world.generation(&mut run);
    assert!(run.decided(curve) < 20);
    (0..4).for_each(|_| _ = world.generation(&mut run));
    assert_eq!(run.decided(curve), 150);
}

#[test]
fn an_audit_takes_two_workers_or_else_the_coordinator() {
    for (workers, played) in [(1, 150), (3, 300)] {
        let (mut world, mut run) = World::with_run(1.0, &vec![MILLISECOND; workers]);
        world.submit(&mut run, Purpose::Selection);
        (0..1000).for_each(|_| world.step());
        let of_event = |event| if let Event::Decided(_, verdicts) = event { verdicts } else { Vec::new() };
        let referred =
            run.events.try_iter().flat_map(of_event).map(|(_, verdict)| matches!(verdict, Comparison::Referred(_)));
        assert_eq!(referred.filter(|&is_referred| is_referred == (workers == 1)).count(), 150);
        assert_eq!(world.scheduler.take_activity().iter().map(|activity| activity.played).sum::<u64>(), played);
    }
}

#[test]
fn a_second_worker_that_is_somewhat_slower_still_plays_every_audit() {
    let (mut world, mut run) = World::with_run(1.0, &[3 * MILLISECOND, 9 * MILLISECOND]);
    (0..5).for_each(|_| _ = world.generation(&mut run));
    assert_eq!(world.scheduler.take_activity().iter().map(|activity| activity.played).sum::<u64>(), 5 * 300);
}

/// A world whose round needs more than its three workers know.
fn world_with_scored_games(audit_share: f64) -> World {
    let mut world = World::new(audit_share, &[]);
    world.round.games[149].pairing.scored = true;
    let plain: Abilities = Abilities::all().names().filter(|name| *name != "game:scores").collect();
    (0..3).for_each(|_| world.join_with(plain.clone(), MILLISECOND));
    world
}

#[test]
fn a_round_that_no_worker_can_play_is_reported_once_and_so_is_the_end_of_that() {
    let mut world = world_with_scored_games(0.0);
    let mut run = world.open_run();
    let round = world.submit(&mut run, Purpose::Selection);
    (0..1000).for_each(|_| world.step());
    let needs = Abilities::for_games([&world.round.games[149].pairing]);
    let events = Vec::from_iter(run.events.try_iter());
    assert!(matches!(&events[..], [Event::Short(Some(Shortage::Worker(told)))] if *told == needs));
    assert_eq!(world.scheduler.metrics.batches.get(), 0);
    world.join(MILLISECOND);
    world.scheduler.tick(world.now);
    assert!(matches!(run.events.try_recv(), Ok(Event::Short(None))));
    world.finish(&mut run, round);

    // With no worker at all, nobody lacks an ability.
    let mut world = World::new(0.0, &[MILLISECOND]);
    world.scheduler.leave(world.workers.remove(0).stream, false, world.now);
    let mut run = world.open_run();
    world.submit(&mut run, Purpose::Selection);
    world.scheduler.tick(world.now);
    assert!(run.events.try_recv().is_err());
}

#[test]
fn workers_that_cannot_play_a_round_neither_audit_it_nor_hurry_the_one_that_can() {
    let mut world = world_with_scored_games(1.0);
    world.join(Duration::from_secs(2));
    let mut run = world.open_run();
    world.generation(&mut run);
    assert_eq!(world.scheduler.metrics.reissued_games.get(), 0);
    assert_eq!(world.scheduler.take_activity().iter().map(|activity| activity.played).sum::<u64>(), 150);
}
