//! A network in floating point, cut into parts that fit in the cache.

use std::ops::Range;

use blondie_draughts::Square;
use blondie_engine::{Architecture, Genome, Incremental, Kind, Random};

use crate::Malformed;

/// The nodes of the first layer in one block. That is also how many inputs a block gives the second layer.
pub(crate) const BLOCK: usize = Incremental::WIDTH_STEP;
pub(crate) const SECOND: usize = Incremental::SECOND;
pub(crate) const FEATURES: usize = Incremental::FEATURES;
/// So many states' features fill a row, and so many regions' features make a block of inputs.
pub(crate) const PER_ROW: usize = BLOCK / FEATURES;
/// The states in one part of the regions' table.
pub(crate) const STATES_OF_PART: usize = 1 << 10;

/// In a set's row of the head: the second layer's biases, and then the output's weights and its bias.
pub(crate) const OUTPUT: usize = SECOND;
pub(crate) const COUNTS: usize = OUTPUT + SECOND;
pub(crate) const OUTPUT_BIAS: usize = COUNTS + 4;

/// K in a network that starts from nothing, as in the preset `linear`.
const FIRST_KING_VALUE: f32 = 1.5;

/// A number rounded to its upper 16 bits, which is bfloat16.
pub(crate) fn to_short(number: f32) -> [u8; 2] {
    ((number.to_bits().wrapping_add(0x8000) >> 16) as u16).to_le_bytes()
}

pub(crate) fn from_short(bytes: [u8; 2]) -> f32 {
    f32::from_bits(u32::from(u16::from_le_bytes(bytes)) << 16)
}

/// One number for each node of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [f32; BLOCK]);

impl Row {
    pub const ZERO: Self = Self([0.0; BLOCK]);

    pub fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.0.map(f32::to_le_bytes).as_flattened());
    }

    pub fn read(bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let numbers = bytes.split_off(..4 * BLOCK).ok_or(Malformed)?.as_chunks().0;
        Ok(Self(std::array::from_fn(|lane| f32::from_le_bytes(numbers[lane]))))
    }

    pub fn write_short(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.0.map(to_short).as_flattened());
    }

    pub fn read_short(bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let numbers = bytes.split_off(..2 * BLOCK).ok_or(Malformed)?.as_chunks().0;
        Ok(Self(std::array::from_fn(|lane| from_short(numbers[lane]))))
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, factor: f32) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, term)| *sum += term * factor);
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// A block of the first layer: a row for each input, and then the biases.
    First(usize),
    /// What a block of inputs feeds: a row for each node of each set's second layer.
    Second(usize),
    /// One stretch of the regions' table.
    Regions(usize),
    /// A row for each set, with all the rest.
    Head,
    /// All the weights of a network that is a sum, in a genome's order. It is that network's only part.
    Sum,
}

/// Some weights, with Adam's running means of their gradients and of the squares of those.
pub(crate) struct Part {
    pub role: Role,
    pub weights: Vec<Row>,
    /// In the second layer, the weights as play rounds them. Training sees these, so that it makes up for the rounding.
    pub rounded: Vec<Row>,
    /// Of the batch's examples so far. Between batches it is zero.
    pub gradient: Vec<Row>,
    pub mean: Vec<Row>,
    pub mean_square: Vec<Row>,
}

impl Part {
    fn new(role: Role, rows: usize) -> Self {
        let zeros = || vec![Row::ZERO; rows];
        let rounded = if matches!(role, Role::Second(_)) { zeros() } else { Vec::new() };
        Self { role, weights: zeros(), rounded, gradient: zeros(), mean: zeros(), mean_square: zeros() }
    }

    /// The greatest weight: one byte's in the second layer and the table, and in the first layer one that keeps the sums within 16 bits.
    #[inline(always)]
    pub fn limit(&self) -> f32 {
        match self.role {
            Role::First(_) => 2.0,
            Role::Second(_) => 127.0 / Incremental::COARSE_STEPS,
            Role::Regions(_) => Incremental::FEATURE_LIMIT,
            Role::Head | Role::Sum => 7.9,
        }
    }

