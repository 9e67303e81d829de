//! An open connection, which tells a slow server from a silent one by the bytes that still move.

use std::io;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_postgres::tls::TlsConnect;
use tokio_postgres::{Client, Config, Error};
use tokio_util::task::AbortOnDropHandle;

use super::describe;
use crate::connection::Patience;
use crate::{StoreError, lock};

pub(super) trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

pub(super) struct Link {
    pub client: Client,
    last_moved: Arc<Mutex<Instant>>,
    /// What ended the connection. A server often says why while no statement is waiting to hear it.
    ending: Arc<OnceLock<String>>,
    traffic: AbortOnDropHandle<()>,
}

impl Link {
    /// Logs in.
    pub async fn open<T>(socket: Box<dyn Socket>, config: &Config, tls: T) -> Result<Self, Error>
    where
        T: TlsConnect<Watched, Stream: Send + 'static>,
    {
        let last_moved = Arc::new(Mutex::new(Instant::now()));
        let watched = Watched { socket, last_moved: Arc::clone(&last_moved) };
        let (client, mut connection) = config.connect_raw(watched, tls).await?;
        let ending = Arc::new(OnceLock::new());
        let cause = Arc::clone(&ending);
        let traffic = AbortOnDropHandle::new(tokio::spawn(async move {
            // Statements fail when the connection is dropped, so the cause is there before they look for it.
            if let Err(error) = (&mut connection).await {
                cause.get_or_init(|| describe(&error));
            }
        }));
        Ok(Self { client, last_moved, ending, traffic })
    }

    /// Waits for a statement for as long as bytes move, and for `patience` after the last.
    pub async fn wait<T>(&self, patience: Patience, statement: impl Future<Output = T>) -> Result<T, StoreError> {
        let Patience(Some(limit)) = patience else { return Ok(statement.await) };
        let mut statement = pin!(statement);
        let mut since = Instant::now();
        loop {
            if let Ok(done) = timeout_at(since + limit, &mut statement).await {
                return Ok(done);
            }
            let last_moved = *lock(&self.last_moved);
            if last_moved <= since {
                return Err(StoreError::Silent);
            }
            since = last_moved;
        }
    }

    /// Why a statement failed.
    pub fn explain(&self, error: &Error) -> String {
        self.ending.get().filter(|_| error.is_closed()).cloned().unwrap_or_else(|| describe(error))
    }

    /// Says goodbye, if that can be done at once. Everything was committed, so a failure loses nothing.
    pub async fn close(self) {
        drop(self.client);
        let _ = timeout(Duration::from_millis(200), self.traffic).await;
    }
}

/// A socket that notes when it last moved a byte.
pub(super) struct Watched {
    socket: Box<dyn Socket>,
    last_moved: Arc<Mutex<Instant>>,
}

impl Watched {
    fn note<T>(&self, polled: Poll<T>) -> Poll<T> {
        if polled.is_ready() {
            *lock(&self.last_moved) = Instant::now();
        }
        polled
    }
}

impl AsyncRead for Watched {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let polled = Pin::new(&mut self.socket).poll_read(context, buffer);
        self.note(polled)
    }
}

impl AsyncWrite for Watched {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let polled = Pin::new(&mut self.socket).poll_write(context, bytes);
        self.note(polled)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
