//! The folder in which tables are kept, and those of them that this process has checked.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use blondie_draughts::{Position, Variant};

use crate::file::Slice;
use crate::index::{Material, locate};
use crate::tables::without_table;
use crate::{Tables, TablesError, Value};

/// Tells the solver to take a thread for each core.
pub(crate) const ALL_CORES: usize = 0;

/// How far the work of [`Library::prepare`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preparation {
    UnderWay,
    Over,
}

/// A folder of tables.
pub struct Library {
    folder: PathBuf,
    /// Nobody holds this while reading a file or solving.
    known: Mutex<Known>,
    /// Held while a file is read, so that no two threads check the same one.
    reading: Mutex<()>,
}

#[derive(Default)]
pub(crate) struct Known {
    slices: HashMap<(Variant, Material), Arc<Slice>>,
    tables: HashMap<(Variant, u32), Arc<Tables>>,
    /// The files that could not be used when they were last tried.
    unusable: HashSet<PathBuf>,
    /// Each is held by the thread that solves the tables of so many pieces.
    pub solvers: HashMap<(Variant, u32), Arc<Mutex<()>>>,
    pub preparations: HashMap<(Variant, u32), Preparation>,
}

impl Library {
    /// Tables of up to so many pieces are solved unasked where the folder cannot be written, and by [`Self::solve`].
    pub const MOST_IN_MEMORY: u32 = 4;

    /// The tables in this folder, which need not exist yet.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), known: Mutex::default(), reading: Mutex::default() }
    }

    /// The tables in `BLONDIE_TABLES`, or else in the user's cache folder. Players use these.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Library> = LazyLock::new(|| {
            let named = std::env::var_os("BLONDIE_TABLES").filter(|folder| !folder.is_empty()).map(PathBuf::from);
            Library::at(
                named.unwrap_or_else(|| dirs::cache_dir().unwrap_or_else(|| "/.cache".into()).join("blondie/tables")),
            )
        });
        &STANDARD
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder or, before it is made, the nearest one above it.
    fn nearest_folder(&self) -> &Path {
        self.folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."))
    }

    pub(crate) fn path(&self, variant: Variant, material: Material) -> PathBuf {
        self.folder.join(format!("{}-{material}.table", variant.key()))
    }

    pub(crate) fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn solves_in_memory(&self, pieces: u32) -> bool {
        pieces <= Self::MOST_IN_MEMORY && tempfile::tempfile_in(self.nearest_folder()).is_err()
    }

    /// The most pieces for which [`Self::tables`] is expected to work, or 0. It reads no file.
    pub fn available(&self, variant: Variant) -> u32 {
        let small = Self::MOST_IN_MEMORY.min(variant.most_table_pieces());
        let stored = self.stored(variant);
        if stored < small && self.solves_in_memory(small) { small } else { stored }
    }

    /// The most pieces whose tables need no solving, or 0. It reads no file.
    pub fn stored(&self, variant: Variant) -> u32 {
        Self::most_with_all(variant, |material| {
            let path = self.path(variant, material);
            self.known_slice(variant, material).is_some() || path.exists() && !self.known().unusable.contains(&path)
        })
    }

    /// The most pieces whose tables need neither solving nor reading, or 0.
    pub fn loaded(&self, variant: Variant) -> u32 {
        let known = self.known();
        Self::most_with_all(variant, |material| known.slices.contains_key(&(variant, material)))
    }

    /// The most pieces up to which every material is there, or 0.
    fn most_with_all(variant: Variant, is_there: impl Fn(Material) -> bool) -> u32 {
        let is_whole = |&pieces: &u32| Material::all(pieces).into_iter().all(&is_there);
        (2..=variant.most_table_pieces()).take_while(is_whole).last().unwrap_or(0)
    }

    /// The most pieces that any file of a variant has, or 0.
    pub fn begun(&self, variant: Variant) -> u32 {
        let has_a_file =
            |&pieces: &u32| Material::all(pieces).into_iter().any(|material| self.path(variant, material).exists());
        (2..=variant.most_table_pieces()).rfind(has_a_file).unwrap_or(0)
    }

    fn known_slice(&self, variant: Variant, material: Material) -> Option<Arc<Slice>> {
        self.known().slices.get(&(variant, material)).cloned()
    }

    pub(crate) fn remember(&self, variant: Variant, material: Material, slice: Slice) -> Arc<Slice> {
        Arc::clone(self.known().slices.entry((variant, material)).or_insert(Arc::new(slice)))
    }

    /// A slice that this process has already, or else the one in its file, if there is a file.
    pub(crate) fn stored_slice(&self, variant: Variant, material: Material) -> Result<Option<Arc<Slice>>, TablesError> {
        let path = self.path(variant, material);
        let known = self.known_slice(variant, material);
        if known.is_some() || !path.exists() {
            return Ok(known);
        }
        let _reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slice) = self.known_slice(variant, material) {
            return Ok(Some(slice));
        }
        let slice = Slice::open(&path, variant, material).inspect_err(|_| _ = self.known().unusable.insert(path))?;
        Ok(Some(self.remember(variant, material, slice)))
    }

    fn slice(&self, variant: Variant, material: Material) -> Result<Arc<Slice>, TablesError> {
        let pieces = material.pieces();
        let stored = self.stored_slice(variant, material);
        if !matches!(stored, Ok(Some(_))) && self.solves_in_memory(pieces) {
            self.add_lacking(variant, pieces, ALL_CORES)?;
            return self.slice(variant, material);
        }
        stored?.ok_or_else(|| TablesError::Missing(variant, pieces, self.folder.clone()))
    }

    /// Exactly the tables of up to so many pieces. The first call checks each of their files.
    pub fn tables(&self, variant: Variant, pieces: u32) -> Result<Arc<Tables>, TablesError> {
        if let Some(tables) = self.known().tables.get(&(variant, pieces)) {
            return Ok(Arc::clone(tables));
        }
        let mut tables = Tables::empty(variant, pieces)?;
        // The largest come first, so that an error names the build that makes them all.
        for material in Vec::from_iter(tables.materials()).into_iter().rev() {
            tables.insert(material, self.slice(variant, material)?);
        }
        Ok(Arc::clone(self.known().tables.entry((variant, pieces)).or_insert(Arc::new(tables))))
    }

    /// One position's value. It checks only the file that holds it.
    pub fn probe(&self, position: &Position) -> Result<Value, TablesError> {
        let variant = position.variant();
        if let Some(value) = without_table(position) {
            return Ok(value);
        } else if position.piece_count() > variant.most_table_pieces() {
            return Err(TablesError::Pieces(variant, position.piece_count()));
        }
        let (material, place) = locate(position);
        Ok(Value::from_byte(self.slice(variant, material)?.values()[place], variant.goal))
    }
}
