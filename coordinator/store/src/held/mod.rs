//! A SQLite file that a child process holds, for a program that may have a second copy of SQLite, as Python does.
//!
//! SQLite guards a file with POSIX locks. Those belong to a whole process, and the process loses them all when it closes the
//! file anywhere. Another connection then takes itself for the last one, and deletes a log that is still in use. So such a
//! program never opens the file. It sends its statements to the holder, which is one child process for all its connections.

mod holder;
mod launch;
mod messages;

use std::io::Read;
use std::net::Shutdown;
use std::path::Path;

use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;

use crate::location::Access;
use crate::patience::{PATIENCE, Patience};
use crate::sqlite::Shape;
use crate::value::{Insertion, Row, Value, total_size};
use crate::{Location, StoreError};
use messages::{Reply, Request, lost};

pub use holder::serve_as_holder;
pub(crate) use launch::is_wanted;
pub use launch::{HOLDER_COMMAND, use_a_holder};

/// One connection of the holder. Its methods do what those of [`crate::sqlite::Sqlite`] do.
pub(crate) struct Held {
    /// The socket is there until the drop.
    socket: Option<UnixStream>,
    location: Location,
    /// Whether the holder may still be answering a caller that has left.
    is_busy: bool,
}

impl Held {
    pub async fn open(location: &Location, path: &Path, access: Access) -> Result<Self, StoreError> {
        let cannot_open =
            |error| StoreError::Refused(location.clone(), format!("cannot start a process for it: {error}"));
        // A relative path has no meaning only if the current folder is gone, and the file is then gone too.
        let path = std::path::absolute(path).map_err(|_| StoreError::Missing(location.clone()))?.into();
        let socket = launch::connect().and_then(UnixStream::from_std).map_err(cannot_open)?;
        let mut held = Self { socket: Some(socket), location: location.clone(), is_busy: false };
        held.ask(&Request::Open { path, access }, Patience(None)).await?;
        Ok(held)
    }

    /// Sends a request, gives `take` each part of the answer, and returns the number of rows that were changed.
    async fn exchange<E: From<StoreError>>(
        &mut self,
        request: &Request,
        patience: Patience,
        mut take: impl FnMut(Reply) -> Result<(), E>,
    ) -> Result<u64, E> {
        if std::mem::replace(&mut self.is_busy, true) {
            return Err(StoreError::Lost("an earlier statement was left unfinished".into()).into());
        }
        let socket = self.socket.as_mut().expect("it is not dropped yet");
        patience.wait(socket.write_all(&messages::frame(request).map_err(lost)?)).await?.map_err(lost)?;
        loop {
            match patience.wait(messages::receive(socket)).await?.map_err(lost)? {
                Reply::Done(result) => {
                    self.is_busy = false;
                    return result.map_err(|fault| fault.at(&self.location).into());
                }
                part => take(part)?,
            }
        }
    }

    async fn ask(&mut self, request: &Request, patience: Patience) -> Result<u64, StoreError> {
        self.exchange(request, patience, |_| Ok(())).await
    }

    pub async fn migrate(&mut self) -> Result<(), StoreError> {
        self.ask(&Request::Migrate, Patience(None)).await.map(drop)
    }

    pub async fn each_row<E: From<StoreError>>(
        &mut self,
        sql: &str,
        values: Vec<Value>,
        patience: Patience,
        mut take: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<u64, E> {
        let take_part =
            |part| if let Reply::Rows(rows) = part { rows.into_iter().try_for_each(&mut take) } else { Ok(()) };
        self.exchange(&Request::Run { sql: sql.into(), values }, patience, take_part).await
    }

    pub async fn insert(&mut self, into: Insertion, patience: Patience) -> Result<u64, StoreError> {
        let patience = patience.for_writing(total_size(&into.values));
        self.ask(&Request::Insert(into), patience).await
    }

    pub async fn shape(&mut self, sql: &str) -> Result<Shape, StoreError> {
        let mut shape = Shape::NotOneStatement;
        let take_part = |part| {
            if let Reply::Shape(found) = part {
                shape = found;
            }
            Ok(())
        };
        self.exchange(&Request::Shape(sql.into()), Patience(None), take_part).await.map(|_| shape)
    }
}

/// Waits until the holder has closed the file, so that the log is folded in when the program goes on.
impl Drop for Held {
    fn drop(&mut self) {
        let Some(Ok(mut socket)) = self.socket.take().map(UnixStream::into_std) else { return };
        // A forked process may have a copy of the socket, so closing this one would not be noticed.
        let _ = socket.shutdown(if self.is_busy { Shutdown::Both } else { Shutdown::Write });
        let blocking = socket.set_nonblocking(false).and(socket.set_read_timeout(Some(PATIENCE)));
        if blocking.is_ok() && !self.is_busy {
            let _ = socket.read_to_end(&mut Vec::new());
        }
    }
}
