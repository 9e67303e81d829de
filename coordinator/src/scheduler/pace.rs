//! How long jobs take, and what follows from that: the size of a batch, and when it is overdue.

use std::time::Duration;

/// A batch should take at least this long, or its messages would cost more than its jobs.
const SHORTEST_BATCH: f64 = 0.002;
/// Over all threads, batches should not come in faster than one in this long.
const BETWEEN_BATCHES: f64 = 0.000_1;
/// A batch should take at most this long, so that little is lost with a worker and runs take turns often.
pub(super) const LONGEST_BATCH: f64 = 0.05;
/// On many threads a batch may take up to this long, so that full batches come no closer than [`BETWEEN_FULL_BATCHES`].
const LONGEST_BATCH_OF_MANY: f64 = 0.2;
const BETWEEN_FULL_BATCHES: f64 = 0.000_8;
/// A user's model is called once for the leaves of all of a batch's jobs, so it is only quick on many.
const LONGEST_BATCH_OF_MODEL: f64 = 2.0;
const MOST_JOBS: usize = 256;

/// A batch is overdue after this many times its expected time, and never sooner than the least patience. Both allow
/// for workers that share their cores. A round waits for workers that are up to as many times slower than the mean.
pub(super) const SLACK: f64 = 4.0;
const LEAST_PATIENCE: f64 = 0.5;

/// A running mean of the seconds that a job takes, over about the latest twenty.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace(pub Option<f64>);

impl Pace {
    pub fn observe(&mut self, jobs: usize, elapsed: Duration) {
        let sample = elapsed.as_secs_f64() / jobs as f64;
        let weight = jobs as f64 / (jobs as f64 + 20.0);
        self.0 = Some(self.0.map_or(sample, |mean| mean + weight * (sample - mean)).max(1e-6));
    }
}

/// An urgent job waits for the batch that its thread is doing. On many threads that wait is a large share of a
/// generation, so a run with such jobs has shorter batches there.
pub(super) fn longest_batch(has_model: bool, has_urgent_jobs: bool, threads: usize) -> f64 {
    if has_model {
        LONGEST_BATCH_OF_MODEL
    } else if has_urgent_jobs {
        (4.0 * LONGEST_BATCH / threads as f64).clamp(LONGEST_BATCH / 4.0, LONGEST_BATCH)
    } else {
        (threads as f64 * BETWEEN_FULL_BATCHES).clamp(LONGEST_BATCH, LONGEST_BATCH_OF_MANY)
    }
}

/// Batches shrink as the `waiting` jobs of all runs run out, so that all threads finish together, but not so far that
/// the messages of a large cluster swamp the coordinator. An unknown pace gets one job. A `share` is what one thread should get of a round.
pub(super) fn batch_size(
    seconds_a_job: Option<f64>,
    longest: f64,
    share: usize,
    waiting: usize,
    threads: usize,
) -> usize {
    let Some(seconds) = seconds_a_job else { return 1 };
    let shortest = SHORTEST_BATCH.max(threads as f64 * BETWEEN_BATCHES);
    let least = ((shortest / seconds) as usize).min(share);
    waiting.div_ceil(2 * threads).max(least).min((longest / seconds) as usize).clamp(1, MOST_JOBS)
}

/// How long to wait for work that should take `seconds`. Each further holder of the same jobs doubles it, so that a
/// job that is simply long does not spread over the whole cluster.
pub(super) fn patience(seconds: f64, holders: usize) -> Duration {
    Duration::from_secs_f64((SLACK * seconds).clamp(LEAST_PATIENCE, 1e6)) * (1 << holders.saturating_sub(1).min(10))
}