    #[inline(always)]
    pub fn round(&mut self) {
        // Adding this leaves no room for a fraction.
        const SHIFT: f32 = 1.5 * (1 << 23) as f32 / Incremental::COARSE_STEPS;
        for (rounded, row) in self.rounded.iter_mut().zip(&self.weights) {
            rounded.0.iter_mut().zip(&row.0).for_each(|(rounded, weight)| *rounded = (weight + SHIFT) - SHIFT);
        }
    }
}

/// The row and lanes of a state's features, in the part that has them.
#[inline(always)]
pub(crate) fn place_in_part(state: usize) -> (usize, Range<usize>) {
    let first = state % PER_ROW * FEATURES;
    (state % STATES_OF_PART / PER_ROW, first..first + FEATURES)
}

pub(crate) struct Network {
    pub architecture: Architecture,
    /// K, which training never changes.
    pub king_value: f32,
    /// Each [`Role::First`], each [`Role::Second`], each [`Role::Regions`], and the head.
    pub parts: Vec<Part>,
    /// The blocks of the first layer.
    pub first_blocks: usize,
    /// The blocks of the second layer's inputs: those of the first layer, and then the regions'.
    pub blocks: usize,
    /// [`Incremental::state_steps`] of each square.
    pub state_steps: Vec<[u16; Incremental::MAX_REGIONS]>,
}

impl Network {
    pub fn zeros(architecture: &Architecture, king_value: f32) -> Self {
        let architecture = architecture.clone();
        if architecture.kind() != Kind::Incremental {
            let parts = vec![Part::new(Role::Sum, architecture.weight_count().div_ceil(BLOCK))];
            return Self { architecture, king_value, parts, first_blocks: 0, blocks: 0, state_steps: Vec::new() };
        }
        let matrices = architecture.matrices();
        let first_blocks = matrices[0].outputs / BLOCK;
        let blocks = matrices[2].inputs / BLOCK;
        let firsts = (0..first_blocks).map(|block| Part::new(Role::First(block), matrices[0].inputs + 1));
        let seconds = (0..blocks).map(|block| Part::new(Role::Second(block), Incremental::SETS * SECOND));
        let regions = (0..Incremental::STATES).step_by(STATES_OF_PART).map(|first| {
            let states = STATES_OF_PART.min(Incremental::STATES - first);
            Part::new(Role::Regions(first / STATES_OF_PART), states.div_ceil(PER_ROW))
        });
        let parts = firsts.chain(seconds).chain(regions).chain([Part::new(Role::Head, Incremental::SETS)]).collect();
        let board = architecture.variant().board;
        let state_steps = Square::all(board).map(|square| Incremental::state_steps(board, square)).collect();
        // An incremental network has no use for K.
        Self { architecture, king_value: 1.0, parts, first_blocks, blocks, state_steps }
    }

    /// Whether the network's value is a sum of weights.
    pub fn is_sum(&self) -> bool {
        matches!(self.parts[0].role, Role::Sum)
    }

    /// The rounded weights from one block of inputs to each node of a set's second layer.
    #[inline(always)]
    pub fn second(&self, block: usize, set: u8) -> &[Row] {
        &self.parts[self.first_blocks + block].rounded[usize::from(set) * SECOND..][..SECOND]
    }

    /// The part, row and lanes of a state's features.
    #[inline(always)]
    pub fn place_of_state(&self, state: usize) -> (usize, usize, Range<usize>) {
        let (row, lanes) = place_in_part(state);
        (self.first_blocks + self.blocks + state / STATES_OF_PART, row, lanes)
    }

    #[inline(always)]
    pub fn head(&self, set: u8) -> &Row {
        &self.parts[self.parts.len() - 1].weights[usize::from(set)]
    }

