//! Turns how a command ended into a sentence and an exit code.

use std::io::{ErrorKind, Write};

use blondie_analysis::AnalysisError;
use blondie_coordinator::ServeError;
use blondie_engine::{KernelError, TablesError};
use blondie_input::save::Unwritable;
use blondie_input::text::Unreadable;
use blondie_matches::MatchError;
use blondie_methods::ConfigError;
use blondie_players::LineupError;
use blondie_policy::{ArchiveError, SettingsError};
use blondie_proto::TokenError;
use blondie_runs::{NetworkError, RunError};
use blondie_store::{QueryError, StoreError};
use blondie_worker::WorkerError;

use crate::error::{Interrupted, Usage, of_run, of_store};
use crate::logging::Format;

fn is_no_such_network(error: &NetworkError) -> bool {
    matches!(error, NetworkError::Match(_) | NetworkError::Generation(..) | NetworkError::Individual(..))
}

fn is_usage(error: &anyhow::Error) -> bool {
    let is_refused = |error: &RunError| match error {
        RunError::Network(error) => is_no_such_network(error),
        RunError::Tables(error) => matches!(error, TablesError::Pieces(..)),
        RunError::Unwritable(error) => matches!(error, Unwritable::Refused(..)),
        RunError::Store(_)
        | RunError::Ended(_)
        | RunError::Output(_)
        | RunError::NotRunning(..)
        | RunError::Done(_)
        | RunError::MatchFailed(_) => false,
        _ => true,
    };
    error.is::<Usage>()
        || error.is::<Unreadable>()
        || matches!(error.downcast_ref(), Some(Unwritable::Refused(..)))
        || of_run(error).map_or(error.is::<LineupError>() || error.is::<MatchError>(), is_refused)
        || matches!(error.downcast_ref(), Some(AnalysisError::NoSearch(_)))
        || matches!(error.downcast_ref(), Some(ArchiveError::TooLarge(_)))
        || error.is::<ConfigError>()
        || matches!(error.downcast_ref(), Some(TablesError::Pieces(..)))
        || error.is::<KernelError>()
        || error.is::<TokenError>()
        || error.is::<SettingsError>()
        || error.downcast_ref().is_some_and(is_no_such_network)
        || matches!(
            of_store(error),
            Some(
                StoreError::Location(_)
                    | StoreError::UrlOption(_)
                    | StoreError::PostgresOption(_)
                    | StoreError::Name
                    | StoreError::NameTaken(_)
            )
        )
        || matches!(error.downcast_ref(), Some(ServeError::Unguarded(_) | ServeError::Tls(_)))
        || matches!(error.downcast_ref(), Some(WorkerError::Address(..)))
}

/// Whether whoever was reading the output, such as `head`, has had enough.
fn reader_left(error: &anyhow::Error) -> bool {
    let cause = match (error.downcast_ref(), of_run(error), error.downcast_ref()) {
        (Some(QueryError::Output(cause)), ..)
        | (_, Some(RunError::Output(cause) | RunError::Unwritable(Unwritable::Failed(_, cause))), _)
        | (.., Some(Unwritable::Failed(_, cause))) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

/// Exits with 0 for done, 1 for failed, 2 for wrong usage or configuration, and 128 plus the number of a signal.
pub fn with(result: anyhow::Result<()>, format: Format) -> ! {
    let code = match result.and_then(|()| Ok(std::io::stdout().flush()?)) {
        Ok(()) => 0,
        Err(error) if reader_left(&error) => 0,
        Err(error) => match error.downcast_ref() {
            Some(Interrupted { signal }) => 128 + signal,
            None => {
                match format {
                    Format::Text => crate::output::note(format_args!("error: {error:#}")),
                    Format::Json => tracing::error!("{error:#}"),
                }
                1 + i32::from(is_usage(&error))
            }
        },
    };
    std::process::exit(code)
}
