//! What a coordinator counts, for Prometheus.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

/// Clones share their counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Metrics {
    pub leader: Gauge,
    pub workers: Gauge,
    pub generations: Counter,
    pub games: Counter,
    pub batches: Counter,
    pub reissued_games: Counter,
    pub returned_games: Counter,
    pub refused_results: Counter,
    pub audited_games: Counter,
    pub disputes: Counter,
    pub genome_bytes: Counter,
    pub shards: Counter,
    pub audited_shards: Counter,
    pub shard_bytes: Counter,
    pub commits: Counter,
    pub database_failures: Counter,
}

impl Metrics {
    /// The counts in the OpenMetrics text format.
    pub fn render(&self) -> String {
        let mut registry = Registry::with_prefix("blondie");
        registry.register("leader", "1 while this coordinator leads its database", self.leader.clone());
        registry.register("workers", "Connected workers", self.workers.clone());
        for (name, help, counter) in [
            ("generations", "Generations finished", &self.generations),
            ("games", "Games accepted", &self.games),
            ("batches", "Batches leased", &self.batches),
            ("reissued_games", "Games offered to another worker because theirs was overdue", &self.reissued_games),
            ("returned_games", "Games freed by a worker that left or died", &self.returned_games),
            ("refused_results", "Results that were invalid, repeated or for no lease", &self.refused_results),
            ("audited_games", "Games whose result was checked by playing them again", &self.audited_games),
            ("disputes", "Audited games and pieces that a worker had wrong", &self.disputes),
            ("genome_bytes", "Bytes of genomes sent", &self.genome_bytes),
            ("pieces", "Pieces of training accepted", &self.shards),
            ("audited_pieces", "Pieces whose result was checked by doing them again", &self.audited_shards),
            ("piece_bytes", "Bytes of pieces sent, and of their results received", &self.shard_bytes),
            ("commits", "Transactions committed", &self.commits),
            ("database_failures", "Times that the database failed or was unreachable", &self.database_failures),
        ] {
            registry.register(name, help, counter.clone());
        }
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }
}
