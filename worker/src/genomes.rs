//! The genomes that a worker has seen lately.

use blondie_engine::{Genome, GenomeHash};
use lru::LruCache;

/// Small genomes get this much room. Large ones get enough for [`LARGE_GENOMES`] of them, up to the most.
const CAPACITY_BYTES: usize = 16 << 20;
const MOST_BYTES: usize = 64 << 20;

/// A population of the genetic algorithm with its next children, or its hall of fame.
const LARGE_GENOMES: usize = 64;

/// What a genome takes beyond its bytes, rounded up.
const OVERHEAD_BYTES: usize = 400;

/// Drops the least recently used genomes when it is full.
pub(crate) struct GenomeCache {
    genomes: LruCache<GenomeHash, Genome>,
    bytes: usize,
}

impl Default for GenomeCache {
    fn default() -> Self {
        Self { genomes: LruCache::unbounded(), bytes: 0 }
    }
}

fn size(genome: &Genome) -> usize {
    genome.as_bytes().len() + OVERHEAD_BYTES
}

impl GenomeCache {
    pub fn get(&mut self, hash: GenomeHash) -> Option<Genome> {
        self.genomes.get(&hash).cloned()
    }

    pub fn insert(&mut self, genome: Genome) {
        let capacity = (LARGE_GENOMES * size(&genome)).clamp(CAPACITY_BYTES, MOST_BYTES);
        self.bytes += size(&genome);
        self.bytes -= self.genomes.put(genome.hash(), genome).as_ref().map_or(0, size);
        while self.bytes > capacity
            && let Some((_, oldest)) = self.genomes.pop_lru()
        {
            self.bytes -= size(&oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::Variant;
    use blondie_engine::Architecture;

    use super::*;

    #[test]
    fn it_stays_within_its_bound_and_keeps_what_is_used() {
        let architecture = Architecture::new(Variant::english(), &[], &[256, 256]).unwrap();
        let weights = vec![0.0; architecture.weight_count()];
        let genomes: Vec<_> =
            (0..200).map(|i| Genome::new(&architecture, i as f32 / 100.0, &weights).unwrap()).collect();
        let mut cache = GenomeCache::default();
        for genome in &genomes {
            cache.insert(genome.clone());
            cache.insert(genome.clone());
            assert!(cache.get(genomes[0].hash()).is_some());
        }
        assert_eq!(cache.genomes.len(), CAPACITY_BYTES / size(&genomes[0]));
        assert!(cache.get(genomes[1].hash()).is_none());
    }
}
