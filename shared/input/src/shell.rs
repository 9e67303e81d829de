//! Command lines as this system's shells write them, and the words that start this program again.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

/// Stands for a backslash while a line is split. No command holds one.
const STAND_IN: &str = "\0";

/// The kinds of shell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    /// A backslash protects the next character.
    Posix,
    /// A backslash is part of a path.
    Windows,
}

impl Shell {
    /// The shell of this system.
    pub const HERE: Self = if cfg!(windows) { Self::Windows } else { Self::Posix };

    /// The words of a command, unless a quote is not closed. The path of an existing program needs no quotes for its spaces.
    pub fn split(self, command: &str) -> Option<Vec<String>> {
        let command = command.trim();
        let ends = command.match_indices(' ').map(|(end, _)| end).chain([command.len()]);
        let is_program = |path: &str| path.contains(std::path::is_separator) && Path::new(path).is_file();
        let (program, rest) = command.split_at(ends.take(32).find(|&end| is_program(&command[..end])).unwrap_or(0));
        let words = match self {
            Self::Posix => shlex::split(rest)?,
            Self::Windows => {
                shlex::split(&rest.replace('\\', STAND_IN))?.iter().map(|word| word.replace(STAND_IN, "\\")).collect()
            }
        };
        Some((!program.is_empty()).then(|| program.into()).into_iter().chain(words).collect())
    }

    /// A word as it has to be typed.
    pub fn quote(self, word: &str) -> String {
        let is_plain =
            |c: char| c.is_ascii_alphanumeric() || "-_./:@=".contains(c) || (c, self) == ('\\', Self::Windows);
        match self {
            _ if !word.is_empty() && word.chars().all(is_plain) => word.into(),
            Self::Windows => {
                // Backslashes count double only where a quote follows them.
                let part = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
                format!("\"{}\"", word.split('"').map(part).collect::<Vec<_>>().join("\"\""))
            }
            Self::Posix if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) => format!("\"{word}\""),
            // Only a NUL cannot be quoted, and neither a name nor an argument can hold one.
            Self::Posix => shlex::try_quote(word).unwrap_or_default().into(),
        }
    }
}

static OWN_COMMAND: OnceLock<Vec<OsString>> = OnceLock::new();

/// Names the words that start the `blondie` command, in a process that is an interpreter.
pub fn set_own_command(words: Vec<OsString>) {
    OWN_COMMAND.get_or_init(|| words);
}

/// The `blondie` command, to be given its arguments.
pub fn own_command() -> io::Result<std::process::Command> {
    let Some([program, arguments @ ..]) = OWN_COMMAND.get().map(Vec::as_slice) else {
        return Ok(std::process::Command::new(std::env::current_exe()?));
    };
    let mut command = std::process::Command::new(program);
    command.args(arguments);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_keeps_its_backslashes() {
        let words = Shell::Windows.split(r#"C:\scan\scan.exe hub "D:\my books\" '\\host\a b'"#).unwrap();
        assert_eq!(words, [r"C:\scan\scan.exe", "hub", r"D:\my books\", r"\\host\a b"]);
        assert_eq!(Shell::Posix.split(r"a\ b c").unwrap(), ["a b", "c"]);
        assert_eq!(Shell::Windows.split("\"open"), None);
        let quoted = [r"C:\runs\a.db", r"C:\my runs\", r#"run:"a""#, ""].map(|word| Shell::Windows.quote(word));
        assert_eq!(quoted, [r"C:\runs\a.db", r#""C:\my runs\\""#, r#""run:""a""""#, r#""""#]);
    }

    #[test]
    fn an_existing_program_needs_no_quotes() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("it's my engine").display().to_string();
        std::fs::write(&program, "").unwrap();
        assert_eq!(Shell::HERE.split(&format!("{program} hub 'a b'")).unwrap(), [&program, "hub", "a b"]);
    }
}
