//! What the command line and Python need to know of an error, beside its text. Each words the advice in its own terms.

use std::io;

use blondie_draughts::VariantError;
use blondie_endgame::TablesError;
use blondie_engine::{KernelError, PlayerError};
use blondie_input::save::Unwritable;
use blondie_input::text::Unreadable;
use blondie_methods::ConfigError;
use blondie_proto::{AddressError, TokenError};
use blondie_store::{QueryError, StoreError};

/// What is at fault. This decides a command's exit code, and the class of an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// What was asked for makes no sense.
    Request,
    /// A file or a program that the user has named is unusable.
    Resource,
    /// The request is well formed, but the database or the run does not allow it.
    State,
    /// The system would not read or write.
    System,
    /// Whoever was reading the output has left.
    ClosedPipe,
    /// The database cannot be reached.
    Connection,
    /// The work began, and has failed.
    Work,
}

/// What the user should do next, or which argument is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each name is the advice")]
pub enum Advice {
    MakeDatabase,
    ListRuns,
    OnlyRead,
    RenameOrFork,
    RenameOrResume,
    Resume,
    Extend,
    NameLimit,
    GenerationsAbove(u32),
    Verify,
    SampleEvery(u32),
    NameCurve,
    RenameCurve,
    RenameOrReplaceCurve,
    PlayHere,
    CheckFen,
    CheckOpenings,
    CheckVariant,
    UseLargerBoard,
}

/// An error that can reach a user.
pub trait Explain: std::error::Error {
    /// What is at fault, and what to do about it.
    fn explain(&self) -> (Blame, &[Advice]) {
        (Blame::Request, &[])
    }
}

/// What was asked for makes no sense.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
#[allow(missing_docs)]
pub struct Refusal {
    pub reason: String,
    pub advice: Vec<Advice>,
}

impl Refusal {
    /// A refusal without advice.
    pub fn new(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), advice: Vec::new() }
    }

    /// Adds advice.
    #[must_use]
    pub fn with(mut self, advice: Advice) -> Self {
        self.advice.push(advice);
        self
    }
}

impl Explain for Refusal {
    fn explain(&self) -> (Blame, &[Advice]) {
        (Blame::Request, &self.advice)
    }
}

impl Explain for AddressError {}
impl Explain for ConfigError {}
impl Explain for KernelError {}
impl Explain for PlayerError {}
impl Explain for TokenError {}
impl Explain for VariantError {}

impl Explain for io::Error {
    fn explain(&self) -> (Blame, &[Advice]) {
        (if self.kind() == io::ErrorKind::BrokenPipe { Blame::ClosedPipe } else { Blame::System }, &[])
    }
}

impl Explain for Unreadable {
    fn explain(&self) -> (Blame, &[Advice]) {
        (Blame::Resource, &[])
    }
}

impl Explain for Unwritable {
    fn explain(&self) -> (Blame, &[Advice]) {
        match self {
            Self::Refused(..) => (Blame::Request, &[]),
            Self::Failed(_, cause) => cause.explain(),
        }
    }
}

impl Explain for TablesError {
    fn explain(&self) -> (Blame, &[Advice]) {
        (if matches!(self, Self::Pieces(..)) { Blame::Resource } else { Blame::System }, &[])
    }
}

impl Explain for StoreError {
    fn explain(&self) -> (Blame, &[Advice]) {
        match self {
            Self::Location(_) | Self::UrlOption(_) | Self::PostgresOption(_) | Self::Name | Self::NameTaken(_) => {
                (Blame::Request, &[])
            }
            Self::Missing(_) => (Blame::State, &[Advice::MakeDatabase]),
            Self::NoSuchRun(_) => (Blame::State, &[Advice::ListRuns]),
            Self::Open(..) | Self::Refused(..) | Self::Silent => (Blame::Connection, &[]),
            _ => (Blame::Work, &[]),
        }
    }
}

impl Explain for QueryError {
    fn explain(&self) -> (Blame, &[Advice]) {
        match self {
            Self::Writes => (Blame::State, &[Advice::OnlyRead]),
            Self::NotOneStatement | Self::Refused(_) => (Blame::State, &[]),
            Self::Store(cause) => cause.explain(),
            Self::Output(cause) => cause.explain(),
        }
    }
}
