//! Turns how a command ended into a sentence and an exit code.

use std::io::{ErrorKind, Write};

use blondie_coordinator::{NetworkError, QueryError, ServeError, StoreError};
use blondie_draughts::FenError;
use blondie_engine::KernelError;
use blondie_evolution::ConfigError;
use blondie_policy::SettingsError;
use blondie_proto::TokenError;
use blondie_worker::WorkerError;

use crate::logging::Format;

/// The command was asked for something that makes no sense.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// A signal stopped the command before it was done. What to do next has been said.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted {
    pub signal: i32,
}

fn is_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
        || error.is::<ConfigError>()
        || error.is::<FenError>()
        || error.is::<KernelError>()
        || error.is::<TokenError>()
        || error.is::<SettingsError>()
        || matches!(
            error.downcast_ref(),
            Some(NetworkError::Match(_) | NetworkError::Generation(..) | NetworkError::Individual(..))
        )
        || matches!(error.downcast_ref(), Some(StoreError::Location(_) | StoreError::Name | StoreError::NameTaken(_)))
        || matches!(error.downcast_ref(), Some(ServeError::Unguarded(_) | ServeError::Tls(_)))
        || matches!(error.downcast_ref(), Some(WorkerError::Address(..)))
}

/// Whether whoever was reading the output, such as `head`, has had enough.
fn reader_left(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(QueryError::Output(cause)) => Some(cause),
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
