//! A driver as its term holds it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use blondie_store::{Run, lock};

use super::{Driver, Shared};
use crate::scheduler::QueueId;

/// Dropping the handle stops the driver, which then writes nothing more.
pub(crate) struct DriverHandle {
    pub revision: i64,
    queue: QueueId,
    cancel: Arc<AtomicBool>,
    shared: Arc<Shared>,
    /// A thread that has ended gives the driver back if that only rests.
    thread: Option<JoinHandle<Option<Driver>>>,
    resting: Option<Driver>,
}

impl DriverHandle {
    /// Starts driving a run, which must have been read after every write of its earlier drivers was committed.
    pub fn start(shared: &Arc<Shared>, run: Run) -> io::Result<Self> {
        let driver = Driver::new(Arc::clone(shared), run);
        let mut handle = Self {
            revision: driver.run.revision,
            queue: driver.queue,
            cancel: Arc::clone(&driver.cancel),
            shared: Arc::clone(shared),
            thread: None,
            resting: Some(driver),
        };
        handle.follow(true).map(|()| handle)
    }

    /// Frees the thread of a driver that has come to rest, and gives it a new one if its run `has_work`.
    pub fn follow(&mut self, has_work: bool) -> io::Result<()> {
        if let Some(ended) = self.thread.take_if(|thread| thread.is_finished()) {
            self.resting = ended.join().ok().flatten();
        }
        if let Some(driver) = self.resting.take_if(|_| has_work) {
            self.thread = Some(std::thread::Builder::new().name("driver".into()).spawn(|| driver.run())?);
        }
        Ok(())
    }
}

impl Drop for DriverHandle {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::SeqCst);
        lock(&self.shared.scheduler).close_queue(self.queue);
    }
}
