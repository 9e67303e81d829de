//! The log, on standard error, and the progress bar that shares it.

use std::io::Write;
use std::sync::{LazyLock, OnceLock};

use blondie_input::text::printable;
use indicatif::MultiProgress;
use tracing::Level;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// Every progress bar is added to this, so that a log line goes above the bar and not through it.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One object a line
    Json,
}

static FORMAT: OnceLock<Format> = OnceLock::new();

/// Whether the log has been started, and as JSON.
pub fn is_json() -> bool {
    FORMAT.get() == Some(&Format::Json)
}

struct AboveTheBars;

impl Write for AboveTheBars {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        // A log that nobody reads any more is no reason to stop.
        let _ = BARS.suspend(|| std::io::stderr().write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn start(format: Format, level: Level) {
    let filter = blondie_runs::log_filter(level);
    let log = tracing_subscriber::fmt().with_max_level(Level::TRACE).with_writer(|| AboveTheBars).with_target(false);
    match FORMAT.get_or_init(|| format) {
        Format::Text => log.with_ansi(false).finish().with(filter).init(),
        Format::Json => log.json().flatten_event(true).finish().with(filter).init(),
    }
}

/// Logs some sentences as warnings.
pub fn warn(sentences: impl IntoIterator<Item = String>) {
    sentences.into_iter().for_each(|sentence| tracing::warn!("{sentence}"));
}
