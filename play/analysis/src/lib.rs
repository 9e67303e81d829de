//! The one judge behind hints, the analysis board, `analyse` and `annotate`: what is best in a position, and where a game
//! went wrong.

mod annotation;
mod draws;
mod error;
mod game;
mod inquiry;
mod remarks;
mod reviewer;
mod tables;

pub use annotation::Annotation;
pub use error::AnalysisError;
pub use game::{Fault, Review, Side};
pub use inquiry::Inquiry;
pub use reviewer::{Outlook, Reviewer, win_in_words};
pub use tables::WantedTables;
