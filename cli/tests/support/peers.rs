//! What the tests need from outside the project: Python's libraries, and the public game files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::site::{BLONDIE, Site};

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A script of the project in the Python that `scripts/test.sh` sets up. It finds the binary in `$BLONDIE`.
pub fn python(site: &Site, script: &str) -> Command {
    let python = std::env::var("BLONDIE_TEST_PYTHON").unwrap_or_else(|_| format!("{ROOT}/target/python/bin/python"));
    assert!(Path::new(&python).exists(), "{python} is missing; run the tests with scripts/test.sh");
    let mut command = Command::new(python);
    command.arg("-B").arg(format!("{ROOT}/{script}")).current_dir(site.folder.path());
    command.env("BLONDIE", BLONDIE).env_remove("DATABASE_URL");
    command.env("BLONDIE_TABLES", site.path("tables"));
    command
}

/// [`python`] with the older pydraughts that lidraughts-bot pins.
pub fn bots_python(site: &Site, script: &str) -> Command {
    let mut command = python(site, script);
    command.env("PYTHONPATH", format!("{ROOT}/target/bots-pydraughts"));
    command
}

/// The folder of public game files. CI requires it, and elsewhere a test says that it is skipped.
pub fn data() -> Option<PathBuf> {
    let folder = std::env::var_os("BLONDIE_TEST_DATA").map_or(Path::new(ROOT).join("../shared/data"), PathBuf::from);
    if folder.is_dir() {
        return Some(folder);
    }
    assert!(std::env::var_os("CI").is_none(), "CI needs the game files in {}", folder.display());
    // The harness would keep `eprintln!` to itself.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let notice = format!("SKIPPED {test}: there are no game files in {}\n", folder.display());
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    None
}
