//! Makes the texts that a worker sends safe to keep.

/// The longest name, kernel or panic message that is kept, in characters.
pub(super) const MAX_TEXT: usize = 500;

/// The most that is kept of a model's traceback, in characters.
const MAX_LINES_TEXT: usize = 8000;

/// A worker's text, made fit for a log line and a database.
pub(super) fn tidy(text: &str) -> String {
    text.chars().take(MAX_TEXT).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The end of a worker's text of several lines, made fit for a database. A traceback ends with its cause.
pub(super) fn tidy_lines(text: &str) -> String {
    let skipped = text.chars().count().saturating_sub(MAX_LINES_TEXT);
    text.chars().skip(skipped).map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect()
}
