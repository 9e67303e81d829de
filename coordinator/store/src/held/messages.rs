//! What a program and its holder say to each other. Both are one build, so the format needs no version.

use std::ffi::OsString;
use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;

use crate::location::Access;
use crate::sqlite::Shape;
use crate::value::{Insertion, Row, Value};
use crate::{Location, StoreError};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Open { path: OsString, access: Access },
    Migrate,
    Run { sql: String, values: Vec<Value> },
    Insert(Insertion),
    Shape(String),
}

/// A part of the answer to a request. `Done` is the last part.
#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Rows(Vec<Row>),
    Shape(Shape),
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

pub(super) fn lost(error: impl ToString) -> StoreError {
    StoreError::Lost(format!("the process that holds the file has ended: {}", error.to_string()))
}

/// A message after its length.
pub(super) fn frame(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&length.to_be_bytes());
    Ok(bytes)
}

pub(super) async fn receive<T: DeserializeOwned>(socket: &mut UnixStream) -> io::Result<T> {
    let mut bytes = vec![0; socket.read_u64().await? as usize];
    socket.read_exact(&mut bytes).await?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
