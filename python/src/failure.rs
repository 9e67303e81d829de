//! The libraries' errors as Python's exceptions.

use blondie_coordinator::{HostError, ServeError};
use blondie_draughts::VariantError;
use blondie_engine::{KernelError, PlayerError};
use blondie_input::save::Unwritable;
use blondie_input::text::{Unreadable, printable};
use blondie_matches::{MatchError, NAMED_OPENINGS};
use blondie_methods::ConfigError;
use blondie_players::LineupError;
use blondie_proto::{AddressError, TokenError};
use blondie_runs::{Advice, Blame, Explain, Refusal, RunError};
use blondie_store::{QueryError, StoreError};
use blondie_worker::WorkerError;
use pyo3::PyErr;
use pyo3::exceptions::{PyConnectionError, PyOSError, PyPermissionError, PyRuntimeError, PyValueError};

/// An error's text with some advice, in Python's arguments.
fn advised(text: String, advice: &Advice) -> String {
    match advice {
        Advice::MakeDatabase => text + "; a run makes one, and database= names another",
        Advice::ListRuns => text + "; `blondie run list` shows the runs",
        Advice::OnlyRead => text + ", and `sql` is read-only",
        Advice::RenameOrFork => text + ". Start a new run with another name, or branch off with `blondie run fork`",
        Advice::RenameOrResume => text + ". Give another name to start a new run, or give only the run's name to go on",
        Advice::Resume => text + "; the same call resumes it",
        Advice::NameCurve => text + "; give one with name=",
        Advice::RenameCurve => text + "; give another name with name=",
        Advice::RenameOrReplaceCurve => text + "; give another name with name=, or measure it anew with replace=True",
        Advice::CheckFen => format!("fen=: {text}"),
        Advice::CheckOpenings => format!("openings= takes {} or a file, and {text}", NAMED_OPENINGS.join(", ")),
        Advice::CheckVariant => text + "; see variant=",
        Advice::UseLargerBoard => text + "; for a position of 10x10, add variant=\"international\"",
        Advice::SampleEvery(least) => format!("{text}; give every={least} or more"),
        Advice::PlayHere => text + "; leave out cluster=True",
        // Python has no call that gets these.
        Advice::Extend | Advice::NameLimit | Advice::GenerationsAbove(_) | Advice::Verify => text,
    }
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

    fn of(error: &dyn Explain) -> Self {
        let (blame, advice) = error.explain();
        Self::blaming(blame, advice.iter().fold(error.to_string(), advised))
    }

    pub fn blaming(blame: Blame, text: String) -> Self {
        match blame {
            Blame::Request | Blame::State => Self::Value(text),
            Blame::Resource | Blame::System | Blame::ClosedPipe => Self::System(text),
            Blame::Connection => Self::Connection(text),
            Blame::Work => Self::Runtime(text),
        }
    }

    /// For work that was told to stop. The caller raises the exception that stopped it instead.
    pub fn stopped() -> Self {
        Self::Runtime("the call was stopped".into())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Value(text) => PyValueError::new_err(printable(&text).into_owned()),
            Failure::System(text) => PyOSError::new_err(printable(&text).into_owned()),
            Failure::Connection(text) => PyConnectionError::new_err(printable(&text).into_owned()),
            Failure::Permission(text) => PyPermissionError::new_err(printable(&text).into_owned()),
            Failure::Runtime(text) => PyRuntimeError::new_err(printable(&text).into_owned()),
        }
    }
}

macro_rules! failures {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::of(&error)
            }
        }
    )*};
}

failures!(RunError, MatchError, LineupError, Refusal, StoreError, QueryError);
failures!(AddressError, ConfigError, KernelError, PlayerError, TokenError, VariantError);
failures!(Unreadable, Unwritable, std::io::Error);

impl From<WorkerError> for Failure {
    fn from(error: WorkerError) -> Self {
        match error {
            WorkerError::Address(..) => Self::value(error),
            WorkerError::Refused(_) => Self::Permission(error.to_string()),
            WorkerError::Thread(_) => Self::System(error.to_string()),
        }
    }
}

impl From<HostError> for Failure {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Serve(ServeError::Store(error)) => error.into(),
            HostError::Serve(error) => Self::System(error.to_string()),
            HostError::Run(error) => error.into(),
        }
    }
}
