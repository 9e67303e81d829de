//! The one way to write an output. Whatever goes wrong leaves an earlier file whole.
//!
//! A file is replaced only if the user has named it, and never if it is one of the command's inputs or a database.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use file_id::get_file_id;
use tempfile::TempPath;

/// What SQLite adds to a database's name for the files that belong to it.
const DATABASE_ENDINGS: [&str; 4] = ["", "-wal", "-shm", "-journal"];

/// The most links that are followed from one name.
const MOST_LINKS: usize = 40;

/// Why a file cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum Unwritable {
    /// Writing there would destroy something, as the text says.
    #[error("{} {}; name another file", .0.display(), .1)]
    Refused(PathBuf, &'static str),
    /// The system would not take the file.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Failed(PathBuf, io::Error),
}

type Result<T> = std::result::Result<T, Unwritable>;

/// A path with something added to its name.
pub fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// Where a path leads, even if there is no file there yet.
fn resolved(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let end = std::iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS).last();
    let in_real_folder = |end: PathBuf| Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?));
    end.and_then(in_real_folder).unwrap_or_else(|| path.into())
}

/// Whether two paths lead to one file. It opens neither, since closing a database would drop this process's locks on it.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match (get_file_id(one), get_file_id(other)) {
        (Ok(one), Ok(other)) => one == other,
        _ => resolved(one) == resolved(other),
    }
}

fn is_part_of_a_database(path: &Path) -> bool {
    let is_database = |path: &Path| {
        let mut header = [0; 16];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
            && &header == b"SQLite format 3\0"
    };
    let name = resolved(path).to_string_lossy().into_owned();
    DATABASE_ENDINGS.iter().filter_map(|ending| name.strip_suffix(ending)).any(|stem| is_database(stem.as_ref()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    StandardOutput,
    /// A pipe or a device, which is written to and never replaced.
    Stream,
    /// A file that the user has named.
    Named,
    /// The first free name that is like the path.
    Unnamed,
}

/// Where a result is to go.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    target: Target,
}

impl Output {
    /// The file that the user has named, or standard output for `-`. It finds out now, before any long work, whether
    /// that can be written. `inputs` are the files that the command reads, with `-` for standard input.
    pub fn named(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let is_stream = path.metadata().is_ok_and(|found| !found.is_file());
        let is_input = |input: &PathBuf| is_same_file(path, if input == "-" { "/dev/stdin".as_ref() } else { input });
        let refuse = |problem| Err(Unwritable::Refused(path.into(), problem));
        let target = match () {
            () if path == "-" || path == "/dev/stdout" => Target::StandardOutput,
            () if path.is_dir() => return refuse("is a folder"),
            () if is_stream => Target::Stream,
            () if inputs.iter().any(is_input) => return refuse("is one of the files that this command uses"),
            () => Target::Named,
        };
        let output = Self { path: path.into(), target };
        if target == Target::Named {
            output.draft()?;
        }
        Ok(output)
    }

    /// A file whose name Blondie has made up. If another has that name, this one gets a number, as in `games-2.pdn`.
    pub fn unnamed(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), target: Target::Unnamed }
    }

    /// [`Self::named`] if the user has given a path, and otherwise [`Self::unnamed`].
    pub fn named_or(path: Option<&Path>, default: impl Into<PathBuf>, inputs: &[PathBuf]) -> Result<Self> {
        path.map_or_else(|| Ok(Self::unnamed(default)), |path| Self::named(path, inputs))
    }

    /// The name that was given or made up.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this is standard output.
    pub fn is_standard_output(&self) -> bool {
        self.target == Target::StandardOutput
    }

    /// Whether what is written cannot be taken back.
    pub fn is_stream(&self) -> bool {
        matches!(self.target, Target::StandardOutput | Target::Stream)
    }

    /// The error for a failure to write this output.
    pub fn failure(&self, cause: io::Error) -> Unwritable {
        Unwritable::Failed(self.path.clone(), cause)
    }

    fn check_replaceable(&self) -> Result<()> {
        if self.target == Target::Named && is_part_of_a_database(&self.path) {
            return Err(Unwritable::Refused(self.path.clone(), "is a database, or a part of one"));
        }
        Ok(())
    }

    /// An empty draft of this output.
    pub fn draft(&self) -> Result<Draft> {
        self.check_replaceable()?;
        let open = || -> io::Result<(Box<dyn Write + Send>, _)> {
            Ok(match self.target {
                Target::StandardOutput => (Box::new(io::stdout()), None),
                Target::Stream => (Box::new(File::create(&self.path)?), None),
                Target::Named | Target::Unnamed => {
                    let interim = self.interim()?;
                    (Box::new(interim.0.try_clone()?), Some(interim))
                }
            })
        };
        let (out, interim) = open().map_err(|cause| self.failure(cause))?;
        Ok(Draft { output: self.clone(), out: BufWriter::new(out), interim })
    }

    /// A link stays a link, so the file is where that leads.
    fn place(&self) -> PathBuf {
        if self.target == Target::Named { resolved(&self.path) } else { self.path.clone() }
    }

    /// A new file in the same folder, under a name that no other command has.
    fn interim(&self) -> io::Result<(File, TempPath)> {
        let place = self.place();
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let folder = place.parent().unwrap_or(&place);
        let (file, path) =
            tempfile::Builder::new().prefix("blondie-").suffix(".part").make_in(folder, create)?.into_parts();
        if self.target == Target::Named && place.exists() {
            // A file that may not be written is not replaced either.
            let earlier = File::options().append(true).open(&place)?.metadata()?;
            let _ = file.set_permissions(earlier.permissions());
        }
        Ok((file, path))
    }

    /// Writes the whole file, and gives its path.
    pub fn write(&self, write: impl FnOnce(&mut Draft) -> io::Result<()>) -> Result<PathBuf> {
        let mut draft = self.draft()?;
        write(&mut draft).map_err(|cause| self.failure(cause))?;
        draft.finish()
    }

    /// Adds to the end of a file that the user has named, or writes any other. Gives its path.
    pub fn append(&self, bytes: &[u8]) -> Result<PathBuf> {
        if self.target != Target::Named {
            return self.write(|draft| draft.write_all(bytes));
        }
        self.check_replaceable()?;
        let file = File::options().create(true).append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(bytes)).map_err(|cause| self.failure(cause))?;
        Ok(self.path.clone())
    }
}

