//! An incremental network in floating point, cut into parts that can be trained side by side.

use blondie_engine::{Architecture, Genome, Incremental, Random};

use crate::checkpoint::{self, CheckpointError, Reader};

/// The nodes of the first layer in one block.
pub(super) const BLOCK: usize = Incremental::WIDTH_STEP;
pub(super) const SECOND: usize = Incremental::SECOND;

/// In a set's row of the head: the second layer's biases, and then the output's weights and its bias.
pub(super) const OUTPUT: usize = SECOND;
pub(super) const COUNTS: usize = OUTPUT + SECOND;
pub(super) const OUTPUT_BIAS: usize = COUNTS + 4;

/// One number for each node of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Row(pub [f32; BLOCK]);

impl Row {
    pub const ZERO: Self = Self([0.0; BLOCK]);

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, factor: f32) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, term)| *sum += term * factor);
    }
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A block of the first layer: a row for each input, and then the biases.
    First(usize),
    /// What that block feeds: a row for each node of each set's second layer.
    Second(usize),
    /// A row for each set, with all the rest.
    Head,
}

/// Some weights, with Adam's running means of their gradients and of the squares of those.
pub(super) struct Part {
    pub role: Role,
    pub weights: Vec<Row>,
    /// In the second layer, the weights as play rounds them. Training sees these, so that it makes up for the rounding.
    pub rounded: Vec<Row>,
    pub mean: Vec<Row>,
    pub mean_square: Vec<Row>,
}

impl Part {
    fn new(role: Role, rows: usize) -> Self {
        let zeros = || vec![Row::ZERO; rows];
        let rounded = if matches!(role, Role::Second(_)) { zeros() } else { Vec::new() };
        Self { role, weights: zeros(), rounded, mean: zeros(), mean_square: zeros() }
    }

    /// The greatest weight: one byte's in the second layer, and in the first one that keeps the sums within 16 bits.
    #[inline(always)]
    pub fn limit(&self) -> f32 {
        match self.role {
            Role::First(_) => 2.0,
            Role::Second(_) => 127.0 / Incremental::COARSE_STEPS,
            Role::Head => 7.9,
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

pub(super) struct Network {
    architecture: Architecture,
    /// Each block's [`Role::First`], each one's [`Role::Second`], and the head.
    pub parts: Vec<Part>,
    pub blocks: usize,
}

impl Network {
    fn zeros(architecture: &Architecture) -> Self {
        let first = &architecture.matrices()[0];
        let blocks = first.outputs / BLOCK;
        let firsts = (0..blocks).map(|block| Part::new(Role::First(block), first.inputs + 1));
        let seconds = (0..blocks).map(|block| Part::new(Role::Second(block), Incremental::SETS * SECOND));
        let parts = firsts.chain(seconds).chain([Part::new(Role::Head, Incremental::SETS)]).collect();
        Self { architecture: architecture.clone(), parts, blocks }
    }

    /// The part, row and lane of each of a genome's weights, in their order there.
    fn places(&self) -> Vec<(usize, usize, usize)> {
        let (blocks, head, width) = (self.blocks, 2 * self.blocks, self.blocks * BLOCK);
        let mut places = Vec::with_capacity(self.architecture.weight_count());
        for row in 0..self.parts[0].weights.len() {
            places.extend((0..width).map(|node| (node / BLOCK, row, node % BLOCK)));
        }
        for set in 0..Incremental::SETS {
            for input in 0..width {
                places.extend((0..SECOND).map(|node| (blocks + input / BLOCK, set * SECOND + node, input % BLOCK)));
            }
            places.extend((0..=OUTPUT_BIAS).map(|lane| (head, set, lane)));
        }
        places
    }

    pub fn from_genome(genome: &Genome) -> Self {
        let mut network = Self::zeros(genome.architecture());
        for ((part, row, lane), weight) in network.places().into_iter().zip(genome.weights()) {
            let part = &mut network.parts[part];
            part.weights[row].0[lane] = weight.clamp(-part.limit(), part.limit());
        }
        network.parts.iter_mut().for_each(Part::round);
        network
    }

    /// Random weights, the same in every set. The counts of the pieces start with none.
    pub fn random(architecture: &Architecture, random: &mut Random) -> Self {
        let mut network = Self::zeros(architecture);
        let spread_of_second = (1.0 / (network.blocks * BLOCK) as f32).sqrt();
        for part in &mut network.parts {
            let (spread, distinct) = match part.role {
                Role::First(_) => (0.1, part.weights.len()),
                Role::Second(_) => (spread_of_second, SECOND),
                Role::Head => (0.1, 1),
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
            part.round();
        }
        network
    }

    /// The weights that play uses, in a genome's order.
    pub fn weights(&self) -> Vec<f32> {
        let weight = |(part, row, lane): (usize, usize, usize)| {
            let part = &self.parts[part];
            part.rounded.get(row).unwrap_or(&part.weights[row]).0[lane]
        };
        self.places().into_iter().map(weight).collect()
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        let rows = self.parts.iter().flat_map(|part| [&part.weights, &part.mean, &part.mean_square]).flatten();
        rows.for_each(|row| checkpoint::write_floats(bytes, &row.0));
    }

    pub fn restore(architecture: &Architecture, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let mut network = Self::zeros(architecture);
        for part in &mut network.parts {
            for row in [&mut part.weights, &mut part.mean, &mut part.mean_square].into_iter().flatten() {
                row.0.copy_from_slice(&reader.floats(BLOCK)?);
            }
            part.round();
        }
        Ok(network)
    }
}
