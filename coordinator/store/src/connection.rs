//! One connection to either kind of database.

use std::borrow::Cow;
use std::time::Duration;

use sqlx::postgres::{PgConnection, PgRow};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteRow};
use sqlx::{AssertSqlSafe, ConnectOptions, FromRow};

use crate::error::describe;
use crate::location::Backend;
use crate::{Location, StoreError};

/// Neither driver has a deadline of its own, so a connection that went silent would hang for ever.
const DEADLINE: Duration = Duration::from_secs(10);

/// A statement gets another second for each this many bytes that it sends or may fetch.
const SLOWEST_BYTES_A_SECOND: usize = 2_000_000;

/// An open database.
pub struct Database {
    pub(crate) connection: Connection,
    pub(crate) location: Location,
    /// Off for commands that a user is watching, which may rightly take long.
    pub(crate) deadlines: bool,
}

pub(crate) enum Connection {
    Postgres(PgConnection),
    Sqlite(SqliteConnection),
}

/// A statement's parameter.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Real(Option<f64>),
    Flag(bool),
    Text(Option<Cow<'static, str>>),
    Bytes(Vec<u8>),
}

macro_rules! value_from {
    ($($type:ty: $given:ident => $value:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($given: $type) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    i64: number => Value::Integer(Some(number));
    u32: number => Value::Integer(Some(number.into()));
    u64: number => Value::Integer(Some(number as i64));
    Option<u64>: number => Value::Integer(number.map(|number| number as i64));
    Option<u32>: number => Value::Integer(number.map(i64::from));
    f64: number => Value::Real(Some(number));
    Option<f64>: number => Value::Real(number);
    bool: flag => Value::Flag(flag);
    &'static str: text => Value::Text(Some(text.into()));
    String: text => Value::Text(Some(text.into()));
    Option<String>: text => Value::Text(text.map(Cow::Owned));
    Vec<u8>: bytes => Value::Bytes(bytes);
}

impl Value {
    /// Roughly what it takes in memory.
    pub fn size(&self) -> usize {
        size_of::<Self>() + if let Self::Bytes(bytes) = self { bytes.len() } else { 0 }
    }
}

/// An array of [`Value`]s from expressions of mixed types.
macro_rules! values {
    ($($value:expr),* $(,)?) => { [$($crate::connection::Value::from($value)),*] };
}
pub(crate) use values;

/// Evaluates one expression for whichever kind of connection this is.
macro_rules! on_either {
    ($database:expr, $connection:ident => $body:expr) => {
        match &mut $database.connection {
            $crate::connection::Connection::Postgres($connection) => $body,
            $crate::connection::Connection::Sqlite($connection) => $body,
        }
    };
}
pub(crate) use on_either;

macro_rules! bound {
    ($query:expr, $values:expr) => {
        $values.iter().fold($query, |query, value| match value {
            Value::Integer(number) => query.bind(*number),
            Value::Real(number) => query.bind(*number),
            Value::Flag(flag) => query.bind(*flag),
            Value::Text(text) => query.bind(text.as_deref()),
            Value::Bytes(bytes) => query.bind(&bytes[..]),
        })
    };
}

/// A tuple that a row of either database decodes to.
pub(crate) trait Record: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin> Record for T {}

/// What a connection is for. Each allows all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
    Create,
}

impl Database {
    pub(crate) async fn connect(location: &Location, access: Access) -> Result<Self, StoreError> {
        let failed = |cause: String| StoreError::Open(location.clone(), cause);
        let connection = match &location.0 {
            Backend::Postgres(options) => {
                let options = options.clone().application_name("blondie").disable_statement_logging();
                let connected = tokio::time::timeout(DEADLINE, options.connect()).await;
                connected.map_err(|_| failed("it does not answer".into()))?.map(Connection::Postgres)
            }
            Backend::Sqlite(path, most) => {
                let access = access.min(*most);
                if access != Access::Create && !path.exists() {
                    return Err(StoreError::Missing(location.clone()));
                }
                let options =
                    SqliteConnectOptions::new().filename(path).busy_timeout(DEADLINE).disable_statement_logging();
                let options = options.create_if_missing(access == Access::Create).read_only(access == Access::Read);
                options.connect().await.map(Connection::Sqlite)
            }
        };
        let connection = connection.map_err(|error| {
            // Postgres's codes for a wrong user, password and database, and SQLite's for a path that cannot be opened.
            let code = error.as_database_error().and_then(|error| error.code());
            match code.as_deref() {
                Some("28000" | "28P01" | "3D000" | "14") => StoreError::Refused(location.clone(), describe(&error)),
                _ => failed(describe(&error)),
            }
        })?;
        Ok(Self { connection, location: location.clone(), deadlines: false })
    }

    /// Makes every later statement fail if it takes over ten seconds, or longer where it carries megabytes.
    #[must_use]
    pub fn with_deadlines(self) -> Self {
        Self { deadlines: true, ..self }
    }

    /// Where the database is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Closes the connection. The last one to close a SQLite file folds its log into it.
    pub async fn close(self) {
        use sqlx::Connection as _;
        // Everything was committed, so a failure here loses nothing.
        let _ = match self.connection {
            Connection::Postgres(connection) => within(Some(Duration::from_millis(200)), connection.close()).await,
            Connection::Sqlite(connection) => within(None, connection.close()).await,
        };
    }

    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self.connection, Connection::Postgres(_))
    }

    /// The statement with each `{now}` spelt as this database's clock, in milliseconds. All statements are the
    /// project's own text; what users type only ever goes in as a parameter.
    fn spell(&self, sql: &str) -> AssertSqlSafe<String> {
        let now = if self.is_postgres() { "extract(epoch FROM clock_timestamp())" } else { "unixepoch('subsec')" };
        AssertSqlSafe(sql.replace("{now}", &format!("CAST(1000 * {now} AS BIGINT)")))
    }

    fn deadline(&self, bytes: usize) -> Option<Duration> {
        self.deadlines.then(|| DEADLINE + Duration::from_secs((bytes / SLOWEST_BYTES_A_SECOND) as u64))
    }

    /// Runs a statement, and gives the number of rows that it changed.
    pub(crate) async fn execute(&mut self, sql: &str, values: &[Value]) -> Result<u64, StoreError> {
        let (sql, deadline) = (self.spell(sql), self.deadline(values.iter().map(Value::size).sum()));
        on_either!(self, connection => {
            let done = async { bound!(sqlx::query(sql), values).execute(connection).await.map_err(StoreError::of_write) };
            Ok(within(deadline, done).await?.rows_affected())
        })
    }

    pub(crate) async fn fetch<T: Record>(&mut self, sql: &str, values: &[Value]) -> Result<Vec<T>, StoreError> {
        self.fetch_large(sql, values, 0).await
    }

    /// [`Self::fetch`], with time for an answer of about `bytes`.
    pub(crate) async fn fetch_large<T: Record>(
        &mut self,
        sql: &str,
        values: &[Value],
        bytes: usize,
    ) -> Result<Vec<T>, StoreError> {
        let (sql, deadline) = (self.spell(sql), self.deadline(bytes));
        on_either!(self, connection => within(deadline, bound!(sqlx::query_as(sql), values).fetch_all(connection)).await)
    }

    /// Inserts rows of `width` values each: `head`, then the rows, then `tail`. Three sizes of statement serve for any
    /// count, so that each is prepared only once.
    pub(crate) async fn insert(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        mut values: &[Value],
    ) -> Result<(), StoreError> {
        for rows in [128, 16, 1] {
            if values.len() < rows * width {
                continue;
            }
            // SQLite finds a numbered parameter by a linear search.
            let mark = |index: usize| if self.is_postgres() { format!("${}", index + 1) } else { "?".into() };
            let row =
                |row: usize| format!("({})", (row * width..(row + 1) * width).map(mark).collect::<Vec<_>>().join(","));
            let sql = format!("{head} VALUES {} {tail}", (0..rows).map(row).collect::<Vec<_>>().join(","));
            while let Some(chunk) = values.split_off(..rows * width) {
                self.execute(&sql, chunk).await?;
            }
        }
        Ok(())
    }

    /// Starts a transaction that will write. Pass what it came to to [`Self::end`].
    pub(crate) async fn begin(&mut self) -> Result<(), StoreError> {
        self.execute(if self.is_postgres() { "BEGIN" } else { "BEGIN IMMEDIATE" }, &[]).await.map(drop)
    }

    /// Starts a part of a transaction that can be taken back alone. Pass what it came to to [`Self::end_part`].
    pub(crate) async fn begin_part(&mut self) -> Result<(), StoreError> {
        self.execute("SAVEPOINT part", &[]).await.map(drop)
    }

    /// Takes the part back if the database refused one of its rows. That refusal is the inner error, after which the
    /// transaction can go on.
    pub(crate) async fn end_part<T>(
        &mut self,
        result: Result<T, StoreError>,
    ) -> Result<Result<T, StoreError>, StoreError> {
        match result {
            Ok(_) => {}
            Err(StoreError::Row(_)) => drop(self.execute("ROLLBACK TO part", &[]).await?),
            Err(error) => return Err(error),
        }
        self.execute("RELEASE part", &[]).await?;
        Ok(result)
    }

    /// Commits on success, and rolls back on failure.
    pub(crate) async fn end<T>(&mut self, result: Result<T, StoreError>) -> Result<T, StoreError> {
        match &result {
            Ok(_) => drop(self.execute("COMMIT", &[]).await?),
            Err(StoreError::Silent) => {}
            // The first error is the one to report, and a broken connection rolls back by itself.
            Err(_) => drop(self.execute("ROLLBACK", &[]).await),
        }
        result
    }
}

async fn within<T>(
    deadline: Option<Duration>,
    work: impl Future<Output = Result<T, impl Into<StoreError>>>,
) -> Result<T, StoreError> {
    let done = match deadline {
        Some(deadline) => tokio::time::timeout(deadline, work).await.map_err(|_| StoreError::Silent)?,
        None => work.await,
    };
    done.map_err(Into::into)
}
