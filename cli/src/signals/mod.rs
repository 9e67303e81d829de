//! Notices a request to stop. Handlers are explicit, since a container's first process has no default ones.

mod forced_exit;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio_util::sync::CancellationToken;

use crate::error::Interrupted;

#[cfg(unix)]
fn first_of(numbers: impl Iterator<Item = i32>) -> io::Result<impl Future<Output = i32>> {
    use std::task::Poll;

    use tokio::signal::unix::signal;

    let mut listeners = numbers.map(|number| Ok((number, signal(number.into())?))).collect::<io::Result<Vec<_>>>()?;
    Ok(std::future::poll_fn(move |context| {
        let mut heard = listeners
            .iter_mut()
            .filter_map(|(number, listener)| listener.poll_recv(context).is_ready().then_some(*number));
        heard.next().map_or(Poll::Pending, Poll::Ready)
    }))
}

/// Listens for the signals that ask for a stop.
#[cfg(unix)]
fn requests() -> io::Result<impl Future<Output = i32>> {
    first_of([libc::SIGINT, libc::SIGTERM].into_iter())
}

/// Listens for [`requests`], and for the other signals that would end this process, such as that of a closed terminal.
#[cfg(unix)]
fn fatal() -> io::Result<impl Future<Output = i32>> {
    let others = [libc::SIGHUP, libc::SIGQUIT, libc::SIGUSR1, libc::SIGUSR2, libc::SIGALRM, libc::SIGXCPU];
    first_of([libc::SIGINT, libc::SIGTERM].into_iter().chain(others.into_iter().filter(|&number| !is_ignored(number))))
}

/// Whether this process was started to ignore a signal, as by `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(number: i32) -> bool {
    // SAFETY: zeros are a valid action, and with no new one the call only reads the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &raw mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
use self::requests as fatal;

/// Listens for Ctrl-C.
#[cfg(windows)]
fn requests() -> io::Result<impl Future<Output = i32>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.map_or(2, |()| 2) })
}

/// Starts listening now, and gives a future for the number of the first signal that asks for a stop.
pub fn first() -> io::Result<impl Future<Output = i32>> {
    let signal = requests()?;
    forced_exit::watch(requests, forced_exit::has_stalled_reader)?;
    Ok(signal)
}

/// Does the last work of a command that has nothing to save. A signal drops the work, and so removes any unfinished file.
pub async fn interruptible<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let signal = fatal()?;
    forced_exit::watch(fatal, || true)?;
    tokio::select! {
        done = work => done,
        signal = signal => Err(Interrupted { signal }.into()),
    }
}

/// Does some work on a thread of its own, with a flag that a signal sets. Gives that signal's number too, if one came.
pub async fn stoppable<T: Send + 'static>(
    work: impl FnOnce(&AtomicBool) -> T + Send + 'static,
) -> io::Result<(T, Option<i32>)> {
    let signal = fatal()?;
    forced_exit::watch(fatal, forced_exit::has_stalled_reader)?;
    stopped_by(signal, work).await
}

/// [`stoppable`] for the signals that the caller listens for.
pub async fn stopped_by<T: Send + 'static>(
    signal: impl Future<Output = i32>,
    work: impl FnOnce(&AtomicBool) -> T + Send + 'static,
) -> io::Result<(T, Option<i32>)> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    let mut working = tokio::task::spawn_blocking(move || work(&flag));
    tokio::select! {
        done = &mut working => Ok((done?, None)),
        number = signal => {
            stop.store(true, Ordering::Relaxed);
            Ok((working.await?, Some(number)))
        }
    }
}

/// [`stoppable`] for work that also waits, as for the database.
pub async fn stoppable_async<T: Send + 'static>(
    work: impl AsyncFnOnce(&AtomicBool) -> T + Send + 'static,
) -> io::Result<(T, Option<i32>)> {
    let runtime = tokio::runtime::Handle::current();
    stoppable(move |stop| runtime.block_on(work(stop))).await
}

/// A token that the first signal cancels.
pub fn stop_token() -> io::Result<CancellationToken> {
    let signal = first()?;
    let token = CancellationToken::new();
    let guard = token.clone().drop_guard();
    tokio::spawn(async move {
        signal.await;
        drop(guard);
    });
    Ok(token)
}
