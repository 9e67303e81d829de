//! The arithmetic of one step of training: each example's way through the network and back, and then each part's update.
//!
//! Every sum has a fixed order. An example's sums involve no other example, and a weight's gradient is added up by one
//! thread, example by example. So neither the number of threads nor the kernel changes a bit.

use blondie_draughts::{Color, Variant};
use blondie_engine::{Incremental, Vectorised};

use super::memory::Example;
use super::network::{BLOCK, COUNTS, Network, OUTPUT, OUTPUT_BIAS, Part, Role, Row, SECOND};

/// How fast Adam's two running means forget.
pub(super) const DECAYS: [f32; 2] = [0.9, 0.999];

/// What one example's two passes leave for the update, beside its rows of activations and gradients.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    /// The gradient of its set's row of the head.
    head: Row,
    /// The inputs that are 1, and the bias.
    inputs: [u8; 51],
    count: u8,
    set: u8,
    /// A bit for each node of the second layer that has a gradient.
    active: u16,
    pub loss: f32,
}

impl Trace {
    pub const EMPTY: Self = Self { head: Row::ZERO, inputs: [0; 51], count: 0, set: 0, active: 0, loss: 0.0 };

    #[inline(always)]
    fn inputs(&self) -> impl Iterator<Item = usize> {
        self.inputs[..self.count.into()].iter().map(|&input| input.into())
    }

    #[inline(always)]
    fn active_nodes(&self) -> impl Iterator<Item = usize> + use<> {
        let mut bits = self.active;
        std::iter::from_fn(move || {
            let node = (bits != 0).then(|| bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            node
        })
    }
}

/// One example in one block of the first layer.
#[derive(Clone, Copy)]
pub(super) struct BlockTrace {
    activations: Row,
    /// That of the sums.
    gradient: Row,
}

impl BlockTrace {
    pub const EMPTY: Self = Self { activations: Row::ZERO, gradient: Row::ZERO };
}

/// The two passes of some examples.
pub(super) struct Passes<'a, V> {
    pub network: &'a Network,
    pub examples: &'a [Example<V>],
    pub traces: &'a mut [Trace],
    /// Those of each example in turn.
    pub blocks: &'a mut [BlockTrace],
}

impl<V: Variant> Vectorised for Passes<'_, V> {
    #[inline(always)]
    fn run(self) {
        let traces = self.traces.iter_mut().zip(self.blocks.chunks_exact_mut(self.network.blocks));
        for (example, (trace, blocks)) in self.examples.iter().zip(traces) {
            let counts = read_board(example, trace);
            let sums = forward(self.network, trace, blocks);
            judge(
                &self.network.parts[2 * self.network.blocks].weights[usize::from(trace.set)],
                sums,
                counts,
                example.target,
                trace,
            );
            backward(self.network, trace, blocks);
        }
    }
}

/// Fills in the inputs and the set, and gives the counts of the pieces.
#[inline(always)]
fn read_board<V: Variant>(Example { position, .. }: &Example<V>, trace: &mut Trace) -> [f32; 4] {
    let (own, other, kings) = (position.pieces(Color::White), position.pieces(Color::Black), position.kings());
    let mut count = 0;
    for square in own | other {
        let piece = 2 * u32::from(other.contains(square)) + u32::from(kings.contains(square));
        trace.inputs[count] = (4 * (square.number::<V>() - 1) + piece) as u8;
        count += 1;
    }
    trace.inputs[count] = 4 * V::SQUARES as u8;
    trace.count = count as u8 + 1;
    trace.set = Incremental::set::<V>(count as u32) as u8;
    [
        (own - kings).size() as f32,
        (own & kings).size() as f32,
        (other - kings).size() as f32,
        (other & kings).size() as f32,
    ]
}

/// Fills in the first layer's activations, and gives the second layer's sums without their biases.
#[inline(always)]
fn forward(network: &Network, trace: &Trace, blocks: &mut [BlockTrace]) -> [f32; SECOND] {
    let mut lanes = [[0.0; 16]; SECOND];
    for (block, traced) in blocks.iter_mut().enumerate() {
        let (first, mut sums) = (&network.parts[block].weights, Row::ZERO);
        for input in trace.inputs() {
            sums.add_scaled(&first[input], 1.0);
        }
        for sum in &mut sums.0 {
            *sum = if *sum > 0.0 { *sum } else { 0.0 };
            *sum = if *sum < Incremental::CEILINGS[0] { *sum } else { Incremental::CEILINGS[0] };
        }
        traced.activations = sums;
        let second = &network.parts[network.blocks + block].rounded[usize::from(trace.set) * SECOND..][..SECOND];
        for (lanes, weights) in lanes.iter_mut().zip(second) {
            let term = |lane: usize| sums.0[lane] * weights.0[lane];
            for (lane, sum) in lanes.iter_mut().enumerate() {
                *sum += (term(lane) + term(lane + 16)) + (term(lane + 32) + term(lane + 48));
            }
        }
    }
    let mut sums = [0.0; SECOND];
    for (sum, lanes) in sums.iter_mut().zip(&lanes) {
        *sum = total(lanes);
    }
    sums
}

