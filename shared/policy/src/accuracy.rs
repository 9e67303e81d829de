//! How often a network's first guesses hold the hop that was played.

use std::collections::HashSet;

use blondie_engine::Genome;
use rayon::prelude::*;

use crate::Example;
use crate::loss::{self, Logits};
use crate::pass::{Layout, Pass};

const BATCH: usize = 64;

/// Where the played hop ranked, over some positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accuracy {
    /// For each of [`Self::RANKS`], in how many it was among so many best guesses.
    hits: [u64; 5],
    /// How many positions there were.
    pub positions: u64,
}

impl Accuracy {
    /// The numbers of guesses that are reported.
    pub const RANKS: [usize; 5] = [1, 2, 3, 5, 10];

    fn of(ranks: impl Iterator<Item = usize>) -> Self {
        ranks.fold(Self::default(), |Self { hits, positions }, rank| Self {
            hits: std::array::from_fn(|index| hits[index] + u64::from(rank < Self::RANKS[index])),
            positions: positions + 1,
        })
    }

    /// The share of hits for each of [`Self::RANKS`]. Without positions they are NaN.
    pub fn shares(&self) -> [f64; 5] {
        self.hits.map(|hits| hits as f64 / self.positions as f64)
    }
}

/// A network's accuracy on the first hop of every move of some games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// Among the legal hops.
    pub masked: Accuracy,
    /// Among all 128.
    pub unmasked: Accuracy,
    /// Among the legal hops, where more than one move was legal.
    pub with_choice: Accuracy,
    /// Among the legal hops, in positions that the training games never had, if those are known.
    pub unseen: Option<Accuracy>,
}

/// What `judge` makes of each example's logits.
pub(crate) fn judge_all<T: Send>(
    layout: &Layout,
    weights: &[f32],
    examples: &[&Example],
    judge: impl Fn(&Example, &Logits) -> T + Sync,
) -> Vec<T> {
    let judge_batch = |pass: &mut Pass, batch: &[&Example]| {
        let logits = pass.forward(layout, weights, batch.iter().map(|example| example.decision.board), None);
        let judged = batch.iter().enumerate().map(|(index, example)| judge(example, &loss::column(logits, index)));
        judged.collect::<Vec<_>>()
    };
    examples.par_chunks(BATCH).map_init(Pass::default, judge_batch).flatten_iter().collect()
}

/// Evaluates a genome, unless it is not a policy network.
pub fn evaluate(genome: &Genome, examples: &[Example], training: Option<&[Example]>) -> Option<Evaluation> {
    let layout = Layout::of(genome.architecture())?;
    let weights = genome.weights().collect::<Vec<_>>();
    let firsts: Vec<&Example> = examples.iter().filter(|example| example.is_first).collect();
    let ranks = judge_all(&layout, &weights, &firsts, |Example { decision, .. }, logits| {
        [decision.legal, u128::MAX].map(|hops| loss::rank(logits, hops, decision.hop) as u8)
    });
    let accuracy = |mask: usize, wanted: &dyn Fn(&Example) -> bool| {
        let chosen = firsts.iter().zip(&ranks).filter(|(example, _)| wanted(example));
        Accuracy::of(chosen.map(|(_, ranks)| ranks[mask].into()))
    };
    let seen: Option<HashSet<_>> =
        training.map(|training| training.iter().map(|example| example.decision.board).collect());
    Some(Evaluation {
        masked: accuracy(0, &|_| true),
        unmasked: accuracy(1, &|_| true),
        with_choice: accuracy(0, &|example| example.had_choice),
        unseen: seen.map(|seen| accuracy(0, &|example| !seen.contains(&example.decision.board))),
    })
}
