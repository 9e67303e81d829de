//! What the regions of the board have lately added to the second layer's sums.

use super::layout::NodeSums;

/// How many states are remembered for each region. A search meets few of them.
const SLOTS: usize = 256;

#[derive(Clone)]
pub(super) struct Region {
    /// The key of each slot's state and set, or 0.
    pub keys: [u16; SLOTS],
    pub sums: [NodeSums; SLOTS],
}

#[derive(Clone)]
pub(super) struct RegionCache(pub Vec<Region>);

impl RegionCache {
    pub fn new(regions: usize) -> Self {
        Self(vec![Region { keys: [0; _], sums: [NodeSums::default(); _] }; regions])
    }
}
