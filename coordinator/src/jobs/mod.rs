//! A job is a game or a shard of training. Either is a pure function of its input, so the scheduler, the service and the
//! driver lease, reissue and audit both through [`Jobs`], without knowing their kind.

mod games;
mod shards;

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use blondie_draughts::GameRecord;
use blondie_engine::{Abilities, Engine, Genome, RunModel};
use blondie_proto::ShardSender;
use blondie_proto::wire::{self, to_worker};
use blondie_store::{RunWrites, WorkerInfo};
use bytes::Bytes;
use prometheus_client::metrics::counter::Counter;

use crate::metrics::Metrics;

pub(crate) use games::Games;
pub(crate) use shards::Shards;

/// The start of a genome's hash. If two genomes shared one, a worker would only have to ask for one more.
pub(crate) type GenomeKey = u64;

/// How soon a round's jobs are leased. A run's jobs of one priority are taken to be about equally long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Priority {
    /// The run has nothing else to go on with, so these jobs wait for no room at a worker.
    Urgent,
    Normal,
    /// The run does not wait for these jobs, so they fill idle threads.
    Background,
}

impl Priority {
    pub const ALL: [Self; 3] = [Self::Urgent, Self::Normal, Self::Background];
}

/// What the scheduler has to know of a round.
pub(crate) struct Terms {
    pub priority: Priority,
    /// What a worker has to know to be given any of the jobs.
    pub needs: Abilities,
    pub largest_batch: usize,
    /// So many jobs are worth what a worker has to fetch for them. A cluster with more threads than such batches leaves some idle.
    pub worthwhile_batch: usize,
    /// What a job adds to the games that its worker has played.
    pub games_a_job: u64,
    /// Count the jobs that are accepted, and those of them that were audited.
    pub accepted: Counter,
    pub audited: Counter,
}

/// Some jobs of a round, as they are leased to a worker.
#[derive(Debug)]
pub(crate) struct Batch {
    pub id: u64,
    pub jobs: Arc<dyn Jobs>,
    pub indices: Vec<usize>,
    /// The run's model, if the jobs need one.
    pub model: Option<Arc<RunModel>>,
    /// Whether the worker has to say when it starts.
    pub announce: bool,
}

/// The message with which a worker ends a batch.
pub(crate) enum Answer {
    Results(wire::Results),
    Trained(wire::Trained),
}

/// The result of a job.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Product {
    Game(GameRecord),
    Shard(Bytes),
}

/// A worker's result for a job.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub worker: Arc<WorkerInfo>,
    pub product: Product,
    /// The job's share of its batch's CPU time.
    pub cpu_seconds: f64,
}

/// The jobs of one round, each known by its index.
pub(crate) trait Jobs: Debug + Send + Sync {
    fn generation(&self) -> u32;

    fn len(&self) -> usize;

    /// Such as `game 17`.
    fn name_of(&self, index: usize) -> String;

    fn terms(&self, metrics: &Metrics) -> Terms;

    /// The two genomes that a worker has to fetch for a job, if there are two.
    fn genome_pair(&self, _index: usize) -> Option<[GenomeKey; 2]> {
        None
    }

    /// The messages that give a worker a batch.
    fn messages(&self, batch: &Batch, sender: &mut ShardSender, metrics: &Metrics) -> Vec<to_worker::Message>;

    /// The genomes that the worker of some jobs may ask for.
    fn genomes(&self, _indices: &[usize]) -> Vec<&Genome> {
        Vec::new()
    }

    /// How many bytes come in chunks before a batch's answer, if any do.
    fn chunk_bytes(&self, _indices: &[usize]) -> Option<usize> {
        None
    }

    /// A product for each job of a batch, or why the worker's answer cannot be right.
    fn check(&self, indices: &[usize], chunks: Vec<u8>, answer: &Answer) -> Result<Vec<Product>, String>;

    /// Does a job in the coordinator, to settle an audit. Gives `None` once `cancel` is set.
    fn run(&self, index: usize, engine: &mut Engine, cancel: &AtomicBool) -> Result<Option<Product>, String>;

    /// What a worker with a wrong product did, such as `played wrong moves`.
    fn fault(&self, claimed: &Product, truth: &Product) -> &'static str;

    /// Stores that a worker is shut out for a wrong claim.
    fn store_dispute(&self, writes: &mut RunWrites, index: usize, claim: &Claim, truth: &Product, reason: String);

    /// Stores the claim that counts.
    fn store(&self, writes: &mut RunWrites, index: usize, claim: &Claim);
}

impl Product {
    pub fn into_record(self) -> Option<GameRecord> {
        if let Self::Game(record) = self { Some(record) } else { None }
    }

    pub fn into_trained(self) -> Option<Bytes> {
        if let Self::Shard(result) = self { Some(result) } else { None }
    }
}
