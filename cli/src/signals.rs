//! Notices a request to stop. Handlers are explicit, since a container's first process has no default ones.

use std::io;

use tokio_util::sync::CancellationToken;

/// Starts listening now, and gives a future for the number of the first signal.
#[cfg(unix)]
pub fn first() -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => SignalKind::interrupt().as_raw_value(),
            _ = terminate.recv() => SignalKind::terminate().as_raw_value(),
        }
    })
}

/// Starts listening now, and gives a future for the number of the first signal.
#[cfg(windows)]
pub fn first() -> io::Result<impl Future<Output = i32>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.map_or(2, |()| 2) })
}

/// A token that the first signal cancels.
pub fn stop_token() -> io::Result<CancellationToken> {
    let (signal, token) = (first()?, CancellationToken::new());
    let guard = token.clone().drop_guard();
    tokio::spawn(async move {
        signal.await;
        drop(guard);
    });
    Ok(token)
}
