//! Gives up a connection on which nothing arrives.
//!
//! HTTP/2 would give it up when one ping is answered late, however many other bytes arrive in that time.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, Sleep, sleep};
use tonic::transport::server::Connected;

use crate::KEEPALIVE;

/// A quiet connection gets a ping after half this time, which leaves the other half for the answer.
const MOST_SILENCE: Duration = KEEPALIVE.saturating_mul(2);

/// The timeout for HTTP/2's pings, which has no value for "never". A [`WatchedStream`] decides in its place.
pub const PING_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

/// Unread bytes are counted up to this number, which is many minutes of heartbeats.
const MOST_UNREAD: usize = 16 << 10;

/// Frees one connection from the limit on silence.
#[derive(Clone, Debug, Default)]
pub struct SilenceWaiver(Arc<AtomicBool>);

impl SilenceWaiver {
    /// From now on the connection may be silent for any time.
    pub fn grant(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// A TCP stream whose reads and writes fail once no byte has arrived for eight seconds.
#[derive(Debug)]
pub struct WatchedStream {
    stream: TcpStream,
    heard_at: Instant,
    /// How many bytes were waiting to be read at the latest alarm.
    unread: usize,
    alarm: Pin<Box<Sleep>>,
    waiver: SilenceWaiver,
    _place: Option<OwnedSemaphorePermit>,
}

impl WatchedStream {
    /// Starts to watch a stream. A server's stream holds its `place` among that server's connections until it is dropped.
    pub fn new(stream: TcpStream, place: Option<OwnedSemaphorePermit>) -> Self {
        let alarm = Box::pin(sleep(MOST_SILENCE));
        Self { stream, heard_at: Instant::now(), unread: 0, alarm, waiver: SilenceWaiver::default(), _place: place }
    }

    /// Stands in for a read or a write that has to wait, and fails when the silence is too long.
    fn poll_silence<T>(&mut self, context: &mut Context<'_>) -> Poll<io::Result<T>> {
        while !self.waiver.0.load(Ordering::Relaxed) {
            ready!(self.alarm.as_mut().poll(context));
            if self.heard_at.elapsed() >= MOST_SILENCE && !self.has_more_unread(context) {
                let cause = format!("nothing has arrived for {} s", MOST_SILENCE.as_secs());
                return Poll::Ready(Err(io::Error::new(io::ErrorKind::TimedOut, cause)));
            }
            self.alarm.as_mut().reset(self.heard_at + MOST_SILENCE);
        }
        Poll::Pending
    }

    /// HTTP/2 stops reading while it cannot write the answer to a ping. Bytes that arrive then are heard all the same.
    fn has_more_unread(&mut self, context: &mut Context<'_>) -> bool {
        match self.stream.poll_peek(context, &mut ReadBuf::new(&mut vec![0; MOST_UNREAD])) {
            Poll::Ready(Ok(unread)) if unread > self.unread => {
                self.heard_at = Instant::now();
                self.unread = unread;
                true
            }
            _ => false,
        }
    }
}

/// Each request to a server carries the waiver of its connection.
impl Connected for WatchedStream {
    type ConnectInfo = SilenceWaiver;

    fn connect_info(&self) -> SilenceWaiver {
        self.waiver.clone()
    }
}

impl AsyncRead for WatchedStream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.stream).poll_read(context, into);
        if read.is_pending() {
            return self.poll_silence(context);
        }
        self.heard_at = Instant::now();
        self.unread = 0;
        read
    }
}

impl AsyncWrite for WatchedStream {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        match Pin::new(&mut self.stream).poll_write_vectored(context, slices) {
            Poll::Pending => self.poll_silence(context),
            written => written,
        }
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
