//! Lets Blondie's own threads call into Python, and keeps them out of it once the program ends.
//!
//! Python kills a thread that wants the interpreter while that shuts down, and killing a thread of Rust aborts the process.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use pyo3::prelude::*;

static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// The upper half is a process's id, and the lower half counts its threads that are in Python. A forked process has
/// none of its parent's threads, so it starts from zero.
static INSIDE: AtomicU64 = AtomicU64::new(0);

/// Changes this process's count, and gives the new one.
fn count(change: i32) -> u32 {
    let process = u64::from(std::process::id());
    let changed = |state: u64| if state >> 32 == process { state as u32 } else { 0 }.saturating_add_signed(change);
    changed(INSIDE.update(SeqCst, SeqCst, |state| process << 32 | u64::from(changed(state))))
}

/// Counts a thread for as long as it is in Python, also if it panics there.
struct Visit;

impl Drop for Visit {
    fn drop(&mut self) {
        count(-1);
    }
}

/// Runs some Python on this thread. Once the program is ending, the thread stops here for good.
pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    count(1);
    let visit = Visit;
    if !IS_ENDING.load(SeqCst) {
        return Python::attach(work);
    }
    drop(visit);
    loop {
        std::thread::park();
    }
}

/// Waits until no thread of Blondie's is in Python, and lets none in from then on. The package calls it at exit.
#[pyfunction]
pub fn leave_python(py: Python<'_>) -> PyResult<()> {
    IS_ENDING.store(true, SeqCst);
    while count(0) > 0 {
        py.detach(|| std::thread::sleep(Duration::from_millis(1)));
        py.check_signals()?;
    }
    Ok(())
}
