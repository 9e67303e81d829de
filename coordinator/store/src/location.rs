//! Where a database is.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use sqlx::postgres::PgConnectOptions;

use crate::StoreError;
use crate::connection::Access;

/// A Postgres database or a SQLite file. It displays without its password.
#[derive(Clone)]
pub struct Location(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    Postgres(Box<PgConnectOptions>),
    /// A file, and the most that may be done to it.
    Sqlite(PathBuf, Access),
}

impl Location {
    /// The SQLite file that is used where no database is named.
    pub const DEFAULT: &str = "blondie.db";
}

impl FromStr for Location {
    type Err = StoreError;

    /// What looks like a mistyped URL is refused without being repeated, since it may hold a password.
    fn from_str(text: &str) -> Result<Self, StoreError> {
        let text = text.trim();
        let lower = text.to_ascii_lowercase();
        if lower.starts_with("postgres://") || lower.starts_with("postgresql://") {
            let broken =
                || StoreError::Location("; this URL does not parse (percent-encode any @ : / ? # in its password)");
            // Such a character would end the password early, and leave the rest of it in the host or the path.
            let after_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
            if let Some((authority, rest)) = after_scheme.split_once(['/', '?', '#'])
                && !authority.contains('@')
                && authority.contains(':')
                && rest.contains('@')
            {
                return Err(broken());
            }
            return Ok(Self(Backend::Postgres(Box::new(text.parse().map_err(|_| broken())?))));
        }
        let prefix = ["sqlite://", "sqlite:"].into_iter().find(|prefix| lower.starts_with(prefix));
        let path = &text[prefix.map_or(0, str::len)..];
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

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Backend::Sqlite(path, _) => path.display().fmt(f),
            Backend::Postgres(options) => {
                let (user, host, port) = (options.get_username(), options.get_host(), options.get_port());
                write!(f, "postgres://{user}@{host}:{port}/{}", options.get_database().unwrap_or_default())
            }
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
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
            "host=db password=sesame",
        ] {
            let shown =
                text.parse::<Location>().map_or_else(|error| error.to_string(), |location| location.to_string());
            assert!(!shown.contains("sesame"), "{text} shows as {shown}");
        }
        assert_eq!("sqlite://my runs.db".parse::<Location>().unwrap().to_string(), "my runs.db");
    }
}
