//! Builds the tables that a folder lacks, slice by slice.

use std::fs::{self, File, TryLockError};
use std::sync::Arc;
use std::time::{Duration, Instant};

use blondie_draughts::Variant;

use crate::block::Block;
use crate::file::{HEADER_BYTES, Slice, system};
use crate::index::Material;
use crate::solve::{both_sides, waves};
use crate::{Library, Tables, TablesError};

/// Larger endings have more moves, and fit no cache.
const SLOWER_THAN_SAMPLE: f64 = 1.5;

/// What a build has to do. While it lasts, no other build touches the folder.
pub struct Plan<'a> {
    library: &'a Library,
    /// With the slices that are there and sound.
    tables: Tables,
    /// The materials to solve, in their waves.
    waves: Vec<Vec<Material>>,
    /// The files that are there and cannot be used. The build makes them again.
    pub damaged: Vec<TablesError>,
    _lock: File,
}

impl Library {
    /// Finds out what the tables of up to so many pieces lack. If another build is at work, it calls `waiting` and waits for it.
    pub fn plan(&self, variant: Variant, pieces: u32, waiting: impl FnOnce()) -> Result<Plan<'_>, TablesError> {
        let mut tables = Tables::empty(variant, pieces)?;
        let lock = || {
            fs::create_dir_all(self.folder())?;
            let lock = File::create(self.folder().join("build.lock"))?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                waiting();
            }
            lock.lock().map(|()| lock)
        };
        let lock = lock().map_err(system(self.folder()))?;
        let mut damaged = Vec::new();
        for (material, path) in tables.materials().map(|material| (material, self.path(variant, material))) {
            match path.exists().then(|| Slice::open(&path, variant, material)) {
                Some(Ok(slice)) => tables.insert(material, Arc::new(slice)),
                Some(Err(error @ (TablesError::Damaged { .. } | TablesError::Newer(_)))) => damaged.push(error),
                Some(Err(error)) => return Err(error),
                None => {}
            }
        }
        let mut waves: Vec<_> = (2..=pieces).flat_map(waves).collect();
        waves.iter_mut().for_each(|wave| wave.retain(|&material| tables.lacks(material)));
        Ok(Plan { library: self, tables, waves, damaged, _lock: lock })
    }
}

impl Plan<'_> {
    fn slices(&self) -> impl Iterator<Item = Material> {
        self.waves.iter().flatten().copied().flat_map(both_sides)
    }

    /// How many slices are to be solved, and how many the tables have in all.
    pub fn slice_counts(&self) -> (usize, usize) {
        (self.slices().count(), self.tables.materials().count())
    }

    /// The places in the slices that are to be solved.
    pub fn places(&self) -> u64 {
        self.slices().map(|material| material.places(self.tables.variant()) as u64).sum()
    }

    /// The size of the files that are to be written.
    pub fn disk_bytes(&self) -> u64 {
        self.places() + (self.slices().count() * HEADER_BYTES) as u64
    }

    /// The most memory that solving takes. The files are mapped beside that, and the system can drop their pages.
    pub fn memory_bytes(&self) -> u64 {
        let variant = self.tables.variant();
        let threads = rayon::current_num_threads();
        let of_material = |&material: &Material| {
            let [black_men, white_men, black_kings, white_kings] = material.sets(&variant.movement);
            let working = threads.min(black_men * white_men) * 2 * black_kings * white_kings * Block::BYTES_A_CELL;
            working + both_sides(material).len() * material.places(variant)
        };
        self.waves.iter().map(|wave| wave.iter().map(of_material).sum::<usize>() as u64).fold(0, u64::max)
    }

    /// About how long the build takes on this machine, going by a moment's work on one core.
    pub fn time(&self) -> Result<Duration, TablesError> {
        let variant = self.tables.variant();
        let began = Instant::now();
        let solve = || Tables::in_memory(variant, 3);
        let sample = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .map_or_else(|_| solve(), |one| one.install(solve))?;
        let a_place = began.elapsed().as_secs_f64() / sample.places() as f64;
        Ok(Duration::from_secs_f64(
            SLOWER_THAN_SAMPLE * a_place * self.places() as f64 / rayon::current_num_threads() as f64,
        ))
    }

    /// Solves and stores the slices on all cores. `advance` is told of each so many [`Self::places`] that are done.
    pub fn build(mut self, advance: &(dyn Fn(u64) + Sync)) -> Result<(), TablesError> {
        let library = self.library;
        let variant = self.tables.variant();
        let keep = |material, values: Vec<u8>| {
            let path = library.path(variant, material);
            Slice::save(&path, variant, material, &values)?;
            drop(values);
            Slice::open(&path, variant, material).map(Arc::new)
        };
        self.tables.complete(&keep, advance)
    }
}
