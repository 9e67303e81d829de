//! The errors that only the command line has, and its words for the libraries' errors.

use blondie_analysis::AnalysisError;
use blondie_coordinator::ServeError;
use blondie_endgame::TablesError;
use blondie_engine::{KernelError, PlayerError};
use blondie_input::save::Unwritable;
use blondie_input::text::Unreadable;
use blondie_matches::{MatchError, NAMED_OPENINGS};
use blondie_methods::ConfigError;
use blondie_players::LineupError;
use blondie_policy::{ArchiveError, SettingsError};
use blondie_proto::TokenError;
use blondie_runs::{Advice, Blame, Explain, NetworkError, Refusal, RunError};
use blondie_store::{QueryError, StoreError};
use blondie_worker::WorkerError;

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

/// What is at fault in an error, and the error's sentence with its advice.
pub fn explain(error: &anyhow::Error) -> (Blame, String) {
    let text = format!("{error:#}");
    macro_rules! explained {
        ($($kind:ty),*) => { None$(.or(error.downcast_ref::<$kind>().map(Explain::explain)))* };
    }
    let of_blondie = explained!(RunError, MatchError, LineupError, NetworkError, Refusal, StoreError, QueryError);
    let of_input = explained!(ConfigError, PlayerError, KernelError, TokenError);
    let of_files = explained!(TablesError, Unreadable, Unwritable, std::io::Error);
    if let Some((blame, advice)) = of_blondie.or(of_input).or(of_files) {
        return (blame, advice.iter().fold(text, advised));
    } else if let Some(ServeError::Unguarded(_)) = error.downcast_ref() {
        return (Blame::Request, text + "; set BLONDIE_TOKEN, or pass --allow-no-token to take any worker");
    }
    let is_usage = error.is::<Usage>()
        || error.is::<SettingsError>()
        || matches!(error.downcast_ref(), Some(AnalysisError::NoSearch(_)))
        || matches!(error.downcast_ref(), Some(ArchiveError::TooLarge(_)))
        || matches!(error.downcast_ref(), Some(ServeError::Tls(_)))
        || matches!(error.downcast_ref(), Some(WorkerError::Address(..)));
    (if is_usage { Blame::Request } else { Blame::Work }, text)
}

/// An error's text with some advice, in flags and commands.
fn advised(text: String, advice: &Advice) -> String {
    match advice {
        Advice::MakeDatabase => text + "; `blondie evolve` makes one, and --database names another",
        Advice::ListRuns => text + "; `blondie run list` shows the runs",
        Advice::OnlyRead => text + ", and `blondie sql` is read-only",
        Advice::RenameOrFork => text + ". Start a new run with another --name, or branch off with `blondie run fork`",
        Advice::RenameOrResume => {
            text + ". Give another --name to start a new run, or give only the run's name to go on"
        }
        Advice::Resume => text + "; this command resumes it with the study",
        Advice::Extend => text + "; `blondie run extend` takes it further",
        Advice::NameLimit => text + ": --generations, --by, --games, --minutes or --plateau",
        Advice::GenerationsAbove(least) => format!("{text}; give --generations above {least}"),
        Advice::Verify => text + "; `blondie run verify` plays it again",
        Advice::SampleEvery(least) => format!("{text}; give --every {least} or more"),
        Advice::NameCurve => text + "; give one with --as",
        Advice::RenameCurve => text + "; give another name with --as",
        Advice::RenameOrReplaceCurve => text + "; give another name with --as, or measure it anew with --replace",
        Advice::PlayHere => text + "; leave out --cluster",
        Advice::CheckFen => format!("--fen: {text}"),
        Advice::CheckOpenings => format!("--openings takes {} or a file, and {text}", NAMED_OPENINGS.join(", ")),
        Advice::CheckVariant => text + "; see --variant",
        Advice::UseLargerBoard => text + "; for a position of 10x10, add --variant international",
    }
}
