//! An external engine as the user names it: what to start, and the terms on which it plays.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use blondie_engine::{Clock, PlayerOption, PlayerSource, PlayerSpec, SearchSettings};
use blondie_input::shell::{Shell, own_command};

use crate::remote;

/// The subcommand under which the running program has to call [`crate::checkerboard::host`], with the library's path after it.
pub const HOST_COMMAND: &str = "checkerboard-host";

/// Why a program cannot play at all.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum ProgramError {
    #[error("{0:?} is not a command: a quote is not closed")]
    Command(String),
    #[error(
        "{0:?} is not an option of hub; it takes move-time=SECONDS, depth=N and timeout=SECONDS, each up to 3600, and nodes=N, clock=[MOVES/]SECONDS[+INCREMENT], dir=FOLDER and param.NAME=VALUE"
    )]
    Option(String),
    #[error(
        "{0:?} is not an option of cb; it takes move-time=SECONDS and timeout=SECONDS, each up to 3600, and clock=[MOVES/]SECONDS[+INCREMENT], dir=FOLDER and param.NAME=VALUE"
    )]
    LibraryOption(String),
    #[error(
        "dxp cannot take {0:?}; it takes timeout=SECONDS, and clock=SECONDS or clock=MOVES/SECONDS. DXP counts whole minutes, and has up to 999 moves and no increment, as in clock=75/60"
    )]
    RemoteOption(String),
    #[error("{0:?} is not an address; write dxp:HOST:PORT, such as dxp:127.0.0.1:27531")]
    Address(String),
    #[error("there is no folder {0:?}")]
    Folder(PathBuf),
    #[error("cannot start {0:?}: {1}")]
    Start(String, io::Error),
    #[error("the engine {0:?} did not start: {1}")]
    Unready(String, String),
}

#[derive(Clone, Hash)]
enum Source {
    /// A program and its arguments.
    Command(Vec<String>),
    Library(String),
    /// The host and port of a program that speaks DXP.
    Remote(String),
}

/// An engine, and the terms on which it plays.
#[derive(Clone, Hash)]
pub struct Program {
    source: Source,
    folder: Option<PathBuf>,
    /// The engine's own settings, by name.
    pub(crate) settings: Vec<(String, String)>,
    pub(crate) depth: Option<u32>,
    pub(crate) nodes: Option<u32>,
    /// The engine's time for a move.
    pub move_time: Option<Duration>,
    /// The engine's time for a game.
    pub clock: Option<Clock>,
    /// How long the engine may take to start, and over its time for a move, if the user has said so.
    pub(crate) timeout: Option<Duration>,
}

impl Program {
    /// The engine that a name stands for, if that is `hub:COMMAND`, `cb:LIBRARY` or `dxp:HOST:PORT`. A command is split as
    /// a shell would, but no shell runs it.
    pub fn named(spec: &PlayerSpec) -> Result<Option<Self>, ProgramError> {
        let source = match &spec.source {
            PlayerSource::Hub(command) => {
                let words = Shell::HERE.split(command).filter(|words| !words.is_empty());
                Source::Command(words.ok_or_else(|| ProgramError::Command(command.into()))?)
            }
            PlayerSource::CheckerBoard(library) => Source::Library(library.into()),
            PlayerSource::Dxp(address) => {
                Source::Remote(remote::with_port(address).ok_or_else(|| ProgramError::Address(address.into()))?)
            }
            _ => return Ok(None),
        };
        let (folder, settings, depth, nodes, move_time, clock, timeout) = Default::default();
        let mut program = Self { source, folder, settings, depth, nodes, move_time, clock, timeout };
        for option in PlayerOption::all(&spec.options) {
            program.take(&option).ok_or_else(|| match program.source {
                Source::Command(_) => ProgramError::Option(option.text.into()),
                Source::Library(_) => ProgramError::LibraryOption(option.text.into()),
                Source::Remote(_) => ProgramError::RemoteOption(option.text.into()),
            })?;
        }
        if program.is_remote() {
            program.clock.get_or_insert(remote::USUAL_CLOCK);
        }
        if program.depth.or(program.nodes).is_none() && program.clock.is_none() {
            program.move_time.get_or_insert(Duration::from_millis(100));
        }
        Ok(Some(program))
    }

