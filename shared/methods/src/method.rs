//! What every method provides: a pair of an optimiser and a fitness scheme, or the learner.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::time::Duration;

use blondie_draughts::GameRecord;
use blondie_engine::{Architecture, Genome, Random};
use blondie_training::Shard;
use bytes::Bytes;

use crate::checkpoint::{CheckpointError, Reader};
use crate::error::{ConfigError, InputError};
use crate::individual::{Individual, Standing};
use crate::round::PlannedGame;
use crate::settings::RunSettings;

/// A method's checked settings, which can start it.
pub(crate) trait MethodSettings: Debug + Send + Sync + RefUnwindSafe {
    /// The settings of its networks and curves.
    fn run(&self) -> &RunSettings;

    /// How many networks a run may start from.
    fn most_models(&self) -> usize {
        1
    }

    /// The method before its first generation, with `models` among its founders.
    fn found(&self, models: &[Genome]) -> Result<Box<dyn Method>, ConfigError>;

    /// The most bytes that the networks in its checkpoint can take, and the key that accounts for most of them. A method
    /// has none if the ranges of its keys keep its checkpoint small.
    fn saved_size(&self) -> Option<SavedSize> {
        None
    }

    /// The method as [`Method::save`] left it.
    fn restore(&self, reader: &mut Reader<'_>) -> Result<Box<dyn Method>, CheckpointError>;
}

/// The most bytes that a method or a part of one saves, and the key that sets that.
#[derive(Clone, Copy)]
pub(crate) struct SavedSize {
    pub key: &'static str,
    pub bytes: u64,
}

impl SavedSize {
    /// The most bytes in a checkpoint. SQLite takes a row of 1 GB, and Postgres a little more.
    pub const MOST_BYTES: u64 = 999_000_000;

    /// Room for what is saved with a network's weights: its layers, its model's name, its parents and any notes on it.
    const BESIDE_WEIGHTS: u64 = 400;

    /// The size of `count` networks that take so many bytes for each weight. A genome alone takes two.
    pub fn of(key: &'static str, count: usize, architecture: &Architecture, bytes_a_weight: u64) -> Self {
        Self { key, bytes: count as u64 * (Self::BESIDE_WEIGHTS + bytes_a_weight * architecture.weight_count() as u64) }
    }
}

/// A pure state machine: what it plans and learns depends on nothing but its state and the arguments.
pub(crate) trait Method: Send {
    /// The games of the next round of a generation.
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame>;

    /// Takes a record for each planned game, in order. After a generation's last round, it gives the selection.
    fn learn(&mut self, generation: u32, games: &[PlannedGame], records: &[GameRecord]) -> Option<Selection>;

    /// The shards of the next round of training, if the generation waits for that and not for games.
    fn plan_training(&mut self) -> Option<Vec<Shard>> {
        None
    }

    /// Takes the result of each of those shards, in order. After a generation's last round, it gives the selection.
    fn take_training(&mut self, _results: &[Bytes]) -> Option<Selection> {
        None
    }

    /// Appends the whole state, between two generations.
    fn save(&self, bytes: &mut Vec<u8>);

    /// What [`Self::plan`] will give for a later generation, if no result that is still to come can change that. Such
    /// a generation has one round, and [`Self::learn`] may get it without a call of [`Self::plan`].
    fn plan_ahead(&self, _generation: u32) -> Option<Vec<PlannedGame>> {
        None
    }

    /// Whether the method cannot plan its next generation before [`Self::give`].
    fn waits_for_input(&self) -> bool {
        false
    }

    /// Takes the input that the method waits for.
    fn give(&mut self, _input: &[u8]) -> Result<(), InputError> {
        Err(InputError::Unwanted)
    }

    /// The games that would name a winner if the run ended now. Most methods have none.
    fn closing_round(&self) -> Vec<PlannedGame> {
        Vec::new()
    }

    /// Takes a record for each game of the closing round, and gives their players, best first.
    fn close(&self, _records: &[GameRecord]) -> Vec<Standing> {
        Vec::new()
    }

    /// The CPU time so far of any threads that the method works on beside its caller's. No result depends on that time.
    fn helper_time(&self) -> Duration {
        Duration::ZERO
    }
}

/// Named figures, as `metric_history` has them.
pub(crate) type Metrics = Vec<(&'static str, f64)>;

/// How a generation ended.
#[derive(Default)]
pub(crate) struct Selection {
    /// The individuals that the generation began with.
    pub parents: Vec<Individual>,
    /// Best first.
    pub standings: Vec<Standing>,
    pub unranked: Vec<Individual>,
    pub champion: Option<Individual>,
    pub metrics: Metrics,
    /// The figures that another program has given, by names of its own.
    pub given_metrics: Vec<(String, f64)>,
    pub per_second: Metrics,
    /// What the method's own work adds to a replay of this generation, counted in ordinary generations.
    pub extra_work: u32,
}

impl Selection {
    /// Ranks some members by their fitness, and leaves only the `survivors` in the list, best first.
    pub fn rank<T>(
        members: &mut Vec<(f64, T)>,
        survivors: usize,
        seed: u64,
        generation: u32,
        individual: impl Fn(&T) -> &Individual,
    ) -> Self {
        // Equal fitness is common. Lots decide it, so that neither parents nor children are favoured.
        Random::new(seed, generation.into(), "lots", 0).shuffle(members);
        members.sort_by(|a, b| b.0.total_cmp(&a.0));
        let standing = |(place, (fitness, member)): (usize, &(f64, T))| Standing {
            individual: individual(member).clone(),
            fitness: *fitness,
            survived: place < survivors,
        };
        let standings: Vec<_> = members.iter().enumerate().map(standing).collect();
        members.truncate(survivors);
        Self { champion: standings.first().map(|best| best.individual.clone()), standings, ..Self::default() }
    }
}
