//! The games of a round that nobody has had yet, dealt so that each worker needs few new genomes.
//!
//! A round is a graph, with a node for each genome and an edge for each game between two. A worker first gets the games
//! whose genomes it has, and then the genome that opens up the most games. That is the greedy vertex cut of neighbour
//! expansion (Zhang and others, 2017).

use std::collections::{BinaryHeap, HashMap};
use std::ops::RangeInclusive;

use super::JobId;

/// The start of a genome's hash. If two shared one, a worker would only have to ask for one more.
pub(super) type GenomeKey = u64;

/// With fewer genomes every worker soon has them all. With more, each worker's counts would take too much memory.
const GENOMES_WORTH_IT: RangeInclusive<usize> = 100..=20_000;

/// Stands in [`Hand::openings`] for a genome that the worker has.
const HELD: u8 = u8::MAX;

pub(super) struct Deck {
    is_fresh: Vec<bool>,
    left: usize,
    /// No earlier game is fresh.
    first: usize,
    graph: Graph,
}

/// It is empty for a round that is dealt in its planned order.
#[derive(Default)]
struct Graph {
    keys: Vec<GenomeKey>,
    nodes: HashMap<GenomeKey, u16>,
    /// For each node its games, each with the other player's node. Those that are dealt are dropped when they are next seen.
    edges: Vec<Vec<(u32, u16)>>,
    /// For each game one of its nodes, if it is an edge.
    first_ends: Vec<Option<u16>>,
}

/// The genomes that one worker has been dealt for a run. Those that live on count for the run's next round too.
#[derive(Default)]
pub(super) struct Hand {
    keys: Vec<GenomeKey>,
    /// The round that the rest is about.
    job: Option<JobId>,
    /// For each node, at most how many fresh games it has against the nodes that are held.
    openings: Vec<u8>,
    /// The nodes that had two or more of those, with that count.
    promising: BinaryHeap<(u8, u16)>,
    /// The nodes that are held, and may still have fresh games.
    unspent: Vec<u16>,
    /// Games whose genomes are both held.
    ready: Vec<u32>,
}

