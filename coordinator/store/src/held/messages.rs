//! What a program and its holder say to each other. Both are one build, so the format needs no version.

use std::ffi::OsString;
use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::HeldRow;
use crate::connection::Access;
use crate::value::Value;
use crate::{Cell, Location, QueryError, StoreError};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Open { path: OsString, access: Access },
    Migrate,
    Begin,
    BeginSnapshot,
    Script(String),
    Run { sql: String, values: Vec<Value> },
    Insert { head: String, tail: String, width: usize, values: Vec<Value> },
    Query { sql: String, is_the_users: bool },
}

/// A part of the answer to a request. `Done` is the last part.
#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Rows(Vec<HeldRow>),
    Cells(Vec<Vec<Cell>>),
    QueryRefused(QueryRefusal),
    /// The number of rows that were changed.
    Done(Result<u64, Fault>),
}

/// The kinds of [`StoreError`] that one connection to a file can have.
#[derive(Serialize, Deserialize)]
pub(super) enum Fault {
    Missing,
    Refused(String),
    Statement(String),
    Lost(String),
    Row(String),
    Damaged(String),
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Missing(_) => Self::Missing,
            StoreError::Refused(_, cause) => Self::Refused(cause),
            StoreError::Statement(cause) => Self::Statement(cause),
            StoreError::Lost(cause) => Self::Lost(cause),
            StoreError::Row(cause) => Self::Row(cause),
            other => Self::Damaged(other.to_string()),
        }
    }
}

impl Fault {
    /// The error, which names the file as the user has written it.
    pub fn at(self, location: &Location) -> StoreError {
        match self {
            Self::Missing => StoreError::Missing(location.clone()),
            Self::Refused(cause) => StoreError::Refused(location.clone(), cause),
            Self::Statement(cause) => StoreError::Statement(cause),
            Self::Lost(cause) => StoreError::Lost(cause),
            Self::Row(cause) => StoreError::Row(cause),
            Self::Damaged(cause) => StoreError::Damaged(cause),
        }
    }
}

/// The kinds of [`QueryError`] that are about the query itself.
#[derive(Serialize, Deserialize)]
pub(super) enum QueryRefusal {
    Writes,
    NotOneStatement,
    Refused(String),
}

impl From<QueryRefusal> for QueryError {
    fn from(refusal: QueryRefusal) -> Self {
        match refusal {
            QueryRefusal::Writes => Self::Writes,
            QueryRefusal::NotOneStatement => Self::NotOneStatement,
            QueryRefusal::Refused(cause) => Self::Refused(cause),
        }
    }
}

/// A message after its length.
pub(super) fn frame(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&length.to_be_bytes());
    Ok(bytes)
}

pub(super) async fn send(socket: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    socket.write_all(&frame(message)?).await
}

pub(super) async fn receive<T: DeserializeOwned>(socket: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let mut bytes = vec![0; socket.read_u64().await? as usize];
    socket.read_exact(&mut bytes).await?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