    fn take(&mut self, PlayerOption { text, key, value, .. }: &PlayerOption<'_>) -> Option<()> {
        let within = |least: f64, most: f64| value.parse().ok().filter(|number| (least..=most).contains(number));
        let is_hub = !self.is_library();
        match &**key {
            "timeout" => self.timeout = Some(Duration::from_secs_f64(within(0.001, 3600.0)?)),
            "clock" => {
                self.clock = Some(value.parse().ok().filter(|&clock| !self.is_remote() || remote::can_carry(clock))?)
            }
            _ if self.is_remote() => return None,
            "move-time" | "movetime" | "time" => self.move_time = Some(Duration::from_secs_f64(within(1e-5, 3600.0)?)),
            "depth" if is_hub => self.depth = Some(within(1.0, 3600.0)? as u32),
            "nodes" if is_hub => self.nodes = Some(within(1.0, SearchSettings::MAX_NODES.into())? as u32),
            "dir" => self.folder = Some(value.into()),
            // The name keeps its letter case. The protocol has no way to write a quote.
            _ if key.starts_with("param.") && !text.contains('"') => {
                let name = text["param.".len()..].split_once('=')?.0.trim();
                self.settings.push((name.into(), (*value).into()));
            }
            _ => return None,
        }
        Some(())
    }

    /// A number that equal programs share.
    pub fn id(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    /// Each file that a word of the engine's command or the value of a setting names, here or in its folder.
    pub fn files(&self) -> Vec<PathBuf> {
        let words = match &self.source {
            Source::Command(words) => &words[..],
            Source::Library(library) => std::slice::from_ref(library),
            Source::Remote(_) => &[],
        };
        let words = words.iter().chain(self.settings.iter().map(|(_, value)| value));
        let places = |word: &String| [word.into(), self.folder.clone().unwrap_or_default().join(word)];
        words.flat_map(places).filter(|path| path.is_file()).collect()
    }

    /// Whether the engine is a library with CheckerBoard's interface.
    pub(crate) fn is_library(&self) -> bool {
        matches!(self.source, Source::Library(_))
    }

    /// Whether the engine runs by itself, and is called over DXP.
    pub fn is_remote(&self) -> bool {
        matches!(self.source, Source::Remote(_))
    }

    /// The program, the library or the address.
    pub(crate) fn name(&self) -> &str {
        match &self.source {
            Source::Command(words) => &words[0],
            Source::Library(name) | Source::Remote(name) => name,
        }
    }

    /// The file of that name in the engine's folder, or else in the current one.
    fn file(&self) -> io::Result<OsString> {
        let inside = self.folder.as_ref().map(|folder| folder.join(self.name())).filter(|path| path.is_file());
        Ok(std::path::absolute(inside.unwrap_or_else(|| self.name().into()))?.into())
    }

    /// What starts a process that speaks Hub. A remote engine has none.
    pub(crate) fn command(&self) -> Result<Command, ProgramError> {
        let failure = |error| ProgramError::Start(self.name().into(), error);
        let file = || self.file().map_err(failure);
        let is_on_the_path = Path::new(self.name()).file_name() == Some(self.name().as_ref());
        let mut command;
        if let Source::Command(words) = &self.source {
            command = Command::new(if is_on_the_path { self.name().into() } else { file()? });
            command.args(&words[1..]);
        } else {
            command = own_command().map_err(failure)?;
            command.arg(HOST_COMMAND).arg(file()?);
        }
        match &self.folder {
            Some(folder) if !folder.is_dir() => return Err(ProgramError::Folder(folder.clone())),
            Some(folder) => _ = command.current_dir(folder),
            None => {}
        }
        Ok(command)
    }
}
