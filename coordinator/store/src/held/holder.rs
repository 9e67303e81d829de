//! The holder: the child process that opens SQLite files for its parent, with a thread for each connection.

use std::io::{self, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use tokio::io::AsyncReadExt;

use super::messages::{self, Reply, Request, lost};
use crate::location::Backend;
use crate::patience::Patience;
use crate::sqlite::Sqlite;
use crate::value::{Row, Value, total_size};
use crate::{Location, StoreError};

/// How often the holder looks whether its parent has ended. Forked copies of the parent keep its sockets open.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// A long answer goes in parts of about so many bytes, and at most so many rows.
const PART_BYTES: usize = 1 << 18;
const PART_ROWS: usize = 256;

/// Serves each socket that arrives on standard input, until the parent ends.
pub fn serve_as_holder() -> io::Result<()> {
    let parent = parent_id();
    let mut control = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    control.set_read_timeout(Some(LOOK_EVERY))?;
    while parent_id() == parent {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut enclosure = RecvAncillaryBuffer::new(&mut space);
        match recvmsg(&control, &mut [IoSliceMut::new(&mut [0])], &mut enclosure, RecvFlags::empty()) {
            Err(Errno::AGAIN | Errno::INTR) => continue,
            Ok(received) if received.bytes > 0 => control.write_all(&[0])?,
            Ok(_) | Err(_) => break,
        }
        if let Some(RecvAncillaryMessage::ScmRights(sockets)) = enclosure.drain().next() {
            // If no thread can be had, the socket closes, and only that connection fails.
            sockets.for_each(|socket| drop(std::thread::Builder::new().spawn(|| serve(socket.into()))));
        }
    }
    Ok(())
}

fn serve(socket: UnixStream) -> io::Result<()> {
    let served = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        socket.set_nonblocking(true)?;
        answer_requests(tokio::net::UnixStream::from_std(socket.try_clone()?)?, &socket).await
    });
    socket.shutdown(Shutdown::Both).and(served)
}

/// Ends with an error when the parent hangs up, which also stops a statement that is running.
async fn answer_requests(mut inbound: tokio::net::UnixStream, outbound: &UnixStream) -> io::Result<()> {
    let mut connection = None;
    loop {
        let request = messages::receive(&mut inbound).await?;
        let result = tokio::select! {
            result = answer(&mut connection, request, outbound) => result,
            _ = inbound.read_u8() => return Err(io::ErrorKind::UnexpectedEof.into()),
        };
        reply(outbound, &Reply::Done(result.map_err(Into::into)))?;
    }
}

/// Sends a part of an answer, and waits while the parent is not reading.
fn reply(mut socket: &UnixStream, part: &Reply) -> io::Result<()> {
    socket.set_nonblocking(false)?;
    socket.write_all(&messages::frame(part)?)?;
    socket.set_nonblocking(true)
}

/// The parent keeps the deadlines.
async fn answer(connection: &mut Option<Sqlite>, request: Request, socket: &UnixStream) -> Result<u64, StoreError> {
    match (request, connection) {
        (Request::Open { path, access }, connection) => {
            let location = Location(Backend::Sqlite(path.clone().into(), access));
            *connection = Some(Sqlite::open(&location, path.as_ref(), access).await?);
        }
        (_, None) => return Err(StoreError::Lost("the file is not open".into())),
        (Request::Migrate, Some(sqlite)) => sqlite.migrate().await?,
        (Request::Run { sql, values }, Some(sqlite)) => return run(sqlite, &sql, values, socket).await,
        (Request::Insert(into), Some(sqlite)) => return sqlite.insert(into, Patience(None)).await,
        (Request::Shape(sql), Some(sqlite)) => reply(socket, &Reply::Shape(sqlite.shape(&sql).await?)).map_err(lost)?,
    }
    Ok(0)
}

async fn run(sqlite: &mut Sqlite, sql: &str, values: Vec<Value>, socket: &UnixStream) -> Result<u64, StoreError> {
    let mut rows = Vec::new();
    let mut bytes = 0;
    let take = |row: Row| {
        bytes += total_size(&row);
        rows.push(row);
        if bytes >= PART_BYTES || rows.len() >= PART_ROWS {
            bytes = 0;
            reply(socket, &Reply::Rows(std::mem::take(&mut rows))).map_err(lost)?;
        }
        Ok::<_, StoreError>(())
    };
    let rows_changed = sqlite.each_row(sql, values, Patience(None), take).await?;
    if !rows.is_empty() {
        reply(socket, &Reply::Rows(rows)).map_err(lost)?;
    }
    Ok(rows_changed)
}
