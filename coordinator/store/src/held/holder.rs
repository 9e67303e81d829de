//! The holder: the child process that opens SQLite files for its parent, with a thread for each connection.

use std::io::{self, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::time::Duration;

use futures_util::TryStreamExt;
use rustix::io::Errno;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use sqlx::{AssertSqlSafe, Either, Executor};
use tokio::io::AsyncReadExt;

use super::HeldRow;
use super::messages::{self, QueryRefusal, Reply, Request};
use crate::location::Backend;
use crate::patience::Patience;
use crate::schema::migrate_sqlite;
use crate::sqlite::Sqlite;
use crate::value::{Value, arguments, total_size};
use crate::{Location, QueryError, StoreError};

/// How often the holder looks whether its parent has ended. Forked copies of the parent keep its sockets open.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// A long answer goes in parts of about so many bytes of rows, or so many rows of a user's query.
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

async fn answer(connection: &mut Option<Sqlite>, request: Request, socket: &UnixStream) -> Result<u64, StoreError> {
    // The parent keeps the deadlines.
    let patience = Patience(None);
    match (request, connection) {
        (Request::Open { path, access }, connection) => {
            let location = Location(Backend::Sqlite(path.clone().into(), access));
            *connection = Some(Sqlite::open(&location, path.as_ref(), access).await?);
        }
        (_, None) => return Err(StoreError::Lost("the file is not open".into())),
        (Request::Migrate, Some(sqlite)) => migrate_sqlite(sqlite).await?,
        (Request::Begin, Some(sqlite)) => sqlite.begin(patience).await?,
        (Request::BeginSnapshot, Some(sqlite)) => sqlite.begin_snapshot(patience).await?,
        (Request::Script(sql), Some(sqlite)) => sqlite.script(&sql, patience).await?,
        (Request::Run { sql, values }, Some(sqlite)) => return run(sqlite, sql, values, socket).await,
        (Request::Insert { head, tail, width, values }, Some(sqlite)) => {
            return sqlite.insert(&head, &tail, width, values, patience).await;
        }
        (Request::Query { sql, is_the_users }, Some(sqlite)) => query(sqlite, &sql, is_the_users, socket).await?,
    }
    Ok(0)
}

async fn run(sqlite: &mut Sqlite, sql: String, values: Vec<Value>, socket: &UnixStream) -> Result<u64, StoreError> {
    let mut parts = sqlite.session().fetch_many((AssertSqlSafe(sql), Some(arguments::<sqlx::Sqlite>(values)?)));
    let mut rows = Vec::new();
    let mut bytes = 0;
    let mut rows_changed = 0;
    while let Some(part) = parts.try_next().await? {
        match part {
            Either::Left(done) => rows_changed += done.rows_affected(),
            Either::Right(row) => bytes += total_size(&rows.push_mut(HeldRow::of(&row)?).0),
        }
        if bytes >= PART_BYTES {
            bytes = 0;
            reply(socket, &Reply::Rows(std::mem::take(&mut rows))).map_err(super::lost)?;
        }
    }
    if !rows.is_empty() {
        reply(socket, &Reply::Rows(rows)).map_err(super::lost)?;
    }
    Ok(rows_changed)
}

async fn query(sqlite: &mut Sqlite, sql: &str, is_the_users: bool, socket: &UnixStream) -> Result<(), StoreError> {
    let mut rows = Vec::new();
    let take = |row| {
        rows.push(row);
        if rows.len() < PART_ROWS { Ok(()) } else { reply(socket, &Reply::Cells(std::mem::take(&mut rows))) }
    };
    let last = match sqlite.stream(sql, is_the_users, Patience(None), take).await {
        Ok(()) => Reply::Cells(rows),
        Err(QueryError::Writes) => Reply::QueryRefused(QueryRefusal::Writes),
        Err(QueryError::NotOneStatement) => Reply::QueryRefused(QueryRefusal::NotOneStatement),
        Err(QueryError::Refused(cause)) => Reply::QueryRefused(QueryRefusal::Refused(cause)),
        Err(QueryError::Store(error)) => return Err(error),
        Err(QueryError::Output(error)) => return Err(super::lost(error)),
    };
    reply(socket, &last).map_err(super::lost)
}
