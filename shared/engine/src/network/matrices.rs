//! The networks that are lists of matrices, and the shapes of two of them: the move scorer and the policy.

use std::ops::Range;

use blondie_draughts::Variant;

use super::{Architecture, ArchitectureError, Kind};

/// What a move scorer's hidden nodes do with their sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// The sum, or 0 if that is negative.
    Relu,
    /// The logistic function.
    Sigmoid,
}

impl Activation {
    /// All of them. A genome stores its activation's place here.
    pub(crate) const ALL: [Self; 2] = [Self::Relu, Self::Sigmoid];

    /// `relu` or `sigmoid`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Relu => "relu",
            Self::Sigmoid => "sigmoid",
        }
    }

    /// The inverse of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|activation| activation.name() == name)
    }
}

/// The sizes of a policy network. Its board is 8 rows of 4 squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PolicyShape {
    /// Inception layers.
    pub inceptions: u32,
    /// Each has kernels from 1×1 up to this size.
    pub kernels: u32,
    /// Filters of each kernel.
    pub filters: u32,
    /// Highway layers, as wide as the flattened inception layers.
    pub highways: u32,
}

/// One cell of one kernel of an inception layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tap {
    /// The first channel that it adds to.
    pub channel: usize,
    /// The squares that it adds to, from 0, each with the square that it reads there. Off the board it reads zero.
    pub links: Vec<(usize, usize)>,
}

impl PolicyShape {
    /// The squares of its board.
    pub const SQUARES: usize = 32;
    /// Its outputs: four directions from each square.
    pub const HOPS: usize = 4 * Self::SQUARES;

    /// The channels that an inception layer gives.
    pub fn channels(self) -> usize {
        (self.kernels * self.filters) as usize
    }

    /// The width of a highway layer.
    pub fn width(self) -> usize {
        self.channels() * Self::SQUARES
    }

    /// An inception layer is one matrix, with `filters` outputs for each of these. First comes the cell of each kernel
    /// that reads its own square, and has the bias. The other cells follow by kernel, row and column.
    pub fn taps(self) -> Vec<Tap> {
        let offsets = |size: i32| -(size - 1) / 2..=size / 2;
        let mut cells: Vec<(i32, i32, i32)> = (1..=self.kernels as i32)
            .flat_map(|size| offsets(size).flat_map(move |down| offsets(size).map(move |right| (size, down, right))))
            .collect();
        cells.sort_by_key(|&(_, down, right)| (down, right) != (0, 0));
        let tap = |(size, down, right): (i32, i32, i32)| {
            let is_on_board =
                |square: &i32| (0..8).contains(&(square / 4 + down)) && (0..4).contains(&(square % 4 + right));
            let links =
                (0..32).filter(is_on_board).map(|square| (square as usize, (square + 4 * down + right) as usize));
            Tap { channel: (size as usize - 1) * self.filters as usize, links: links.collect() }
        };
        cells.into_iter().map(tap).collect()
    }
}

/// One layer's weights in a genome: a row of `outputs` for each input, and then the biases of its first outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// Its name in a weight file.
    pub name: String,
    /// Rows.
    pub inputs: usize,
    /// Columns.
    pub outputs: usize,
    /// How many of the outputs have a bias.
    pub biases: usize,
    start: usize,
}

impl Matrix {
    /// Where its rows are among the genome's weights.
    pub fn weight_range(&self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    /// Where its biases are, which is right after.
    pub fn bias_range(&self) -> Range<usize> {
        self.weight_range().end..self.weight_range().end + self.biases
    }
}

impl Architecture {
    /// A network that scores moves. It fits in one message between a coordinator and a worker.
    pub fn scorer(
        variant: Variant,
        history: u32,
        hidden: &[u32],
        activation: Activation,
    ) -> Result<Self, ArchitectureError> {
        let fits = (1..=16).contains(&history)
            && (1..=8).contains(&hidden.len())
            && hidden.iter().all(|width| (1..=2048).contains(width));
        let scorer =
            Self { kind: Kind::Scorer { history, activation }, hidden: hidden.into(), ..Self::linear(variant) };
        if fits && scorer.weight_count() <= 2_000_000 { Ok(scorer) } else { Err(ArchitectureError::Scorer) }
    }

    /// A policy network.
    pub fn policy(shape: PolicyShape) -> Result<Self, ArchitectureError> {
        let PolicyShape { inceptions, kernels, filters, highways } = shape;
        let fits = (1..=16).contains(&inceptions)
            && (1..=4).contains(&kernels)
            && (1..=64).contains(&filters)
            && highways <= 8;
        let policy = Self { kind: Kind::Policy(shape), ..Self::linear(Variant::ENGLISH) };
        if fits && policy.weight_count() <= 100_000_000 { Ok(policy) } else { Err(ArchitectureError::Policy) }
    }

    /// The layers of a move scorer, a policy or an incremental network, in order. A user's model is one row.
    ///
    /// A highway layer's outputs are those of its ReLU and then those of its gate. A policy's last layer reads the
    /// inception layers' output, and then that of the highway layers.
    pub fn matrices(&self) -> Vec<Matrix> {
        let mut matrices: Vec<Matrix> = Vec::new();
        let mut add = |name: String, inputs, outputs, biases| {
            let start = matrices.last().map_or(0, |last| last.bias_range().end);
            matrices.push(Matrix { name, inputs, outputs, biases, start });
        };
        match self.kind {
            Kind::Layered | Kind::Linear => {}
            Kind::Model { size } => add("model".into(), 1, size as usize, 0),
            Kind::Incremental => self
                .incremental_layers()
                .into_iter()
                .for_each(|(name, inputs, outputs, biases)| add(name, inputs, outputs, biases)),
            Kind::Scorer { history, .. } => {
                let mut inputs = (1 + history as usize) * self.variant.board.squares as usize;
                for (layer, outputs) in self.widths().into_iter().enumerate() {
                    add(format!("layers.{layer}"), std::mem::replace(&mut inputs, outputs), outputs, outputs);
                }
            }
            Kind::Policy(shape) => {
                let cells: u32 = (1..=shape.kernels).map(|size| size * size).sum();
                for layer in 0..shape.inceptions {
                    let inputs = if layer == 0 { self.inputs.per_square() } else { shape.channels() };
                    add(format!("inceptions.{layer}"), inputs, (cells * shape.filters) as usize, shape.channels());
                }
                let width = shape.width();
                (0..shape.highways).for_each(|layer| add(format!("highways.{layer}"), width, 2 * width, 2 * width));
                add(
                    "output".into(),
                    if shape.highways > 0 { 2 * width } else { width },
                    PolicyShape::HOPS,
                    PolicyShape::HOPS,
                );
            }
        }
        matrices
    }
}
