//! Reads the text that names a database.

mod options;
mod syntax;

use std::path::Path;
use std::str::FromStr;

use crate::StoreError;
use crate::location::{Access, Backend, Location, Settings};

impl FromStr for Location {
    type Err = StoreError;

    /// What looks like a mistyped URL is refused without being repeated, since it may hold a password.
    fn from_str(text: &str) -> Result<Self, StoreError> {
        let text = text.trim();
        let lower = text.to_ascii_lowercase();
        let prefix = ["sqlite://", "sqlite:"].into_iter().find(|prefix| lower.starts_with(prefix));
        // A file may have been made under a name such as `user=ann.db`, and its runs must stay within reach.
        if prefix.is_none() && syntax::is_meant_for_postgres(text) && !Path::new(text).is_file() {
            let settings = Settings::read(text, |variable| std::env::var(variable).ok())?;
            return Ok(Self(Backend::Postgres(Box::new(settings))));
        }
        let path = &text[prefix.map_or(0, str::len)..];
        if lower.split_once(':').is_some_and(|(scheme, _)| scheme == "jdbc" || scheme.starts_with("postgres")) {
            return Err(StoreError::Location("; this URL's scheme is not written as postgres:// or postgresql://"));
        }
        let mistyped = path.contains("://") || lower.contains("password=") || path.contains(':') && path.contains('@');
        if path.is_empty() || mistyped || path == ":memory:" || path.starts_with("file:") {
            return Err(StoreError::Location(""));
        }
        match path.split_once('?') {
            // A file may have been made with the options in its name, and its runs must stay within reach.
            Some((file, options)) if options.contains('=') && !Path::new(path).exists() => sqlite_with(file, options),
            _ => Ok(Self(Backend::Sqlite(path.into(), Access::Create))),
        }
    }
}

/// Takes the options of a SQLite URL that can be honoured, and refuses the others by name.
fn sqlite_with(file: &str, options: &str) -> Result<Location, StoreError> {
    if file.is_empty() || file == ":memory:" {
        return Err(StoreError::Location(""));
    }
    let mut most = Access::Create;
    for option in options.split('&').filter(|option| !option.is_empty()) {
        match &*option.to_ascii_lowercase() {
            "mode=ro" => most = Access::Read,
            "mode=rw" => most = Access::Write,
            "mode=rwc" => most = Access::Create,
            // Whether connections share a cache changes no result.
            "cache=shared" | "cache=private" => {}
            _ => return Err(StoreError::UrlOption(option.split('=').next().unwrap_or_default().into())),
        }
    }
    Ok(Location(Backend::Sqlite(file.into(), most)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_shows_the_password() {
        for text in [
            "postgres://ann:sesame@db/runs",
            "postgresql://db/runs?user=ann&password=sesame",
            "postgres://ann:12/sesame@db/runs",
            "postgres://ann:open#sesame@db/runs",
            "postgres://ann:open@sesame@db/runs",
            "postgres://ann:sesame@db:port/runs",
            "postgress://ann:sesame@db/runs",
            "postgres:/ann:sesame@db/runs",
            "postgres://ann:open@12/sesame@db/runs",
            "postgres://ann:12/open?sesame@db/runs",
            "postgres://ann:12/open?sesame=x@db/runs",
            "postgres://ann:sesame/runs",
            "postgres://db/runs&password=sesame",
            "postgres://db/runs?password=open&sesame=1",
            "postgres://db/runs?sslpassword=sesame",
            "postgres://db/runs?passwd=sesame",
            "jdbc:postgresql://db/runs?password=sesame",
            "host=db password=sesame",
            "host=db password=open sesame",
            "host=db password=open sesame user=ann",
            "host=db;password=sesame",
            "dbname=postgres://ann:sesame@db/runs",
        ] {
            let shown =
                text.parse::<Location>().map_or_else(|error| error.to_string(), |location| location.to_string());
            assert!(!shown.contains("sesame"), "{text} shows as {shown}");
        }
    }

    #[test]
    fn only_the_name_of_a_file_is_taken_for_one() {
        let is_file = |text: &str| matches!(text.parse(), Ok(Location(Backend::Sqlite(..))));
        for text in ["my runs.db", "lr=0.1.db", "postgres.db", "sqlite://my runs.db", "sqlite:user=ann.db"] {
            assert!(is_file(text), "{text}");
        }
        for text in
            ["dbname=runs", "host = db", "service=lab", "odd=1 port=5", "postgres:runs", "postgresql+psycopg://db"]
        {
            assert!(!is_file(text), "{text}");
        }
    }
}
