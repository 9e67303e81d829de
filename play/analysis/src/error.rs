//! Why games cannot be reviewed.

use std::path::PathBuf;

/// Why games cannot be reviewed.
#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    /// A player of this kind cannot be the judge.
    #[error("{0} scores no positions; choose a player that searches, such as master")]
    NoSearch(&'static str),
    /// The file has no games.
    #[error("{} has no games in it", .0.display())]
    NoGames(PathBuf),
    /// No game of the file can be replayed.
    #[error("no game of {} could be reviewed", .0.display())]
    NoneReviewed(PathBuf),
    /// Another program has written to a file that was to be annotated in place.
    #[error("{} has changed during the review, and is left as it is", .0.display())]
    Changed(PathBuf),
}
