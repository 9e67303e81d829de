//! Writes files so that whatever goes wrong leaves an earlier one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// A file that the user has named cannot be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Unwritable {
    /// The path is that of a folder.
    #[error("{} is a folder; name a file", .0.display())]
    Folder(PathBuf),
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

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Unwritable {
    |cause| Unwritable::Failed(path.into(), cause)
}

/// Whether a path is a pipe or a device, which is written to and never replaced.
pub fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

/// Finds out before long work, and without touching it, whether a file can be written.
pub fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Unwritable::Folder(path.into()));
    }
    if is_stream(path) { Ok(()) } else { Draft::new(path).map(drop) }
}

/// Writes a whole file.
pub fn replace(path: &Path, write: impl FnOnce(&mut Draft) -> io::Result<()>) -> Result<()> {
    let mut draft = Draft::new(path)?;
    write(&mut draft).map_err(cannot_write(path))?;
    draft.finish()
}

/// A file that takes the place of the one at its path only when it is finished.
pub struct Draft {
    file: BufWriter<File>,
    path: PathBuf,
    /// Where it is until then. A stream has no such place.
    interim: Option<PathBuf>,
}

impl Draft {
    /// An empty draft for this path.
    pub fn new(path: &Path) -> Result<Self> {
        let open = || -> io::Result<Self> {
            if is_stream(path) {
                return Ok(Self { file: BufWriter::new(File::create(path)?), path: path.into(), interim: None });
            }
            // A link stays a link, and a file that may not be written is not replaced either.
            let path = path.canonicalize().unwrap_or_else(|_| path.into());
            let earlier = path.exists().then(|| File::options().append(true).open(&path)?.metadata()).transpose()?;
            let interim = beside(&path, ".part");
            let file = File::create(&interim)?;
            earlier.map(|earlier| file.set_permissions(earlier.permissions()));
            Ok(Self { file: BufWriter::new(file), path, interim: Some(interim) })
        };
        open().map_err(cannot_write(path))
    }

    /// Puts it in its place.
    pub fn finish(mut self) -> Result<()> {
        let finished = self.file.flush().and_then(|()| match &self.interim {
            Some(interim) => self.file.get_ref().sync_all().and_then(|()| fs::rename(interim, &self.path)),
            None => Ok(()),
        });
        finished.map_err(cannot_write(&self.path))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.interim.as_ref().map(fs::remove_file);
    }
}