/// A file that takes its place only when it is finished. A stream gets its bytes as they come.
pub struct Draft {
    output: Output,
    out: BufWriter<Box<dyn Write + Send>>,
    /// Where the draft is until it is finished.
    interim: Option<(File, TempPath)>,
}

impl Draft {
    /// Puts the file in its place, and gives its path.
    pub fn finish(self) -> Result<PathBuf> {
        self.publish().map(|(path, _)| path)
    }

    /// [`Self::finish`], which also gives the file, open at its end. That stays this draft's own, whoever takes the name.
    pub fn publish(mut self) -> Result<(PathBuf, Option<File>)> {
        let output = &self.output;
        output.check_replaceable()?;
        self.out.flush().map_err(|cause| output.failure(cause))?;
        let Some((file, interim)) = self.interim else { return Ok((output.path.clone(), None)) };
        let placed = file.sync_all().and_then(|()| match output.target {
            Target::Unnamed => take_free_name(interim, &output.path),
            _ => Ok(interim.persist(output.place()).map(|()| output.path.clone())?),
        });
        Ok((placed.map_err(|cause| output.failure(cause))?, Some(file)))
    }
}

/// A name is as good as free if its file has the same bytes, so a repeated command adds no file.
fn take_free_name(mut interim: TempPath, wanted: &Path) -> io::Result<PathBuf> {
    let mut name = wanted.to_owned();
    for number in 2.. {
        match interim.persist_noclobber(&name) {
            Ok(()) => break,
            Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => interim = refusal.path,
            Err(refusal) => return Err(refusal.error),
        }
        if have_same_bytes(&interim, &name).unwrap_or(false) {
            break;
        }
        let ending = wanted.extension().unwrap_or_default().to_string_lossy();
        name = beside(&wanted.with_extension(""), &format!("-{number}.{ending}"));
    }
    Ok(name)
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let hash = |path| Ok::<_, io::Error>(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize());
    Ok(other.is_file() && fs::metadata(one)?.len() == fs::metadata(other)?.len() && hash(one)? == hash(other)?)
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_taken_gets_a_number_unless_its_file_is_the_same() {
        let folder = tempfile::tempdir().unwrap();
        let output = Output::unnamed(folder.path().join("games.pdn"));
        let names = ["one", "two", "one", "six", "two"].map(|text| output.append(text.as_bytes()).unwrap());
        let expected = ["games.pdn", "games-2.pdn", "games.pdn", "games-3.pdn", "games-2.pdn"];
        assert_eq!(names, expected.map(|name| folder.path().join(name)));
        assert_eq!(fs::read_to_string(&names[0]).unwrap(), "one");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }

    #[test]
    fn two_drafts_of_one_file_do_not_mix() {
        let folder = tempfile::tempdir().unwrap();
        let output = Output::named(&folder.path().join("out.pdn"), &[]).unwrap();
        let mut slow = output.draft().unwrap();
        slow.write_all(b"the slow one").and_then(|()| slow.flush()).unwrap();
        output.write(|quick| quick.write_all(b"quick")).unwrap();
        assert_eq!(fs::read_to_string(output.path()).unwrap(), "quick");
        assert_eq!(fs::read_to_string(slow.finish().unwrap()).unwrap(), "the slow one");
    }

    #[cfg(unix)]
    #[test]
    fn an_input_and_a_database_are_refused_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::create_dir(at("inner")).unwrap();
        fs::write(at("book.pdn"), "1. 11-15").unwrap();
        fs::write(at("runs.bak"), b"SQLite format 3\0 and its pages").unwrap();
        fs::hard_link(at("book.pdn"), at("hard.pdn")).unwrap();
        for (link, target) in [("soft.pdn", "book.pdn"), ("runs.svg", "runs.bak"), ("ahead.svg", "later.db")] {
            std::os::unix::fs::symlink(target, at(link)).unwrap();
        }
        let inputs = [at("book.pdn"), at("later.db")];
        let of_inputs = ["book.pdn", "inner/../book.pdn", "hard.pdn", "soft.pdn", "inner/../later.db", "ahead.svg"];
        for name in of_inputs.into_iter().chain(["runs.bak", "runs.svg", "runs.bak-wal", "runs.bak-shm", "inner"]) {
            assert!(matches!(Output::named(&at(name), &inputs), Err(Unwritable::Refused(..))), "{name}");
        }
        Output::named(&at("ahead.svg"), &[]).unwrap().write(|draft| draft.write_all(b"picture")).unwrap();
        assert!(at("ahead.svg").is_symlink() && at("later.db").is_file());
    }
}
