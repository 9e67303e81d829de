//! The folder in which tables are kept, and those of them that this process has checked.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use blondie_draughts::{Position, Variant, VariantName};

use crate::file::Slice;
use crate::index::{Material, locate};
use crate::tables::without_table;
use crate::{Tables, TablesError, Value};

/// A folder of tables.
pub struct Library {
    folder: PathBuf,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    slices: HashMap<(VariantName, Material), Arc<Slice>>,
    tables: HashMap<(VariantName, u32), Arc<Tables>>,
    /// The files that could not be used when they were last tried.
    unusable: HashSet<PathBuf>,
}

impl Known {
    fn add_solved(&mut self, variant: VariantName, pieces: u32) -> Result<(), TablesError> {
        // The caller holds the library's lock, for which the threads of its own pool may be waiting. And a thread of a pool
        // that waits takes on other jobs, which may want that lock too.
        let solve = || Tables::in_memory(variant, pieces);
        let apart = || rayon::ThreadPoolBuilder::new().build().map_or_else(|_| solve(), |pool| pool.install(solve));
        let solved = std::thread::scope(|scope| scope.spawn(apart).join());
        let solved = solved.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        self.slices.extend(solved.materials().filter_map(|own| Some(((variant, own), Arc::clone(solved.slice(own)?)))));
        Ok(())
    }
}

impl Library {
    /// Tables of up to so many pieces are solved in memory where the folder cannot be written, or [`Self::solve`] asks.
    pub const MOST_IN_MEMORY: u32 = 4;

    /// The tables in this folder, which need not exist yet.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), known: Mutex::default() }
    }

    /// Those in `BLONDIE_TABLES`, or else in the user's cache folder. Players use these.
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
    pub fn nearest_folder(&self) -> &Path {
        self.folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."))
    }

    pub(crate) fn path(&self, variant: VariantName, material: Material) -> PathBuf {
        self.folder.join(format!("{variant}-{material}.table"))
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn solves_in_memory(&self, pieces: u32) -> bool {
        pieces <= Self::MOST_IN_MEMORY && tempfile::tempfile_in(self.nearest_folder()).is_err()
    }

    /// The most pieces for which [`Self::tables`] is expected to work, or 0. It reads no file.
    pub fn available(&self, variant: VariantName) -> u32 {
        let unusable = self.known().unusable.clone();
        let is_there = |&pieces: &u32| {
            let paths: Vec<_> =
                Material::all(pieces).into_iter().map(|material| self.path(variant, material)).collect();
            !paths.iter().any(|path| unusable.contains(path))
                && (paths.iter().all(|path| path.exists()) || self.solves_in_memory(pieces))
        };
        (2..=Tables::most_pieces(variant)).take_while(is_there).last().unwrap_or(0)
    }

    /// The most pieces that any file of a board has, or 0.
    pub fn begun(&self, variant: VariantName) -> u32 {
        let has_a_file =
            |&pieces: &u32| Material::all(pieces).into_iter().any(|material| self.path(variant, material).exists());
        (2..=Tables::most_pieces(variant)).rfind(has_a_file).unwrap_or(0)
    }

    fn slice(&self, known: &mut Known, variant: VariantName, material: Material) -> Result<Arc<Slice>, TablesError> {
        if let Some(slice) = known.slices.get(&(variant, material)) {
            return Ok(Arc::clone(slice));
        }
        let path = self.path(variant, material);
        let pieces = material.pieces();
        if path.exists() {
            known.unusable.remove(&path);
            let slice =
                Slice::open(&path, variant, material).inspect_err(|_| _ = known.unusable.insert(path.clone()))?;
            known.slices.insert((variant, material), Arc::new(slice));
        } else if self.solves_in_memory(pieces) {
            known.add_solved(variant, pieces)?;
        } else {
            return Err(TablesError::Missing(variant, pieces, self.folder.clone()));
        }
        self.slice(known, variant, material)
    }

    /// Exactly the tables of up to so many pieces. The first call checks each of their files.
    pub fn tables(&self, variant: VariantName, pieces: u32) -> Result<Arc<Tables>, TablesError> {
        let known = &mut *self.known();
        if let Some(tables) = known.tables.get(&(variant, pieces)) {
            return Ok(Arc::clone(tables));
        }
        let mut tables = Tables::empty(variant, pieces)?;
        // The largest come first, so that an error names the build that makes them all.
        for material in Vec::from_iter(tables.materials()).into_iter().rev() {
            tables.insert(material, self.slice(known, variant, material)?);
        }
        Ok(Arc::clone(known.tables.entry((variant, pieces)).or_insert(Arc::new(tables))))
    }

    /// [`Self::tables`] that solves small ones in memory if their files are missing or damaged. They then last as long as the
    /// process.
    pub fn solve(&self, variant: VariantName, pieces: u32) -> Result<Arc<Tables>, TablesError> {
        match self.tables(variant, pieces) {
            Err(_) if pieces <= Self::MOST_IN_MEMORY => {
                let mut known = self.known();
                // Another thread may have solved them meanwhile.
                if (2..=pieces).flat_map(Material::all).any(|material| !known.slices.contains_key(&(variant, material)))
                {
                    known.add_solved(variant, pieces)?;
                }
                drop(known);
                self.tables(variant, pieces)
            }
            found => found,
        }
    }

    /// One position's value. It checks only the file that holds it.
    pub fn probe<V: Variant>(&self, position: &Position<V>) -> Result<Value, TablesError> {
        if let Some(value) = without_table(position) {
            return Ok(value);
        } else if position.piece_count() > Tables::most_pieces(V::NAME) {
            return Err(TablesError::Pieces(V::NAME, position.piece_count()));
        }
        let (material, place) = locate(position);
        Ok(Value::from_byte(self.slice(&mut self.known(), V::NAME, material)?.values()[place]))
    }
}