impl Graph {
    fn new(players: impl Iterator<Item = Option<[GenomeKey; 2]>>) -> Self {
        let mut graph = Self::default();
        for (game, keys) in (0..).zip(players) {
            let ends = keys.filter(|[first, second]| first != second).map(|keys| keys.map(|key| graph.node(key)));
            if graph.keys.len() > *GENOMES_WORTH_IT.end() {
                return Self::default();
            }
            if let Some([first, second]) = ends {
                graph.edges[usize::from(first)].push((game, second));
                graph.edges[usize::from(second)].push((game, first));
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

impl Deck {
    /// `players` has the two genomes of each game, if it has two.
    pub fn new(is_fresh: Vec<bool>, players: impl Iterator<Item = Option<[GenomeKey; 2]>>) -> Self {
        Self { left: is_fresh.iter().filter(|&&fresh| fresh).count(), is_fresh, first: 0, graph: Graph::new(players) }
    }

    pub fn len(&self) -> usize {
        self.left
    }

    /// The next game for the worker with this `hand`. `job` tells this deck from any other.
    pub fn deal(&mut self, job: JobId, hand: &mut Hand) -> Option<usize> {
        self.first += self.is_fresh[self.first..].iter().position(|&fresh| fresh)?;
        let game = if self.graph.keys.is_empty() { self.first } else { self.cheapest(job, hand) };
        self.is_fresh[game] = false;
        self.left -= 1;
        Some(game)
    }

    fn cheapest(&mut self, job: JobId, hand: &mut Hand) -> usize {
        if hand.job != Some(job) {
            let fresh = Hand { job: Some(job), openings: vec![0; self.graph.keys.len()], ..Hand::default() };
            for key in std::mem::replace(hand, fresh).keys {
                self.graph.nodes.get(&key).copied().into_iter().for_each(|node| self.give(node, hand));
            }
        }
        loop {
            match hand.ready.pop() {
                Some(game) if self.is_fresh[game as usize] => return game as usize,
                Some(_) => {}
                None => match self.best_node(hand).or(self.graph.first_ends[self.first]) {
                    Some(node) => self.give(node, hand),
                    None => return self.first,
                },
            }
        }
    }

    fn fresh_edges(&mut self, node: u16) -> &[(u32, u16)] {
        let edges = &mut self.graph.edges[usize::from(node)];
        edges.retain(|&(game, _)| self.is_fresh[game as usize]);
        edges
    }

    /// The node that has the most fresh games against a hand, if any has one.
    fn best_node(&mut self, hand: &mut Hand) -> Option<u16> {
        while let Some((count, node)) = hand.promising.pop() {
            if hand.openings[usize::from(node)] != count {
                continue;
            }
            let left = self.fresh_edges(node).iter().filter(|(_, other)| hand.openings[usize::from(*other)] == HELD);
            match left.take(count.into()).count() as u8 {
                left if left == count => return Some(node),
                left => hand.count(node, left),
            }
        }
        while let Some(&node) = hand.unspent.last() {
            match self.fresh_edges(node).last() {
                Some(&(_, other)) => return Some(other),
                None => hand.unspent.pop(),
            };
        }
        None
    }

    fn give(&mut self, node: u16, hand: &mut Hand) {
        hand.keys.push(self.graph.keys[usize::from(node)]);
        hand.openings[usize::from(node)] = HELD;
        hand.unspent.push(node);
        for &(game, other) in self.fresh_edges(node) {
            match hand.openings[usize::from(other)] {
                HELD => hand.ready.push(game),
                count => hand.count(other, (count + 1).min(HELD - 1)),
            }
        }
    }
}

impl Hand {
    fn count(&mut self, node: u16, openings: u8) {
        self.openings[usize::from(node)] = openings;
        if openings >= 2 {
            self.promising.push((openings, node));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use blondie_engine::Random;

    use super::*;

    /// The genomes that are sent for a game of the last of some generations, in each of which half of them are new.
    fn genomes_a_game(population: usize, games_each: usize, workers: usize, is_planned_order: bool) -> f64 {
        let mut random = Random::new(1, 0, "deck", 0);
        let mut members = Vec::from_iter(0..population as u64);
        let mut hands: Vec<_> = (0..workers).map(|_| (Hand::default(), HashSet::new())).collect();
        let mut play = |generation| {
            random.shuffle(&mut members);
            members[..population / 2].fill_with(|| random.bits());
            let players = |game| [game / games_each, random.below(population)].map(|place| members[place]);
            let games: Vec<[GenomeKey; 2]> = (0..population * games_each).map(players).collect();
            let wanted: Vec<bool> = (0..games.len()).map(|game| game % 97 != 0).collect();
            let mut deck = Deck::new(wanted.clone(), games.iter().map(|&keys| (!is_planned_order).then_some(keys)));
            let mut dealt = vec![false; games.len()];
            let mut sent = 0;
            while deck.len() > 0 {
                let (hand, cache) = &mut hands[random.below(workers)];
                for game in std::iter::from_fn(|| deck.deal(JobId(generation), hand)).take(20) {
                    assert!(!std::mem::replace(&mut dealt[game], true));
                    sent += games[game].into_iter().filter(|&key| cache.insert(key)).count();
                }
            }
            assert_eq!(dealt, wanted);
            sent as f64 / games.len() as f64
        };
        (0..5).map(&mut play).reduce(|_, later| later).unwrap()
    }

    #[test]
    fn every_wanted_game_is_dealt_once_and_far_fewer_genomes_are_sent() {
        for (population, games_each, workers) in [(3000, 20, 256), (300, 5, 16), (200, 300, 64)] {
            let [planned, dealt] = [true, false].map(|order| genomes_a_game(population, games_each, workers, order));
            println!("{population} individuals: {dealt:.3} genomes a game, and {planned:.3} in the planned order");
            assert!(dealt < 0.7 * planned);
        }
    }
}
