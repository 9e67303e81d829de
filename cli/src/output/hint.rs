//! Commands that the user can paste.

use std::ffi::OsString;
use std::sync::OnceLock;

use blondie_input::shell::Shell;
use blondie_store::Location;

/// What the user has typed to start this program.
pub static TYPED: OnceLock<Vec<OsString>> = OnceLock::new();

fn quote(word: &str) -> String {
    Shell::HERE.quote(word)
}

/// The words of a command line that runs this program the way it was run now.
pub fn program(words: &[&str]) -> Vec<String> {
    let mut line: Vec<_> = TYPED.get().into_iter().flatten().map(|word| quote(&word.to_string_lossy())).collect();
    if std::env::var("CARGO_PKG_NAME").is_ok_and(|package| package == env!("CARGO_PKG_NAME")) {
        line = vec!["cargo run --release --".into()];
    }
    line.extend(words.iter().map(|word| quote(word)));
    line
}

/// A command line that runs this program on the same database.
pub fn command(database: &Location, words: &[&str], operand: Option<&str>) -> String {
    let mut line = program(words);
    let inherited = std::env::var("DATABASE_URL").ok().and_then(|url| url.parse::<Location>().ok());
    if inherited.map_or(Location::DEFAULT.into(), |location| location.to_string()) != database.to_string() {
        line.extend(["--database".into(), quote(&database.to_string())]);
    }
    line.extend(operand.filter(|operand| operand.starts_with('-')).map(|_| "--".into()));
    line.extend(operand.map(quote));
    line.join(" ")
}
