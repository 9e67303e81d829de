//! How often a network's first guesses hold the hop that was played.

use std::collections::HashSet;

use blondie_engine::Genome;

use crate::Example;
use crate::learner::Learner;
use crate::loss;

/// The most moves of the training games that are judged.
pub(crate) const TRAINING_SAMPLE: usize = 100_000;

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
    /// Among all the hops that the network scores. An afterstate network scores only the legal ones.
    pub unmasked: Accuracy,
    /// Among the legal hops, where more than one move was legal.
    pub with_choice: Accuracy,
    /// Among the legal hops, in positions that the training games never had, if those are known.
    pub unseen: Option<Accuracy>,
    /// Among the legal hops, in an even sample of the training games, if those are known.
    pub training: Option<Accuracy>,
}

/// Evaluates a genome, unless it is not a policy network.
pub fn evaluate(genome: &Genome, examples: &[Example], training: Option<&[Example]>) -> Option<Evaluation> {
    let learner = Learner::of(genome)?;
    let ranks = |examples: &[&Example]| {
        learner.judge(&Vec::from_iter(examples.iter().map(|example| example.decision)), |decision, logits| {
            let scored = if learner.network.scores_every_hop() { u128::MAX } else { decision.legal };
            [decision.legal, scored].map(|hops| loss::rank(logits, hops, decision.hop) as u8)
        })
    };
    let is_first = |example: &&Example| example.is_first;
    let firsts = Vec::from_iter(examples.iter().filter(is_first));
    let ranked = ranks(&firsts);
    let accuracy = |mask: usize, wanted: &dyn Fn(&Example) -> bool| {
        let chosen = firsts.iter().zip(&ranked).filter(|(example, _)| wanted(example));
        Accuracy::of(chosen.map(|(_, ranks)| ranks[mask].into()))
    };
    let unseen = |training: &[Example]| {
        let seen: HashSet<_> = training.iter().map(|example| example.decision.board).collect();
        accuracy(0, &|example| !seen.contains(&example.decision.board))
    };
    let on_sample = |training: &[Example]| {
        let sample = training.iter().filter(is_first).step_by(training.len().div_ceil(TRAINING_SAMPLE).max(1));
        Accuracy::of(ranks(&Vec::from_iter(sample)).into_iter().map(|[rank, _]| rank.into()))
    };
    Some(Evaluation {
        masked: accuracy(0, &|_| true),
        unmasked: accuracy(1, &|_| true),
        with_choice: accuracy(0, &|example| example.had_choice),
        unseen: training.map(unseen),
        training: training.map(on_sample),
    })
}
