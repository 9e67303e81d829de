//! Turns how a command ended into a sentence and an exit code.

use std::io::Write;

use blondie_runs::Blame;

use crate::error::{Interrupted, explain};
use crate::logging::Format;

/// Exits with 0 for done, 1 for failed, 2 for wrong usage or configuration, and 128 plus the number of a signal.
pub fn with(result: anyhow::Result<()>, format: Format) -> ! {
    let finished = result.and_then(|()| Ok(std::io::stdout().flush()?));
    std::process::exit(finished.map_or_else(|error| report(&error, format), |()| 0))
}

/// Says what went wrong, and gives the exit code.
fn report(error: &anyhow::Error, format: Format) -> i32 {
    if let Some(Interrupted { signal }) = error.downcast_ref() {
        return 128 + signal;
    }
    let (blame, sentence) = explain(error);
    let code = match blame {
        // A reader such as `head` has had enough.
        Blame::ClosedPipe => return 0,
        Blame::State | Blame::System | Blame::Connection | Blame::Work => 1,
        Blame::Request | Blame::Resource => 2,
    };
    match format {
        Format::Text => crate::output::note(format_args!("error: {sentence}")),
        Format::Json => tracing::error!("{sentence}"),
    }
    code
}
