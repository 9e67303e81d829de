//! Spreads work that is the same in any order over the coordinator's cores.

use std::time::Duration;

use cpu_time::ThreadTime;

/// Fewer weights than these are not worth a thread.
const WEIGHTS_A_THREAD: usize = 200_000;

/// What `make` gives for each number below `count`, in order, where each has so many `weights`. The CPU time of any further
/// threads is added to `helped`.
pub(crate) fn map<T: Send>(
    count: usize,
    weights: usize,
    helped: &mut Duration,
    make: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let threads = match count * weights / WEIGHTS_A_THREAD {
        ..2 => 1,
        worthwhile => worthwhile.min(std::thread::available_parallelism().map_or(1, usize::from)),
    };
    let share =
        |thread: usize| (count * thread / threads..count * (thread + 1) / threads).map(&make).collect::<Vec<T>>();
    std::thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..threads).map(|thread| scope.spawn(move || (share(thread), ThreadTime::now().as_duration()))).collect();
        let mut all = share(0);
        for helper in helpers {
            let (made, time) = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            all.extend(made);
            *helped += time;
        }
        all
    })
}
