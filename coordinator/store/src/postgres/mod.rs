//! Statements on a Postgres server.
//!
//! Nothing outlives a transaction: no setting, lock or prepared statement. So a pooler may give each transaction to
//! another session.

mod connect;
mod insert;
mod link;
mod options;
mod password;
mod query;
mod settings;
mod syntax;
mod tls;

use std::error::Error as _;

use tokio_postgres::types::private::BytesMut;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Error, Row};

use self::insert::PieceSize;
use self::link::Link;
pub(crate) use self::settings::Settings;
pub(crate) use self::syntax::is_meant_for_postgres;
use crate::connection::{Access, Patience};
use crate::value::{Value, total_size};
use crate::{Location, StoreError};

type Parameter<'a> = (&'a (dyn ToSql + Sync), Type);

pub(crate) struct Postgres {
    link: Link,
    access: Access,
    piece: PieceSize,
}

impl Postgres {
    pub async fn connect(location: &Location, settings: &Settings, access: Access) -> Result<Self, StoreError> {
        Ok(Self { link: connect::to_any_server(location, settings).await?, access, piece: PieceSize::default() })
    }

    pub async fn close(self) {
        self.link.close().await;
    }

    pub async fn script(&self, sql: &str, patience: Patience) -> Result<(), StoreError> {
        let done = self.link.wait(patience, self.link.client.batch_execute(sql)).await?;
        done.map_err(|error| self.failure(&error))
    }

    pub async fn execute(&self, sql: &str, values: &[Value], patience: Patience) -> Result<u64, StoreError> {
        self.write(sql, &parameters(values), patience.for_writing(total_size(values))).await
    }

    async fn write(&self, sql: &str, parameters: &[Parameter<'_>], patience: Patience) -> Result<u64, StoreError> {
        let writing = async {
            let done = self.link.wait(patience, self.link.client.execute_typed(sql, parameters)).await?;
            done.map_err(|error| match is_about_a_row(&error) {
                true => StoreError::Row(describe(&error)),
                false => self.failure(&error),
            })
        };
        self.as_allowed(patience, writing).await
    }

    pub async fn fetch(&self, sql: &str, values: &[Value], patience: Patience) -> Result<Vec<Vec<Value>>, StoreError> {
        let fetching = async {
            let rows = self.link.wait(patience, self.link.client.query_typed(sql, &parameters(values))).await?;
            let read = |row: Row| (0..row.len()).map(|index| value(&row, index)).collect();
            rows.and_then(|rows| rows.into_iter().map(read).collect()).map_err(|error| self.failure(&error))
        };
        self.as_allowed(patience, fetching).await
    }

    /// Runs a statement, in a read-only transaction if that is all that this connection is for.
    async fn as_allowed<T>(
        &self,
        patience: Patience,
        statement: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        if self.access != Access::Read {
            return statement.await;
        }
        self.begin_reading(patience).await?;
        let result = statement.await;
        if !matches!(result, Err(StoreError::Silent)) {
            self.script("ROLLBACK", patience).await?;
        }
        result
    }

    fn failure(&self, error: &Error) -> StoreError {
        StoreError::Statement(self.link.explain(error))
    }
}

fn parameters(values: &[Value]) -> Vec<Parameter<'_>> {
    values.iter().map(|value| (value as _, types(value).0)).collect()
}

/// The type of a value, and that of an array of such.
fn types(value: &Value) -> (Type, Type) {
    match value {
        Value::Integer(_) => (Type::INT8, Type::INT8_ARRAY),
        Value::Real(_) => (Type::FLOAT8, Type::FLOAT8_ARRAY),
        Value::Flag(_) => (Type::BOOL, Type::BOOL_ARRAY),
        Value::Text(_) => (Type::TEXT, Type::TEXT_ARRAY),
        Value::Bytes(_) => (Type::BYTEA, Type::BYTEA_ARRAY),
    }
}

impl ToSql for Value {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match self {
            Self::Integer(number) => number.to_sql_checked(kind, out),
            Self::Real(number) => number.to_sql_checked(kind, out),
            Self::Flag(flag) => flag.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

fn value(row: &Row, index: usize) -> Result<Value, Error> {
    let value = match *row.columns()[index].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(index)?.map(Value::from),
        Type::FLOAT8 => row.try_get::<_, Option<f64>>(index)?.map(Value::from),
        Type::BOOL => row.try_get::<_, Option<bool>>(index)?.map(Value::from),
        Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(index)?.map(Value::from),
        _ => row.try_get::<_, Option<String>>(index)?.map(Value::from),
    };
    Ok(value.unwrap_or(Value::NULL))
}

/// Bad data, constraints, triggers, row security and limits on size.
fn is_about_a_row(error: &Error) -> bool {
    let code = error.code().map_or("", |state| state.code());
    ["22", "23", "09", "27", "P0", "44", "42501", "54"].iter().any(|class| code.starts_with(class))
}

/// The cause, without the driver's preamble.
fn describe(error: &Error) -> String {
    let is_cut_short = |cause: &std::io::Error| cause.kind() == std::io::ErrorKind::UnexpectedEof;
    match (error.as_db_error(), error.source()) {
        (Some(error), _) => error.message().into(),
        (_, Some(cause)) if !cause.downcast_ref().is_some_and(is_cut_short) => cause.to_string(),
        (_, None) if !error.is_closed() => error.to_string(),
        _ => "the connection closed".into(),
    }
}