/// A sum by halves.
#[inline(always)]
fn total(lanes: &[f32; 16]) -> f32 {
    let mut four = [0.0; 4];
    for (lane, sum) in four.iter_mut().enumerate() {
        *sum = (lanes[lane] + lanes[lane + 8]) + (lanes[lane + 4] + lanes[lane + 12]);
    }
    (four[0] + four[2]) + (four[1] + four[3])
}

/// Fills in the loss, which is the squared error after tanh, and the head's gradient.
#[inline(always)]
fn judge(head: &Row, sums: [f32; SECOND], counts: [f32; 4], target: f32, trace: &mut Trace) {
    let (mut activations, mut terms) = ([0.0; SECOND], [0.0; SECOND]);
    for node in 0..SECOND {
        activations[node] = (sums[node] + head.0[node]).clamp(0.0, Incremental::CEILINGS[1]);
        terms[node] = activations[node] * head.0[OUTPUT + node];
    }
    let of_counts = (0..4).fold(head.0[OUTPUT_BIAS], |sum, piece| sum + counts[piece] * head.0[COUNTS + piece]);
    let value = libm::tanhf(total(&terms) + of_counts);
    let slope = (value - target) * (1.0 - value * value);
    trace.loss = (value - target) * (value - target);
    trace.active = 0;
    for (node, &activation) in activations.iter().enumerate() {
        let is_active = (activation > 0.0) & (activation < Incremental::CEILINGS[1]);
        trace.active |= u16::from(is_active) << node;
        trace.head.0[node] = if is_active { slope * head.0[OUTPUT + node] } else { 0.0 };
        trace.head.0[OUTPUT + node] = slope * activation;
    }
    (0..4).for_each(|piece| trace.head.0[COUNTS + piece] = slope * counts[piece]);
    trace.head.0[OUTPUT_BIAS] = slope;
}

/// Fills in the gradient of the first layer's sums.
#[inline(always)]
fn backward(network: &Network, trace: &Trace, blocks: &mut [BlockTrace]) {
    for (block, traced) in blocks.iter_mut().enumerate() {
        let second = &network.parts[network.blocks + block].rounded[usize::from(trace.set) * SECOND..][..SECOND];
        let mut gradient = Row::ZERO;
        for node in trace.active_nodes() {
            gradient.add_scaled(&second[node], trace.head.0[node]);
        }
        for (slope, &activation) in gradient.0.iter_mut().zip(&traced.activations.0) {
            *slope = if (activation > 0.0) & (activation < Incremental::CEILINGS[0]) { *slope } else { 0.0 };
        }
        traced.gradient = gradient;
    }
}

/// One part's gradient over a batch, and Adam's step along it.
pub(super) struct Update<'a> {
    pub part: &'a mut Part,
    pub traces: &'a [Trace],
    pub blocks: &'a [BlockTrace],
    /// With the correction for the means' start at zero.
    pub rate: f32,
}

impl Vectorised for Update<'_> {
    #[inline(always)]
    fn run(self) {
        let Self { part, traces, blocks, rate } = self;
        let mut gradient = vec![Row::ZERO; part.weights.len()];
        for (trace, blocks) in traces.iter().zip(blocks.chunks_exact(blocks.len() / traces.len())) {
            let set = usize::from(trace.set);
            match part.role {
                Role::First(block) => {
                    let slopes = blocks[block].gradient;
                    for input in trace.inputs() {
                        gradient[input].add_scaled(&slopes, 1.0);
                    }
                }
                Role::Second(block) => {
                    let activations = blocks[block].activations;
                    for node in trace.active_nodes() {
                        gradient[set * SECOND + node].add_scaled(&activations, trace.head.0[node]);
                    }
                }
                Role::Head => gradient[set].add_scaled(&trace.head, 1.0),
            }
        }
        // Adding this keeps the means away from subnormal numbers, which some CPUs are slow with.
        const TINY: f32 = 1e-12;
        let limit = part.limit();
        let rows = part.weights.iter_mut().zip(&mut part.mean).zip(&mut part.mean_square).zip(&gradient);
        for (((weights, means), squares), slopes) in rows {
            for lane in 0..BLOCK {
                let slope = slopes.0[lane];
                means.0[lane] = (DECAYS[0] * means.0[lane] + (1.0 - DECAYS[0]) * slope + TINY) - TINY;
                squares.0[lane] = DECAYS[1] * squares.0[lane] + (1.0 - DECAYS[1]) * (slope * slope + TINY);
                weights.0[lane] =
                    (weights.0[lane] - rate * means.0[lane] / (squares.0[lane].sqrt() + 1e-5)).clamp(-limit, limit);
            }
        }
        part.round();
    }
}
