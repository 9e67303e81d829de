//! Cross-entropy over the 128 hops, and where the played hop ranks among them.

use blondie_engine::{Decision, PolicyShape};

pub(crate) type Logits = [f32; PolicyShape::HOPS];

/// One example's logits, from a buffer with a row for each hop.
pub(crate) fn column(logits: &[f32], example: usize) -> Logits {
    std::array::from_fn(|hop| logits[hop * (logits.len() / PolicyShape::HOPS) + example])
}

fn among(hops: u128) -> impl Iterator<Item = usize> + Clone {
    let rest = |hops: &u128| Some(hops & hops.wrapping_sub(1));
    std::iter::successors(Some(hops), rest).take_while(|&hops| hops != 0).map(|hops| hops.trailing_zeros() as usize)
}

/// The cross-entropy of the played hop under a softmax over some `hops`. Adds `weight` times its gradient.
pub(crate) fn cross_entropy(logits: &Logits, hops: u128, played: u8, weight: f32, gradient: &mut Logits) -> f32 {
    let highest = among(hops).map(|hop| logits[hop]).fold(f32::MIN, f32::max);
    let mut shares = [0.0; PolicyShape::HOPS];
    // The floor keeps the gradient clear of subnormal numbers, which are slow.
    among(hops).for_each(|hop| shares[hop] = (logits[hop] - highest).max(-30.0).exp());
    let total: f32 = among(hops).map(|hop| shares[hop]).sum();
    among(hops).for_each(|hop| gradient[hop] += weight * shares[hop] / total);
    gradient[usize::from(played)] -= weight;
    total.ln() + highest - logits[usize::from(played)]
}

/// The loss over the legal hops for a share `masked`, and over all hops for the rest. Adds `weight` times its gradient.
pub(crate) fn loss(logits: &Logits, decision: &Decision, masked: f32, weight: f32, gradient: &mut Logits) -> f32 {
    let parts = [(decision.legal, masked), (u128::MAX, 1.0 - masked)].into_iter().filter(|(_, share)| *share > 0.0);
    parts.map(|(hops, share)| share * cross_entropy(logits, hops, decision.hop, share * weight, gradient)).sum()
}

/// How many of some `hops` come before the played one. Of equals, the lower comes first.
pub(crate) fn rank(logits: &Logits, hops: u128, played: u8) -> usize {
    let played = usize::from(played);
    among(hops).filter(|&hop| logits[hop] > logits[played] || logits[hop] == logits[played] && hop < played).count()
}