    /// Visits the part, row and lanes of each stretch of a genome's weights, in their order there.
    fn visit_places(&self, mut visit: impl FnMut(usize, usize, Range<usize>)) {
        if self.is_sum() {
            let count = self.architecture.weight_count();
            return (0..count.div_ceil(BLOCK)).for_each(|row| visit(0, row, 0..BLOCK.min(count - row * BLOCK)));
        }
        for row in 0..self.parts[0].weights.len() {
            (0..self.first_blocks).for_each(|block| visit(block, row, 0..BLOCK));
        }
        for (part, row, lanes) in (0..Incremental::STATES).map(|state| self.place_of_state(state)) {
            visit(part, row, lanes);
        }
        for set in 0..Incremental::SETS {
            for input in 0..self.blocks * BLOCK {
                let lane = input % BLOCK;
                (0..SECOND)
                    .for_each(|node| visit(self.first_blocks + input / BLOCK, set * SECOND + node, lane..lane + 1));
            }
            visit(self.parts.len() - 1, set, 0..OUTPUT_BIAS + 1);
        }
    }

    pub fn from_genome(genome: &Genome) -> Self {
        let mut network = Self::zeros(genome.architecture(), genome.king_value());
        let mut weights = genome.weights();
        Self::zeros(genome.architecture(), genome.king_value()).visit_places(|part, row, lanes| {
            let part = &mut network.parts[part];
            let limit = part.limit();
            let places = part.weights[row].0[lanes].iter_mut();
            places.zip(&mut weights).for_each(|(own, weight)| *own = weight.clamp(-limit, limit));
        });
        network.parts.iter_mut().for_each(Part::round);
        network
    }

    /// Random weights, the same in every set. The counts of the pieces start with none.
    pub fn random(architecture: &Architecture, random: &mut Random) -> Self {
        let mut network = Self::zeros(architecture, FIRST_KING_VALUE);
        let spread_of_second = (1.0 / (network.blocks * BLOCK) as f32).sqrt();
        for part in &mut network.parts {
            let (spread, distinct) = match part.role {
                Role::First(_) => (0.1, part.weights.len()),
                Role::Second(_) => (spread_of_second, SECOND),
                Role::Regions(_) => (0.02, part.weights.len()),
                Role::Head => (0.1, 1),
                Role::Sum => (0.002, part.weights.len()),
            };
            for row in 0..part.weights.len() {
                if row < distinct {
                    random.fill_normal(&mut part.weights[row].0);
                    part.weights[row].0.iter_mut().for_each(|weight| *weight *= spread);
                } else {
                    part.weights[row] = part.weights[row - distinct];
                }
                if matches!(part.role, Role::Head) {
                    part.weights[row].0[..OUTPUT].fill(0.1);
                    part.weights[row].0[COUNTS..].fill(0.0);
                }
            }
            // A product has a gradient only while both of its factors are above 0.
            if let (Role::First(_), Some(biases)) = (part.role, part.weights.last_mut()) {
                biases.0.iter_mut().for_each(|bias| *bias += 0.3);
            }
            part.round();
        }
        network
    }

    /// The weights that play uses, in a genome's order.
    pub fn weights(&self) -> Vec<f32> {
        let mut weights = Vec::with_capacity(self.architecture.weight_count());
        self.visit_places(|part, row, lanes| {
            let part = &self.parts[part];
            weights.extend_from_slice(&part.rounded.get(row).unwrap_or(&part.weights[row]).0[lanes]);
        });
        weights
    }

    /// Each row of weights with its mean squares.
    pub fn weights_and_squares(&mut self) -> impl Iterator<Item = (&mut Row, &mut Row)> {
        self.parts.iter_mut().flat_map(|part| part.weights.iter_mut().zip(&mut part.mean_square))
    }

    /// How many rows all its parts have.
    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.weights.len()).sum()
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        let rows = self.parts.iter().flat_map(|part| [&part.weights, &part.mean, &part.mean_square]).flatten();
        rows.for_each(|row| row.write(bytes));
    }

    pub fn restore(architecture: &Architecture, king_value: f32, bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let mut network = Self::zeros(architecture, king_value);
        for part in &mut network.parts {
            for row in [&mut part.weights, &mut part.mean, &mut part.mean_square].into_iter().flatten() {
                *row = Row::read(bytes)?;
            }
            part.round();
        }
        Ok(network)
    }
}
