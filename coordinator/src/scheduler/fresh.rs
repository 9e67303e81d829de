//! The jobs of a round that nobody has had yet, handed out so that each worker needs few new genomes.
//!
//! A round is a graph, with a node for each genome and an edge for each job between two. A worker first gets the jobs
//! whose genomes it has, and then the genome that opens up the most jobs. That is the greedy vertex cut of neighbour
//! expansion (Zhang and others, 2017).

use std::collections::{BinaryHeap, HashMap};
use std::ops::RangeInclusive;

use super::RoundId;
use crate::jobs::GenomeKey;

/// With fewer genomes every worker soon has them all. With more, each worker's counts would take too much memory.
const GENOMES_WORTH_IT: RangeInclusive<usize> = 100..=20_000;

/// Stands in [`WorkerGenomes::unlocks`] for a genome that the worker has.
const HELD: u8 = u8::MAX;

pub(super) struct FreshJobs {
    is_fresh: Vec<bool>,
    /// How many jobs are fresh.
    pub left: usize,
    /// No earlier job is fresh.
    first: usize,
    graph: Graph,
}

/// The graph is empty for a round that is handed out in its planned order.
#[derive(Default)]
struct Graph {
    keys: Vec<GenomeKey>,
    nodes: HashMap<GenomeKey, u16>,
    /// For each node its jobs, each with the other player's node. Those that are taken are dropped when they are next seen.
    edges: Vec<Vec<(u32, u16)>>,
    /// For each job one of its nodes, if it is an edge.
    first_ends: Vec<Option<u16>>,
}

/// The genomes that one worker has been given for a run. The genomes that live on count for the run's next round too.
#[derive(Default)]
pub(super) struct WorkerGenomes {
    keys: Vec<GenomeKey>,
    /// The round that the fields below are about.
    round: Option<RoundId>,
    /// For each node, at most how many fresh jobs it has against the nodes that are held.
    unlocks: Vec<u8>,
    /// The nodes whose `unlocks` were two or more, with that count.
    promising: BinaryHeap<(u8, u16)>,
    /// The nodes that are held, and may still have fresh jobs.
    unspent: Vec<u16>,
    /// Jobs whose genomes are both held.
    ready: Vec<u32>,
}

impl Graph {
    fn new(players: impl Iterator<Item = Option<[GenomeKey; 2]>>) -> Self {
        let mut graph = Self::default();
        for (job, keys) in (0..).zip(players) {
            let ends = keys.filter(|[first, second]| first != second).map(|keys| keys.map(|key| graph.node(key)));
            if graph.keys.len() > *GENOMES_WORTH_IT.end() {
                return Self::default();
            }
            if let Some([first, second]) = ends {
                graph.edges[usize::from(first)].push((job, second));
                graph.edges[usize::from(second)].push((job, first));
            }
            graph.first_ends.push(ends.map(|[first, _]| first));
        }
        if GENOMES_WORTH_IT.contains(&graph.keys.len()) { graph } else { Self::default() }
    }

    fn node(&mut self, key: GenomeKey) -> u16 {
        *self.nodes.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.edges.push(Vec::new());
            self.keys.len() as u16 - 1
        })
    }
}

impl FreshJobs {
    /// `players` has the two genomes of each job, if it has two.
    pub fn new(is_fresh: Vec<bool>, players: impl Iterator<Item = Option<[GenomeKey; 2]>>) -> Self {
        Self { left: is_fresh.iter().filter(|&&fresh| fresh).count(), is_fresh, first: 0, graph: Graph::new(players) }
    }

    /// The next job for the worker that has the genomes `held`. `round` is the id of these jobs' round.
    pub fn take(&mut self, round: RoundId, held: &mut WorkerGenomes) -> Option<usize> {
        self.first += self.is_fresh[self.first..].iter().position(|&fresh| fresh)?;
        let job = if self.graph.keys.is_empty() { self.first } else { self.cheapest(round, held) };
        self.is_fresh[job] = false;
        self.left -= 1;
        Some(job)
    }

