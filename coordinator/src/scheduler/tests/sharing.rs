//! Runs of long and of short games on the same simulated workers.

use std::collections::VecDeque;

use super::*;

struct Worker {
    stream: StreamId,
    threads: usize,
    orders: UnboundedReceiver<Order>,
    /// Each lease with its games, and the milliseconds that it takes and has had.
    batches: VecDeque<(LeaseId, usize, u64, u64)>,
}

struct Run {
    queue: QueueId,
    events: mpsc::Receiver<Event>,
    round: Round,
    /// The millisecond at which its next round begins, once the last is decided.
    next: u64,
    undecided: usize,
    games: usize,
}

/// The games that each run finishes in two minutes. A run is the second at which it starts, and the milliseconds of a game.
fn games_of(workers: &[u32], runs: &[(u64, u64)]) -> Vec<usize> {
    let start = Instant::now();
    let mut scheduler = Scheduler::new(0.01, 1, Vec::new(), Metrics::default());
    let round = first_round();
    let record = record_of(&round, 0);
    let join = |(number, &threads): (usize, &u32)| {
        let (sender, orders) = unbounded_channel();
        let info = WorkerInfo::new(number.to_string(), "test".into(), threads);
        let stream = scheduler.join(info, Abilities::all(), sender, start).unwrap();
        Worker { stream, threads: threads as usize, orders, batches: VecDeque::new() }
    };
    let mut workers: Vec<Worker> = workers.iter().enumerate().map(join).collect();
    let open = |&(second, length): &(u64, u64)| {
        // The round's generation tells the workers how long its games take.
        let round = Round { generation: length as u32, ..round.clone() };
        let (sender, events) = mpsc::channel();
        let queue = scheduler.open_queue(sender);
        Run { queue, events, round, next: 1000 * second, undecided: 0, games: 0 }
    };
    let mut runs: Vec<Run> = runs.iter().map(open).collect();
    for millisecond in 0..120_000 {
        let now = start + Duration::from_millis(millisecond);
        for run in &mut runs {
            for event in run.events.try_iter() {
                let Event::Decided(_, verdicts) = event else { panic!("{event:?}") };
                run.undecided -= verdicts.len();
                run.games += verdicts.len();
                run.next = millisecond + 5;
            }
            if run.undecided == 0 && millisecond >= run.next {
                run.undecided = 150;
                scheduler.submit(run.queue, jobs_of(&run.round, Purpose::Selection), &Vec::from_iter(0..150), now);
            }
        }
        workers.iter_mut().for_each(|worker| worker.step(&mut scheduler, &record, now));
        if millisecond % 100 == 0 {
            scheduler.tick(now);
        }
    }
    runs.iter().map(|run| run.games).collect()
}

impl Worker {
    fn step(&mut self, scheduler: &mut Scheduler, record: &GameRecord, now: Instant) {
        self.batches.iter_mut().take(self.threads).for_each(|batch| batch.3 += 1);
        while let Some(place) = self.batches.iter().position(|batch| batch.3 >= batch.2) {
            let (lease, games, milliseconds, _) = self.batches.remove(place).unwrap();
            let wall = Duration::from_millis(milliseconds);
            scheduler.report(self.stream, lease, products(record, games), Elapsed { wall, cpu: wall }, now);
        }
        while let Ok(order) = self.orders.try_recv() {
            match order {
                Order::Batch(Batch { id, jobs, indices, .. }) => {
                    let milliseconds = u64::from(jobs.generation()) * indices.len() as u64;
                    self.batches.push_back((LeaseId(id), indices.len(), milliseconds, 0));
                }
                Order::Cancel(lease) => {
                    self.batches.retain(|batch| batch.0 != lease);
                    scheduler.abandoned(self.stream, lease, now);
                }
                Order::Dismiss(reason) => panic!("{reason}"),
            }
        }
    }
}

#[test]
fn a_light_run_and_a_deep_one_each_keep_well_over_a_third_of_their_pace() {
    for workers in [&[1, 1][..], &[2], &[2, 2], &[1, 1, 1, 1]] {
        for length in [300, 5000] {
            let [light_alone, deep_alone] = [2, length].map(|length| games_of(workers, &[(0, length)])[0]);
            for (light_start, deep_start) in [(0, 3), (3, 0), (0, 0)] {
                let both = games_of(workers, &[(deep_start, length), (light_start, 2)]);
                let shares = [both[0] as f64 / deep_alone as f64, both[1] as f64 / light_alone as f64];
                assert!(shares.iter().all(|&share| share > 0.4), "{workers:?}, {length}, {light_start}: {shares:?}");
            }
        }
    }
}

#[test]
fn games_that_never_end_leave_each_lighter_run_its_share() {
    let alone = [2, 400].map(|length| games_of(&[1; 6], &[(0, length)])[0]);
    let together = games_of(&[1; 6], &[(0, 1_000_000), (10, 2), (10, 400)]);
    assert!(4 * together[1] > alone[0] && 4 * together[2] > alone[1], "{together:?} of {alone:?}");
}

#[test]
fn runs_of_like_games_lose_none_to_each_other() {
    let alone = games_of(&[1; 3], &[(0, 2000)])[0];
    let together = games_of(&[1; 3], &[(0, 2000), (10, 2000)]);
    assert!(together.iter().sum::<usize>() + 4 >= alone && 3 * together[1] > alone, "{together:?} of {alone}");
}
