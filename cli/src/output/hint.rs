//! Commands that the user can paste.

use blondie_store::Location;

fn quote(word: &str) -> String {
    // Only a NUL cannot be quoted, and neither a name nor an argument can hold one.
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@=".contains(c));
    match word {
        _ if is_plain => word.into(),
        _ if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) => format!("\"{word}\""),
        _ => shlex::try_quote(word).unwrap_or_default().into(),
    }
}

/// The words of a command line that runs this program the way it was run now.
pub fn program(words: &[&str]) -> Vec<String> {
    let program = std::env::args_os().next().unwrap_or_default();
    let through_cargo = std::env::var("CARGO_PKG_NAME").is_ok_and(|package| package == env!("CARGO_PKG_NAME"));
    let mut line =
        vec![if through_cargo { "cargo run --release --".into() } else { quote(&program.to_string_lossy()) }];
    line.extend(words.iter().map(|word| quote(word)));
    line
}

/// Such a command line, on the same database.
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