    fn cheapest(&mut self, round: RoundId, held: &mut WorkerGenomes) -> usize {
        if held.round != Some(round) {
            let unlocks = vec![0; self.graph.keys.len()];
            let fresh = WorkerGenomes { round: Some(round), unlocks, ..WorkerGenomes::default() };
            for key in std::mem::replace(held, fresh).keys {
                self.graph.nodes.get(&key).copied().into_iter().for_each(|node| self.give(node, held));
            }
        }
        loop {
            match held.ready.pop() {
                Some(job) if self.is_fresh[job as usize] => return job as usize,
                Some(_) => {}
                None => match self.best_node(held).or(self.graph.first_ends[self.first]) {
                    Some(node) => self.give(node, held),
                    None => return self.first,
                },
            }
        }
    }

    fn fresh_edges(&mut self, node: u16) -> &[(u32, u16)] {
        let edges = &mut self.graph.edges[usize::from(node)];
        edges.retain(|&(job, _)| self.is_fresh[job as usize]);
        edges
    }

    /// The node that has the most fresh jobs against a worker's genomes, if any has one.
    fn best_node(&mut self, held: &mut WorkerGenomes) -> Option<u16> {
        while let Some((count, node)) = held.promising.pop() {
            if held.unlocks[usize::from(node)] != count {
                continue;
            }
            let left = self.fresh_edges(node).iter().filter(|(_, other)| held.unlocks[usize::from(*other)] == HELD);
            match left.take(count.into()).count() as u8 {
                left if left == count => return Some(node),
                left => held.count(node, left),
            }
        }
        while let Some(&node) = held.unspent.last() {
            match self.fresh_edges(node).last() {
                Some(&(_, other)) => return Some(other),
                None => held.unspent.pop(),
            };
        }
        None
    }

    fn give(&mut self, node: u16, held: &mut WorkerGenomes) {
        held.keys.push(self.graph.keys[usize::from(node)]);
        held.unlocks[usize::from(node)] = HELD;
        held.unspent.push(node);
        for &(job, other) in self.fresh_edges(node) {
            match held.unlocks[usize::from(other)] {
                HELD => held.ready.push(job),
                count => held.count(other, (count + 1).min(HELD - 1)),
            }
        }
    }
}

impl WorkerGenomes {
    fn count(&mut self, node: u16, unlocks: u8) {
        self.unlocks[usize::from(node)] = unlocks;
        if unlocks >= 2 {
            self.promising.push((unlocks, node));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use blondie_engine::Random;

    use super::*;

    /// The genomes that are sent for a job of the last of some generations, in each of which half of them are new.
    fn genomes_a_job(population: usize, jobs_each: usize, workers: usize, is_planned_order: bool) -> f64 {
        let mut random = Random::new(1, 0, "deck", 0);
        let mut members = Vec::from_iter(0..population as u64);
        let mut genomes: Vec<_> = (0..workers).map(|_| (WorkerGenomes::default(), HashSet::new())).collect();
        let mut play = |generation| {
            random.shuffle(&mut members);
            members[..population / 2].fill_with(|| random.bits());
            let players = |job| [job / jobs_each, random.below(population)].map(|place| members[place]);
            let jobs: Vec<[GenomeKey; 2]> = (0..population * jobs_each).map(players).collect();
            let wanted: Vec<bool> = (0..jobs.len()).map(|job| job % 97 != 0).collect();
            let mut fresh =
                FreshJobs::new(wanted.clone(), jobs.iter().map(|&keys| (!is_planned_order).then_some(keys)));
            let mut taken = vec![false; jobs.len()];
            let mut sent = 0;
            while fresh.left > 0 {
                let (held, cache) = &mut genomes[random.below(workers)];
                for job in std::iter::from_fn(|| fresh.take(RoundId(generation), held)).take(20) {
                    assert!(!std::mem::replace(&mut taken[job], true));
                    sent += jobs[job].into_iter().filter(|&key| cache.insert(key)).count();
                }
            }
            assert_eq!(taken, wanted);
            sent as f64 / jobs.len() as f64
        };
        (0..5).map(&mut play).reduce(|_, later| later).unwrap()
    }

    #[test]
    fn every_wanted_job_is_taken_once_and_far_fewer_genomes_are_sent() {
        for (population, jobs_each, workers) in [(3000, 20, 256), (300, 5, 16), (200, 300, 64)] {
            let [planned, taken] = [true, false].map(|order| genomes_a_job(population, jobs_each, workers, order));
            println!("{population} individuals: {taken:.3} genomes a job, and {planned:.3} in the planned order");
            assert!(taken < 0.7 * planned);
        }
    }
}
