//! What a network is asked to predict, its cross-entropy, and where the right hop ranks among its guesses.

use blondie_engine::{Decision, PolicyShape};

pub(crate) type Logits = [f32; PolicyShape::HOPS];

/// The hops of a set, in ascending order.
pub(crate) fn among(hops: u128) -> impl Iterator<Item = usize> + Clone {
    let rest = |hops: &u128| Some(hops & hops.wrapping_sub(1));
    std::iter::successors(Some(hops), rest).take_while(|&hops| hops != 0).map(|hops| hops.trailing_zeros() as usize)
}

/// A board, and what the network is to make of it.
#[derive(Clone, Copy)]
pub(crate) struct Lesson<'a> {
    /// The hop is the one that was played, or the teacher's best.
    pub decision: Decision,
    /// The teacher's chance for each legal hop. Without them the lesson is a game's, and its hop has all the chance.
    pub chances: Option<&'a [f32]>,
    /// How much the lesson counts.
    pub weight: f32,
}

impl From<Decision> for Lesson<'_> {
    fn from(decision: Decision) -> Self {
        Self { decision, chances: None, weight: 1.0 }
    }
}

impl Lesson<'_> {
    /// The cross-entropy under a softmax over some `hops`. Adds `weight` times its gradient.
    fn cross_entropy(&self, logits: &Logits, hops: u128, weight: f32, gradient: &mut Logits) -> f32 {
        let highest = among(hops).map(|hop| logits[hop]).fold(f32::MIN, f32::max);
        let mut shares = [0.0; PolicyShape::HOPS];
        // The floor keeps the gradient clear of subnormal numbers, which are slow.
        among(hops).for_each(|hop| shares[hop] = (logits[hop] - highest).max(-30.0).exp());
        let total: f32 = among(hops).map(|hop| shares[hop]).sum();
        among(hops).for_each(|hop| gradient[hop] += weight * shares[hop] / total);
        let (wanted, chances) =
            self.chances.map_or((1 << self.decision.hop, &[1.0][..]), |chances| (self.decision.legal, chances));
        among(wanted).zip(chances).fold(total.ln() + highest, |loss, (hop, chance)| {
            gradient[hop] -= weight * chance;
            loss - chance * logits[hop]
        })
    }

    /// The loss over the legal hops for a share `masked`, and over all hops for the rest. Adds `weight` times its gradient.
    pub fn loss(&self, logits: &Logits, masked: f32, weight: f32, gradient: &mut Logits) -> f32 {
        let parts = [(self.decision.legal, masked), (u128::MAX, 1.0 - masked)];
        let parts = parts.into_iter().filter(|(_, share)| *share > 0.0);
        parts.map(|(hops, share)| share * self.cross_entropy(logits, hops, share * weight, gradient)).sum()
    }
}

/// How many of some `hops` come before the played one. Of equals, the lower comes first.
pub(crate) fn rank(logits: &Logits, hops: u128, played: u8) -> usize {
    let played = usize::from(played);
    among(hops).filter(|&hop| logits[hop] > logits[played] || logits[hop] == logits[played] && hop < played).count()
}
