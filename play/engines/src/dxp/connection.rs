//! Messages over a socket. A thread does the reading, so a peer that says nothing holds nothing up.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::message::{MOST_BYTES, Message};
use crate::external::GRACE;
use crate::process::Silence;

const LOOK_EVERY: Duration = Duration::from_millis(20);

pub(super) struct Connection {
    stream: TcpStream,
    messages: Receiver<Result<Message, String>>,
    /// Set once the peer has nothing more to say.
    pub is_closed: Arc<AtomicBool>,
    /// The peer's latest chat, which often says why it has ended a game.
    pub chat: Option<String>,
}

/// The next message, or nothing at the end of the stream.
fn read(source: &mut impl BufRead) -> Option<Result<Message, String>> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES as u64 + 1).read_until(0, &mut bytes).ok()?;
    let is_whole = bytes.pop_if(|last| *last == 0).is_some();
    (is_whole || bytes.len() > MOST_BYTES).then(|| Message::parse(&bytes))
}

impl Connection {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(GRACE))?;
        let mut source = BufReader::new(stream.try_clone()?);
        let (heard, messages) = mpsc::sync_channel(64);
        let is_closed = Arc::new(AtomicBool::new(false));
        let closed = Arc::clone(&is_closed);
        std::thread::Builder::new().spawn(move || {
            let _ = std::iter::from_fn(|| read(&mut source)).try_for_each(|message| heard.send(message));
            closed.store(true, Ordering::Relaxed);
        })?;
        Ok(Self { stream, messages, is_closed, chat: None })
    }

    /// A failure closes the connection, and so shows in [`Self::hear`].
    pub fn say(&self, message: &Message) {
        tracing::debug!("the DXP peer is told: {message}");
        if (&self.stream).write_all(format!("{message}\0").as_bytes()).is_err() {
            let _ = self.stream.shutdown(Shutdown::Both);
        }
    }

    /// The peer's next message that is no chat, if that comes before the `deadline` and before `stop` is set.
    pub fn hear(&mut self, deadline: Instant, stop: &AtomicBool) -> Result<Message, Silence> {
        loop {
            let left = deadline.checked_duration_since(Instant::now()).filter(|_| !stop.load(Ordering::Relaxed));
            let message = match self.messages.recv_timeout(left.ok_or(Silence::TimeIsUp)?.min(LOOK_EVERY)) {
                Ok(message) => message.map_err(Silence::Ended)?,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Ended("it closed the connection".into())),
            };
            tracing::debug!("the DXP peer says: {message}");
            match message {
                Message::Chat(text) => self.chat = Some(text),
                message => return Ok(message),
            }
        }
    }
}

impl Drop for Connection {
    /// This ends the reading thread too.
    fn drop(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}
