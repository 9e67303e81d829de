//! Turns how a command ended into a sentence and an exit code.

use std::io::Write;

use blondie_runs::Blame;

use crate::error::{Interrupted, explain};

/// Exits with 0 for done, 1 for failed, 2 for wrong usage or configuration, and 128 plus the number of a signal.
pub fn with(result: anyhow::Result<()>) -> ! {
    let finished = result.and_then(|()| Ok(std::io::stdout().flush()?));
    std::process::exit(finished.map_or_else(|error| report(&error), |()| 0))
}

/// Says what went wrong, and gives the exit code.
fn report(error: &anyhow::Error) -> i32 {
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
    match crate::logging::is_json() {
        true => tracing::error!("{sentence}"),
        false => crate::output::note(format_args!("error: {sentence}")),
    }
    code
}
