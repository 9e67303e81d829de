//! Each example's way through the network and back.
//!
//! Every sum has a fixed order, and involves no other example. So no kernel changes a bit.

use blondie_draughts::Board;
use blondie_engine::{Incremental, Vectorised};

use crate::example::Example;
use crate::network::{BLOCK, COUNTS, FEATURES, Network, OUTPUT, OUTPUT_BIAS, PER_ROW, Row, SECOND};

const HALF: usize = BLOCK / 2;

/// What one example's two passes leave for the update, beside its rows of activations and gradients.
#[derive(Clone, Copy)]
pub(crate) struct Trace {
    /// The gradient of its set's row of the head.
    pub head: Row,
    /// The inputs that are 1, and the bias, as the side to move and as its opponent see the board.
    inputs: [[u8; 51]; 2],
    count: u8,
    pub states: [u16; Incremental::MAX_REGIONS],
    pub set: u8,
    /// A bit for each node of the second layer that has a gradient.
    active: u16,
    pub loss: f32,
}

impl Trace {
    pub const EMPTY: Self =
        Self { head: Row::ZERO, inputs: [[0; _]; _], count: 0, states: [0; _], set: 0, active: 0, loss: 0.0 };

    #[inline(always)]
    pub fn inputs(&self, view: usize) -> impl Iterator<Item = usize> {
        self.inputs[view][..self.count.into()].iter().map(|&input| input.into())
    }

    #[inline(always)]
    pub fn active_nodes(&self) -> impl Iterator<Item = usize> + use<> {
        let mut bits = self.active;
        std::iter::from_fn(move || {
            let node = (bits != 0).then(|| bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            node
        })
    }
}

/// One example in one block of the second layer's inputs.
#[derive(Clone, Copy)]
pub(crate) struct BlockTrace {
    pub activations: Row,
    /// In the first layer, that of each view's sums. Until the way back, it holds the factors of the products. In a block
    /// of regions, the first row is that of their features.
    pub gradient: [Row; 2],
}

impl BlockTrace {
    pub const EMPTY: Self = Self { activations: Row::ZERO, gradient: [Row::ZERO; 2] };
}

/// The two passes of some examples.
pub(crate) struct Passes<'a> {
    pub network: &'a Network,
    pub board: &'a Board,
    pub examples: &'a [Example],
    pub traces: &'a mut [Trace],
    /// The blocks of each example in turn.
    pub blocks: &'a mut [BlockTrace],
}

impl Vectorised for Passes<'_> {
    #[inline(always)]
    fn run(self) {
        let network = self.network;
        let traces = self.traces.iter_mut().zip(self.blocks.chunks_exact_mut(network.blocks));
        for (example, (trace, blocks)) in self.examples.iter().zip(traces) {
            let counts = read_board(self.board, network, example, trace);
            activate(network, trace, blocks);
            judge(network.head(trace.set), second_sums(network, trace, blocks), counts, example.target(), trace);
            backward(network, trace, blocks);
        }
    }
}

/// Fills in the inputs, the regions' states and the set, and gives the counts of the pieces.
#[inline(always)]
fn read_board(board: &Board, network: &Network, example: &Example, trace: &mut Trace) -> [f32; 4] {
    let [own, other, kings] = example.sets(board);
    let mut count = 0;
    let mut states = [0; Incremental::MAX_REGIONS];
    for square in own | other {
        let place = square.number(board) - 1;
        let piece = 2 * u32::from(other.contains(square)) + u32::from(kings.contains(square));
        trace.inputs[0][count] = (4 * place + piece) as u8;
        trace.inputs[1][count] = (4 * (board.squares - 1 - place) + (piece ^ 2)) as u8;
        for (state, step) in states.iter_mut().zip(network.state_steps[place as usize]) {
            *state += step << (piece / 2);
        }
        count += 1;
    }
    trace.inputs.iter_mut().for_each(|inputs| inputs[count] = 4 * board.squares as u8);
    trace.count = count as u8 + 1;
    trace.states = states;
    trace.set = Incremental::set(board, count as u32) as u8;
    [
        (own - kings).size() as f32,
        (own & kings).size() as f32,
        (other - kings).size() as f32,
        (other & kings).size() as f32,
    ]
}

/// Fills in the second layer's inputs.
#[inline(always)]
fn activate(network: &Network, trace: &Trace, blocks: &mut [BlockTrace]) {
    let (of_first, of_regions) = blocks.split_at_mut(network.first_blocks);
    for (traced, states) in of_regions.iter_mut().zip(trace.states.as_chunks::<PER_ROW>().0) {
        for (features, &state) in traced.activations.0.as_chunks_mut::<FEATURES>().0.iter_mut().zip(states) {
            let (part, row, lanes) = network.place_of_state(state.into());
            features.copy_from_slice(&network.parts[part].weights[row].0[lanes]);
        }
    }
    for (traced, part) in of_first.iter_mut().zip(&network.parts) {
        for view in 0..2 {
            let mut sums = Row::ZERO;
            for input in trace.inputs(view) {
                sums.add_scaled(&part.weights[input], 1.0);
            }
            for sum in &mut sums.0 {
                *sum = if *sum > 0.0 { *sum } else { 0.0 };
                *sum = if *sum < Incremental::CEILINGS[0] { *sum } else { Incremental::CEILINGS[0] };
            }
            for node in 0..HALF {
                traced.activations.0[view * HALF + node] = sums.0[node] * sums.0[HALF + node];
            }
            traced.gradient[view] = sums;
        }
    }
}

/// The second layer's sums, without their biases.
#[inline(always)]
fn second_sums(network: &Network, trace: &Trace, blocks: &[BlockTrace]) -> [f32; SECOND] {
    let mut lanes = [[0.0; 16]; SECOND];
    for (block, traced) in blocks.iter().enumerate() {
        let inputs = traced.activations;
        for (lanes, weights) in lanes.iter_mut().zip(network.second(block, trace.set)) {
            let term = |lane: usize| inputs.0[lane] * weights.0[lane];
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
    let mut activations = [0.0; SECOND];
    let mut terms = [0.0; SECOND];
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

/// Fills in the gradients of the first layer's sums, and of the regions' features.
#[inline(always)]
fn backward(network: &Network, trace: &Trace, blocks: &mut [BlockTrace]) {
    for (block, traced) in blocks.iter_mut().enumerate() {
        let second = network.second(block, trace.set);
        let mut slopes = Row::ZERO;
        for node in trace.active_nodes() {
            slopes.add_scaled(&second[node], trace.head.0[node]);
        }
        if block >= network.first_blocks {
            traced.gradient[0] = slopes;
            continue;
        }
        for view in 0..2 {
            let factors = traced.gradient[view].0;
            let through = |factor: f32, slope: f32| {
                if (factor > 0.0) & (factor < Incremental::CEILINGS[0]) { slope } else { 0.0 }
            };
            for node in 0..HALF {
                let slope = slopes.0[view * HALF + node];
                traced.gradient[view].0[node] = through(factors[node], slope * factors[HALF + node]);
                traced.gradient[view].0[HALF + node] = through(factors[HALF + node], slope * factors[node]);
            }
        }
    }
}
