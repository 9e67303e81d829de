//! A slice's values, in memory or in a file.
//!
//! A file has 16 bytes that say what it is, a BLAKE3 hash of those and of the values, and then a byte for each place.
//! The hash also covers any rules that have no code.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use blondie_draughts::Variant;
use memmap2::Mmap;

use crate::TablesError;
use crate::index::Material;

const MAGIC: &[u8; 10] = b"blondie-tb";
const VERSION: u8 = 1;
const TITLE_BYTES: usize = 16;
pub(crate) const HEADER_BYTES: usize = TITLE_BYTES + blake3::OUT_LEN;

pub(crate) enum Slice {
    InMemory(Vec<u8>),
    Mapped(Mmap, PathBuf),
}

fn title(variant: Variant, Material(counts): Material) -> Vec<u8> {
    // The side alone tells the first two variants apart, and the checksum those from files.
    let code = variant.board.side as u8 + 16 * variant.code().map_or(15, |code| code.saturating_sub(1));
    [&MAGIC[..], &[VERSION, code], &counts].concat()
}

fn checksum(variant: Variant, title: &[u8], values: &[u8]) -> [u8; blake3::OUT_LEN] {
    let rules = if variant.code().is_some() { "" } else { variant.content() };
    blake3::Hasher::new().update(title).update(rules.as_bytes()).update(values).finalize().into()
}

pub(crate) fn damaged(path: &Path, variant: Variant, material: Material, cause: impl ToString) -> TablesError {
    TablesError::Damaged { path: path.into(), cause: cause.to_string(), variant, pieces: material.pieces() }
}

pub(crate) fn system(path: &Path) -> impl FnOnce(io::Error) -> TablesError {
    |error| TablesError::System(path.into(), error.to_string())
}

impl Slice {
    #[inline(always)]
    pub fn values(&self) -> &[u8] {
        match self {
            Self::InMemory(values) => values,
            Self::Mapped(bytes, _) => &bytes[HEADER_BYTES..],
        }
    }

    /// Maps a file, and reads all of it once to check it.
    pub fn open(path: &Path, variant: Variant, material: Material) -> Result<Self, TablesError> {
        let file = File::open(path).map_err(system(path))?;
        // SAFETY: Blondie never changes a table in place. It renames a new file over it, which leaves a mapping as it is.
        #[allow(unsafe_code)]
        let bytes = unsafe { Mmap::map(&file) }.map_err(system(path))?;
        let title = title(variant, material);
        let length = HEADER_BYTES + material.places(variant);
        let cause = match bytes.strip_prefix(MAGIC) {
            Some([version, ..]) if *version > VERSION => return Err(TablesError::Newer(path.into())),
            _ if bytes.len() != length => format!("it has {} bytes, and should have {length}", bytes.len()),
            _ if !bytes.starts_with(&title) => "it is not the table that its name says".into(),
            _ if bytes[TITLE_BYTES..HEADER_BYTES] != checksum(variant, &title, &bytes[HEADER_BYTES..]) => {
                "its checksum is wrong".into()
            }
            _ => return Ok(Self::Mapped(bytes, path.into())),
        };
        Err(damaged(path, variant, material, cause))
    }

    /// Writes a file, which gets its name only once it is whole. The writers of one folder take turns.
    pub fn save(path: &Path, variant: Variant, material: Material, values: &[u8]) -> Result<(), TablesError> {
        let title = title(variant, material);
        let draft = path.with_extension("part");
        let lock = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            let lock = File::create(path.with_file_name("save.lock"))?;
            lock.lock().map(|()| lock)
        };
        let _lock = lock().map_err(system(path))?;
        let write = || {
            let mut file = File::create(&draft)?;
            [&title[..], &checksum(variant, &title, values), values]
                .into_iter()
                .try_for_each(|bytes| file.write_all(bytes))?;
            file.sync_all()?;
            fs::rename(&draft, path)
        };
        write().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(system(path))
    }
}
