//! The networks that are lists of matrices, and where each matrix is among a genome's weights.

use std::ops::Range;

use blondie_draughts::Variant;

use super::{Activation, Architecture, ArchitectureError, Inputs, Kind, PolicyShape};

/// One layer's weights in a genome: a row of `outputs` for each input, and then the biases of its first outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// The matrix's name in a weight file.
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
    /// Where the rows are among the genome's weights.
    pub fn weight_range(&self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    /// Where the biases are among the genome's weights: right after the rows.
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
        let policy = Self { kind: Kind::Policy(shape), ..Self::linear(Variant::english()) };
        if fits && policy.weight_count() <= 100_000_000 { Ok(policy) } else { Err(ArchitectureError::Policy) }
    }

    /// A [`Kind::Afterstate`] policy, with the widths of its hidden layers.
    pub fn afterstate(hidden: &[u32]) -> Result<Self, ArchitectureError> {
        let is_width =
            |step: u32, most: u32| move |width: &u32| (1..=most).contains(width) && width.is_multiple_of(step);
        match hidden {
            [first, later @ ..]
                if is_width(32, 4096)(first)
                    && (1..=4).contains(&later.len())
                    && later.iter().all(is_width(8, 256)) =>
            {
                let layers = Self { kind: Kind::Afterstate, hidden: hidden.into(), ..Self::linear(Variant::english()) };
                Ok(layers.with_inputs(Inputs::Pieces))
            }
            _ => Err(ArchitectureError::Afterstate),
        }
    }

    /// The layers of a move scorer, a policy or an incremental network, in order. A user's model is one row.
    ///
    /// A highway layer's outputs are those of its ReLU and then those of its gate. A policy's last layer reads the
    /// inception layers' output, and then that of the highway layers. An afterstate policy's second layer reads the products of the
    /// two halves of its first, and its output reads all the layers after the first.
    pub fn matrices(&self) -> Vec<Matrix> {
        let mut matrices: Vec<Matrix> = Vec::new();
        let mut add = |name: String, inputs, outputs, biases| {
            let start = matrices.last().map_or(0, |last| last.bias_range().end);
            matrices.push(Matrix { name, inputs, outputs, biases, start });
        };
        match self.kind {
            Kind::Layered | Kind::Linear | Kind::NTuple => {}
            Kind::Model { size } => add("model".into(), 1, size as usize, 0),
            Kind::Incremental => self.add_incremental_layers(add),
            Kind::Scorer { history, .. } => {
                let mut inputs = (1 + history as usize) * self.variant.board.squares as usize;
                for (layer, outputs) in self.widths().into_iter().enumerate() {
                    add(format!("layers.{layer}"), std::mem::replace(&mut inputs, outputs), outputs, outputs);
                }
            }
            Kind::Afterstate => {
                let widths = Vec::from_iter(self.hidden.iter().map(|&width| width as usize));
                add("first".into(), PolicyShape::AFTERSTATE_INPUTS, widths[0], widths[0]);
                let mut inputs = widths[0] / 2;
                for (layer, &outputs) in widths[1..].iter().enumerate() {
                    add(format!("layers.{layer}"), std::mem::replace(&mut inputs, outputs), outputs, outputs);
                }
                add("output".into(), widths[1..].iter().sum(), 1, 0);
            }
            Kind::Policy(shape) => {
                let cells: u32 = (1..=shape.kernels).map(|size| size * size).sum();
                for layer in 0..shape.inceptions {
                    let inputs = if layer == 0 { self.inputs.per_square() } else { shape.channels() };
                    add(format!("inceptions.{layer}"), inputs, (cells * shape.filters) as usize, shape.channels());
                }
                let width = shape.width();
                (0..shape.highways).for_each(|layer| add(format!("highways.{layer}"), width, 2 * width, 2 * width));
                let inputs = if shape.highways > 0 { 2 * width } else { width };
                add("output".into(), inputs, PolicyShape::HOPS, PolicyShape::HOPS);
            }
        }
        matrices
    }
}
