//! Shares the cores among the pages' requests. Each kind of work has threads and a queue of its own, so none holds up another.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::http::StatusCode;
use blondie_analysis::WantedTables;
use blondie_engine::Kernel;
use tokio::sync::Semaphore;

use crate::refusal::Refusal;

/// Requests that may wait in a lane. Any more are refused at once, and their pages try again.
const WAITING: usize = 128;

pub(crate) struct Lanes {
    /// What takes only a moment, and the first try at each move, which is cut short after that.
    pub quick: Lane,
    /// The moves that need longer, and what a run's pages compute.
    pub long: Lane,
    /// Best lines, reviews, and matches among champions.
    pub analysis: Lane,
}

/// Work takes its turn in the order in which it comes.
pub(crate) struct Lane {
    kernel: Kernel,
    places: Arc<Semaphore>,
    threads: Arc<Semaphore>,
}

/// The server drops a request whose connection has closed.
struct SetOnDrop(Arc<AtomicBool>);

impl Drop for SetOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Waits until some tables are ready, but no longer than this. A request does that before it enters a lane, so solving
/// takes neither its search's time nor another request's turn.
pub(crate) async fn wait_for_tables(wanted: Option<WantedTables>, patience: Duration) {
    for pause in wanted.into_iter().flat_map(|tables| tables.pauses(patience)) {
        tokio::time::sleep(pause).await;
    }
}

impl Lanes {
    pub fn new(kernel: Kernel) -> Self {
        let lane = |threads: usize| {
            let [places, threads] = [threads + WAITING, threads].map(|permits| Arc::new(Semaphore::new(permits)));
            Lane { kernel, places, threads }
        };
        let cores = blondie_runs::cores();
        Self { quick: lane(cores), long: lane(cores.div_ceil(2)), analysis: lane(cores.div_ceil(2)) }
    }

    /// A small analysis does not wait for large ones.
    pub fn for_analysis(&self, is_small: bool) -> &Lane {
        if is_small { &self.quick } else { &self.analysis }
    }
}

impl Lane {
    /// Does some work that keeps a core busy, off the threads that serve the workers. Its flag is set once it has had
    /// `patience`, or its browser has left. Gives its result, and whether it was in time.
    pub async fn within<T: Send + 'static>(
        &self,
        patience: Duration,
        work: impl FnOnce(Kernel, Arc<AtomicBool>) -> T + Send + 'static,
    ) -> Result<(T, bool), Refusal> {
        let place = Arc::clone(&self.places).try_acquire_owned().map_err(|_| Refusal::busy())?;
        let turn = Arc::clone(&self.threads).acquire_owned().await;
        let kernel = self.kernel;
        let stop = Arc::default();
        let waiting = SetOnDrop(Arc::clone(&stop));
        // The work keeps its permits even if the browser has left.
        let mut computing = tokio::task::spawn_blocking(move || (work(kernel, stop), place, turn).0);
        let early = tokio::time::timeout(patience, &mut computing).await.ok();
        drop(waiting);
        let was_in_time = early.is_some();
        let done = if let Some(done) = early { done } else { computing.await };
        Ok((done.map_err(|_| Refusal(StatusCode::INTERNAL_SERVER_ERROR, "the engine has failed".into()))?, was_in_time))
    }

    /// [`Self::within`] for work that has a bound of its own.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce(Kernel) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        Ok(self.within(Duration::ZERO, |kernel, _| work(kernel)).await?.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_lane_refuses_and_holds_up_no_other() {
        let lanes = Arc::new(Lanes::new(Kernel::best()));
        let endless = |_, stop: Arc<AtomicBool>| {
            while !stop.load(Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(1));
            }
        };
        let mut browsers = tokio::task::JoinSet::new();
        for _ in 0..lanes.analysis.places.available_permits() {
            let lanes = Arc::clone(&lanes);
            browsers.spawn(async move { lanes.analysis.within(Duration::from_secs(3600), endless).await.is_ok() });
        }
        while lanes.analysis.places.available_permits() > 0 {
            tokio::task::yield_now().await;
        }
        assert!(matches!(lanes.analysis.compute(|_| ()).await, Err(Refusal(StatusCode::TOO_MANY_REQUESTS, _))));
        assert!(matches!(lanes.quick.within(Duration::from_millis(1), endless).await, Ok(((), false))));
        browsers.shutdown().await;
        assert!(lanes.analysis.compute(|_| ()).await.is_ok());
    }
}
