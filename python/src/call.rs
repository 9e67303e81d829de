//! Does long work on a thread of its own, while the calling thread stays with Python.
//!
//! The calling thread holds the interpreter's lock only to look for Ctrl-C, to show progress and to run the user's functions.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use blondie_input::text::printable;
use pyo3::prelude::*;
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::prelude::*;

use crate::failure::Failure;

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// How long stopped work gets to tidy up before the caller goes on without it.
const GRACE: Duration = Duration::from_millis(700);

enum Errand {
    Run(Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>),
    Show(f64, String),
    Warn(String),
    Leave,
}

/// The working thread's way to the calling one.
#[derive(Clone)]
pub struct Caller {
    errands: mpsc::Sender<Errand>,
    /// This flag and the token after it both say that the work is to stop.
    pub stop: Arc<AtomicBool>,
    pub stopping: CancellationToken,
}

impl Caller {
    /// Shows how far the work is. `done` is a share, from 0 to 1.
    pub fn show(&self, done: f64, line: String) {
        let _ = self.errands.send(Errand::Show(done, line));
    }

    pub fn warn(&self, sentence: impl ToString) {
        let _ = self.errands.send(Errand::Warn(printable(&sentence.to_string()).into_owned()));
    }

    /// Has the calling thread run some Python. An exception gives `None` here, and stops the work.
    pub fn ask<T: Send + 'static>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        self.errands.send(Errand::Run(Box::new(move |py| work(py).map(|value| drop(reply.send(value)))))).ok()?;
        answer.recv().ok()
    }

    /// Has the calling thread raise an exception, and gives the failure with which the work then stops.
    pub fn raise(&self, error: PyErr) -> Failure {
        self.ask::<()>(move |_| Err(error));
        Failure::stopped()
    }

    /// Waits for a future, unless the work is stopped first.
    pub async fn until_stopped<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        self.stopping.run_until_cancelled(work).await.unwrap_or_else(|| Err(Failure::stopped()))
    }
}

/// Runs a future on a runtime of its own. So nothing is left running between calls, and the process can be forked.
pub fn block_on<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let runtime = runtime()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

pub fn runtime() -> std::io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(blondie_runs::cores().min(4)).enable_all().build()
}

/// Does some work. `progress` has the methods `show` and `warn`.
pub fn call<T: Send + 'static>(
    progress: &Bound<'_, PyAny>,
    work: impl FnOnce(Caller) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    call_keeping(progress, work).map_err(|(error, _)| error)
}

/// Sets the process up at its first call, since one that only runs the command has a log and a database of its own.
///
/// Warnings, and errors that end no call, such as a worker's, go to standard error. RUST_LOG shows more.
fn set_up() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        #[cfg(unix)]
        blondie_store::use_a_holder();
        let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(false);
        let _ =
            tracing_subscriber::registry().with(log).with(blondie_runs::log_filter(tracing::Level::WARN)).try_init();
    });
}

/// [`call`], which also gives what the work had come to when an exception stopped it.
pub fn call_keeping<T: Send + 'static>(
    progress: &Bound<'_, PyAny>,
    work: impl FnOnce(Caller) -> Result<T, Failure> + Send + 'static,
) -> Result<T, (PyErr, Option<T>)> {
    set_up();
    let (errands, mut queue) = mpsc::channel();
    let (reply, mut results) = mpsc::channel();
    let caller = Caller { errands, stop: Arc::default(), stopping: CancellationToken::new() };
    let own = caller.clone();
    std::thread::spawn(move || {
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(own.clone())));
        let _ = reply.send(result.unwrap_or_else(|_| Err(Failure::Runtime("Blondie has panicked".into()))));
        let _ = own.errands.send(Errand::Leave);
    });
    let served = serve(progress, &mut queue);
    caller.stop.store(true, Ordering::Relaxed);
    caller.stopping.cancel();
    // Whoever still waits for an errand is let go.
    drop(queue);
    let results = &mut results;
    let result = progress.py().detach(move || results.recv_timeout(GRACE)).unwrap_or_else(|_| Err(Failure::stopped()));
    match served {
        Ok(()) => result.map_err(|failure| (failure.into(), None)),
        Err(error) => Err((error, result.ok())),
    }
}

/// Runs errands until the work is over, or Python raises an exception.
fn serve(progress: &Bound<'_, PyAny>, queue: &mut mpsc::Receiver<Errand>) -> PyResult<()> {
    let py = progress.py();
    let mut shown = Instant::now();
    loop {
        let queue = &mut *queue;
        match py.detach(move || queue.recv_timeout(LOOK_EVERY)) {
            Ok(Errand::Run(errand)) => errand(py)?,
            Ok(Errand::Show(done, line)) if shown.elapsed() >= LOOK_EVERY => {
                progress.call_method1("show", (done, line))?;
                shown = Instant::now();
            }
            Ok(Errand::Warn(sentence)) => drop(progress.call_method1("warn", (sentence,))?),
            Ok(Errand::Show(..)) | Err(RecvTimeoutError::Timeout) => {}
            Ok(Errand::Leave) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        py.check_signals()?;
    }
}
