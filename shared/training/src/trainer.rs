//! Takes Adam's steps on one thread.

use blondie_draughts::Variant;
use blondie_engine::{Incremental, Kernel};

use crate::example::Example;
use crate::network::Network;
use crate::passes::{BlockTrace, Passes, Trace};
use crate::sum;
use crate::update::{DECAYS, Step, Sum};

/// A batch is worked on in stretches of so many examples, whose traces fit in the cache.
const STRETCH: usize = 128;

pub(crate) struct Trainer {
    pub network: Network,
    kernel: Kernel,
    traces: Vec<Trace>,
    blocks: Vec<BlockTrace>,
    /// The sum of the squared errors so far.
    pub loss: f64,
}

impl Trainer {
    pub fn new(network: Network, kernel: Kernel) -> Self {
        let blocks = vec![BlockTrace::EMPTY; STRETCH * network.blocks];
        Self { network, kernel, traces: vec![Trace::EMPTY; STRETCH], blocks, loss: 0.0 }
    }

    pub fn add_gradients(&mut self, variant: Variant, batch: &mut [Example]) {
        let Self { network, kernel, loss, .. } = self;
        if network.is_sum() {
            return *loss += sum::add_gradients(network, batch);
        }
        // The examples that one set of weights judges go together, which keeps that set in the cache.
        batch.sort_by_cached_key(|example| Incremental::set(variant.board, example.pieces(variant)));
        for examples in batch.chunks(STRETCH) {
            let traces = &mut self.traces[..examples.len()];
            let blocks = &mut self.blocks[..examples.len() * network.blocks];
            kernel.run(Passes { network, board: variant.board, examples, traces, blocks });
            let first_of_regions = network.first_blocks;
            network.parts.iter_mut().for_each(|part| kernel.run(Sum { part, traces, blocks, first_of_regions }));
            traces.iter().for_each(|trace| *loss += f64::from(trace.loss));
        }
    }

    /// `ages` are the steps that Adam's two running means have seen, with this one.
    pub fn step(&mut self, rate: f64, decay: f64, ages: [u64; 2]) {
        let [first, second] = [0, 1].map(|mean| 1.0 - libm::pow(DECAYS[mean].into(), ages[mean] as f64));
        let rate = (rate * second.sqrt() / first) as f32;
        self.network.parts.iter_mut().for_each(|part| self.kernel.run(Step { part, rate, decay: decay as f32 }));
    }
}
