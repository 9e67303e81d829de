//! Solves small tables when they are first wanted, and saves them in the library's folder.

use std::sync::{Arc, PoisonError};

use blondie_draughts::Variant;

use crate::file::Slice;
use crate::index::Material;
use crate::library::{ALL_CORES, Preparation};
use crate::{Library, Tables, TablesError};

impl Library {
    /// [`Self::tables`] that solves small ones if their files are missing or damaged. It saves those where the folder can
    /// be written, and else they last as long as the process.
    pub fn solve(&self, variant: Variant, pieces: u32) -> Result<Arc<Tables>, TablesError> {
        self.solve_on(variant, pieces, ALL_CORES)
    }

    /// Has [`Self::solve`] run in the background, once, on half of the cores. It returns at once, and says whether that
    /// work is over. [`Self::loaded`] tells what has come of it.
    pub fn prepare(&'static self, variant: Variant, pieces: u32) -> bool {
        if self.loaded(variant) >= pieces {
            return true;
        }
        let mut known = self.known();
        let preparation = known.preparations.entry((variant, pieces)).or_insert_with(|| {
            let threads = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(2);
            std::thread::spawn(move || {
                if let Err(error) = self.solve_on(variant, pieces, threads) {
                    tracing::warn!("going on without the tables of {pieces} pieces: {error}");
                }
                self.known().preparations.insert((variant, pieces), Preparation::Over);
            });
            Preparation::UnderWay
        });
        *preparation == Preparation::Over
    }

    fn solve_on(&self, variant: Variant, pieces: u32, threads: usize) -> Result<Arc<Tables>, TablesError> {
        if pieces <= Self::MOST_IN_MEMORY && self.loaded(variant) < pieces {
            self.add_lacking(variant, pieces, threads)?;
        }
        self.tables(variant, pieces)
    }

    /// Reads the sound slices of up to so many pieces, and solves the others on so many threads.
    pub(crate) fn add_lacking(&self, variant: Variant, pieces: u32, threads: usize) -> Result<(), TablesError> {
        let mut tables = Tables::empty(variant, pieces)?;
        // Threads that want the same tables wait for the one that solves them.
        let turn = Arc::clone(self.known().solvers.entry((variant, pieces)).or_default());
        let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
        for material in tables.materials() {
            if let Ok(Some(slice)) = self.stored_slice(variant, material) {
                tables.insert(material, slice);
            }
        }
        if tables.materials().all(|material| tables.has(material)) {
            return Ok(());
        }
        let mut solve = || tables.complete(&|material, values| Ok(self.keep(variant, material, values)), &|_| {});
        // The threads of the caller's own pool may be waiting for their turn. And a thread of a pool that waits takes on
        // other jobs, which may want that turn too.
        let apart = || match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => pool.install(solve),
            Err(_) => solve(),
        };
        std::thread::scope(|scope| scope.spawn(apart).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Makes a solved slice known, and saves it if the folder takes it. A newer release's file stays.
    fn keep(&self, variant: Variant, material: Material, values: Vec<u8>) -> Arc<Slice> {
        let path = self.path(variant, material);
        let is_wanted = !matches!(Slice::open(&path, variant, material), Ok(_) | Err(TablesError::Newer(_)));
        if is_wanted && let Err(error) = Slice::save(&path, variant, material, &values) {
            tracing::debug!("a solved table stays in memory: {error}");
        }
        self.remember(variant, material, Slice::InMemory(values))
    }
}
