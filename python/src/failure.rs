//! The libraries' errors as Python's exceptions.

use blondie_coordinator::{HostError, ServeError};
use blondie_draughts::UnknownVariant;
use blondie_engine::{KernelError, PlayerError};
use blondie_input::save::Unwritable;
use blondie_input::text::{Unreadable, printable};
use blondie_matches::MatchError;
use blondie_methods::ConfigError;
use blondie_players::LineupError;
use blondie_proto::{AddressError, TokenError};
use blondie_runs::RunError;
use blondie_store::{QueryError, StoreError};
use blondie_worker::WorkerError;
use pyo3::PyErr;
use pyo3::exceptions::{PyConnectionError, PyOSError, PyPermissionError, PyRuntimeError, PyValueError};

/// The command line's words in a message, each with what a Python program writes in their place.
const WORDS: [(&str, &str); 11] = [
    (" --as", " name="),
    ("another --name", "another name"),
    (" --replace", " replace=True"),
    (" --variant international", " variant=\"international\""),
    (" --variant", " variant="),
    ("--openings random", "openings=\"random\""),
    ("--openings", "openings="),
    ("--fen", "fen="),
    (" --database", " database="),
    ("`blondie evolve` makes one", "a run makes one"),
    ("`blondie sql`", "`sql`"),
];

/// A message of the libraries, for a Python program's user.
pub fn reworded(message: impl ToString) -> String {
    WORDS
        .iter()
        .fold(printable(&message.to_string()).into_owned(), |text, (flag, argument)| text.replace(flag, argument))
}

/// An exception, as a thread without the interpreter's lock can make one.
pub enum Failure {
    /// What was asked for makes no sense.
    Value(String),
    /// A file or a program cannot be had.
    System(String),
    Connection(String),
    Permission(String),
    Runtime(String),
}

impl Failure {
    pub fn value(cause: impl ToString) -> Self {
        Self::Value(cause.to_string())
    }

    /// For work that was told to stop. The caller raises the exception that stopped it instead.
    pub fn stopped() -> Self {
        Self::Runtime("the call was stopped".into())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Value(text) => PyValueError::new_err(reworded(text)),
            Failure::System(text) => PyOSError::new_err(reworded(text)),
            Failure::Connection(text) => PyConnectionError::new_err(reworded(text)),
            Failure::Permission(text) => PyPermissionError::new_err(reworded(text)),
            Failure::Runtime(text) => PyRuntimeError::new_err(reworded(text)),
        }
    }
}

macro_rules! failures {
    ($($kind:ident: $($error:ty),*;)*) => {$($(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::$kind(error.to_string())
            }
        }
    )*)*};
}

failures! {
    Value: AddressError, ConfigError, KernelError, PlayerError, TokenError, UnknownVariant;
    System: ServeError, Unreadable, std::io::Error;
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        let text = error.to_string();
        match error.root() {
            RunError::Store(StoreError::Open(..) | StoreError::Refused(..) | StoreError::Silent) => {
                Self::Connection(text)
            }
            RunError::Store(
                StoreError::NoSuchRun(_)
                | StoreError::Missing(_)
                | StoreError::Name
                | StoreError::Location(_)
                | StoreError::UrlOption(_)
                | StoreError::PostgresOption(_),
            ) => Self::Value(text),
            RunError::Store(_) | RunError::Ended(_) => Self::Runtime(text),
            RunError::Unwritable(Unwritable::Refused(..)) => Self::Value(text),
            RunError::File(_) | RunError::Tables(_) | RunError::Unwritable(_) | RunError::Output(_) => {
                Self::System(text)
            }
            _ => Self::Value(text),
        }
    }
}

impl From<LineupError> for Failure {
    fn from(error: LineupError) -> Self {
        match error {
            LineupError::Run(error) => error.into(),
            LineupError::Program(error) => Self::System(error.to_string()),
            error => Self::value(error),
        }
    }
}

impl From<MatchError> for Failure {
    fn from(error: MatchError) -> Self {
        if let MatchError::Run(error) = error { error.into() } else { Self::System(error.to_string()) }
    }
}

impl From<WorkerError> for Failure {
    fn from(error: WorkerError) -> Self {
        match error {
            WorkerError::Address(..) => Self::value(error),
            WorkerError::Refused(_) => Self::Permission(error.to_string()),
            WorkerError::Thread(_) => Self::System(error.to_string()),
        }
    }
}

impl From<Unwritable> for Failure {
    fn from(error: Unwritable) -> Self {
        RunError::from(error).into()
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        RunError::from(error).into()
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Self {
        if let QueryError::Store(error) = error { error.into() } else { Self::value(error) }
    }
}

impl From<HostError> for Failure {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Serve(ServeError::Store(error)) => error.into(),
            HostError::Serve(error) => error.into(),
            HostError::Run(error) => error.into(),
        }
    }
}
