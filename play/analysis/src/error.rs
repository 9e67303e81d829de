//! Why games cannot be reviewed.

use std::path::PathBuf;

/// Why games cannot be reviewed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum AnalysisError {
    #[error("{0} scores no positions; choose a player that searches, such as master")]
    NoSearch(&'static str),
    #[error("{} has no games in it", .0.display())]
    NoGames(PathBuf),
    #[error("no game of {} could be reviewed", .0.display())]
    NoneReviewed(PathBuf),
    /// Another program has written to a file that was to be annotated in place.
    #[error("{} has changed during the review, and is left as it is", .0.display())]
    Changed(PathBuf),
}
