//! Where a database is.

mod password_file;
mod settings;

use std::fmt;
use std::path::PathBuf;

pub(crate) use settings::{SOCKET_FOLDERS, Server, Settings};

/// What a connection is for. Each allows all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) enum Access {
    Read,
    Write,
    Create,
}

/// A Postgres database or a SQLite file. It displays without its password.
#[derive(Clone)]
pub struct Location(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    Postgres(Box<Settings>),
    /// A file, and the most that may be done to it.
    Sqlite(PathBuf, Access),
}

impl Location {
    /// The SQLite file that is used where no database is named.
    pub const DEFAULT: &str = "blondie.db";

    /// Names the database in a way that does not depend on the current folder. If that folder has been deleted, the
    /// name stays as it is, and only a caller that opens the database gets an error.
    #[must_use]
    pub fn absolute(self) -> Self {
        match self.0 {
            Backend::Sqlite(path, most) => Self(Backend::Sqlite(std::path::absolute(&path).unwrap_or(path), most)),
            Backend::Postgres(_) => self,
        }
    }

    /// The file of a SQLite database.
    pub fn file(&self) -> Option<PathBuf> {
        if let Backend::Sqlite(path, _) = &self.0 { Some(path.clone()) } else { None }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Backend::Sqlite(path, _) => path.display().fmt(f),
            Backend::Postgres(settings) => settings.fmt(f),
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
