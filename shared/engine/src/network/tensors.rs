//! Where a genome's weights go among a file's tensors.

use std::borrow::Cow;
use std::ops::Range;

use safetensors::{Dtype, SafeTensors};

use crate::network::{Architecture, Genome, Kind, Matrix, Tuple};

/// A tensor, with the index in the genome of each of its values. A spatial node has none for a square that it misses.
pub(super) struct Tensor {
    pub name: String,
    pub shape: Vec<usize>,
    places: Places,
}

enum Places {
    Scattered(Vec<Option<usize>>),
    /// One after another. These are the large tensors, so they are written as the genome's own integers.
    Run(Range<usize>),
}

pub(super) fn tensors(architecture: &Architecture) -> Vec<Tensor> {
    let of_matrix = |matrix: Matrix| {
        let tensor = |part: &str, shape, range| Tensor {
            name: format!("{}.{part}", matrix.name),
            shape,
            places: Places::Run(range),
        };
        [
            tensor("weight", vec![matrix.inputs, matrix.outputs], matrix.weight_range()),
            tensor("bias", vec![matrix.biases], matrix.bias_range()),
        ]
    };
    let mut tensors = match architecture.kind() {
        Kind::Layered | Kind::Linear => of_evaluator(architecture),
        Kind::NTuple => of_tuples(architecture),
        Kind::Scorer { .. } | Kind::Policy(_) | Kind::Afterstate | Kind::Incremental | Kind::Model { .. } => {
            architecture.matrices().into_iter().flat_map(of_matrix).filter(|tensor| tensor.shape != [0]).collect()
        }
    };
    if architecture.has_piece_difference() {
        tensors.push(scattered("piece_difference".into(), vec![1], vec![Some(architecture.weight_count() - 1)]));
    }
    tensors
}

fn scattered(name: String, shape: Vec<usize>, places: Vec<Option<usize>>) -> Tensor {
    Tensor { name, shape, places: Places::Scattered(places) }
}

fn of_tuples(architecture: &Architecture) -> Vec<Tensor> {
    let mut indices = (0..).map(Some);
    let table =
        |(number, size)| scattered(format!("tuples.{number}"), vec![size], indices.by_ref().take(size).collect());
    architecture.tuples().iter().map(Tuple::table_size).enumerate().map(table).collect()
}

fn of_evaluator(architecture: &Architecture) -> Vec<Tensor> {
    let variant = architecture.variant();
    let per_square = architecture.inputs().per_square();
    let fields = architecture.receptive_fields();
    let mut indices = 0..;
    let mut tensors = Vec::new();
    let mut inputs = architecture.input_count();
    let is_linked = |node: usize, input: usize| {
        let number = (input / per_square + 1) as u32;
        fields[node].iter().any(|square| square.number(variant.board) == number)
    };
    let has_biases = architecture.kind() != Kind::Linear;
    for (layer, nodes) in architecture.widths().into_iter().enumerate() {
        let mut weights = Vec::new();
        let mut biases = Vec::new();
        for node in 0..nodes {
            weights.extend((0..inputs).map(|input| (layer > 0 || is_linked(node, input)).then(|| indices.next())?));
            biases.extend(has_biases.then(|| indices.next()));
        }
        tensors.push(scattered(format!("layers.{layer}.weight"), vec![nodes, inputs], weights));
        tensors.extend(has_biases.then(|| scattered(format!("layers.{layer}.bias"), vec![nodes], biases)));
        inputs = nodes;
    }
    tensors
}

impl Tensor {
    pub fn write<'a>(&self, genome: &'a Genome) -> (Dtype, Cow<'a, [u8]>) {
        let value = |index: usize| Genome::weight_of(&genome.grid()[index]);
        match &self.places {
            Places::Scattered(places) => {
                (Dtype::F32, places.iter().flat_map(|place| place.map_or(0.0, value).to_le_bytes()).collect())
            }
            Places::Run(range) => (Dtype::I16, genome.grid()[range.clone()].as_flattened().into()),
        }
    }

    pub fn read(&self, file: &SafeTensors<'_>, weights: &mut [f32]) -> Result<(), String> {
        let view = file.tensor(&self.name).map_err(|_| "is missing")?;
        if view.shape() != self.shape {
            return Err(format!("has the shape {:?}, and its layers need {:?}", view.shape(), self.shape));
        }
        let values: Vec<f32> = match (view.dtype(), view.data()) {
            (Dtype::F32, data) => data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            (Dtype::F64, data) => data.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32).collect(),
            (Dtype::I16, data) if matches!(self.places, Places::Run(_)) => {
                data.as_chunks().0.iter().map(Genome::weight_of).collect()
            }
            (other, _) => return Err(format!("is {other}; save it as F32 or F64")),
        };
        for (offset, value) in values.into_iter().enumerate() {
            let place = match &self.places {
                Places::Scattered(places) => places[offset],
                Places::Run(range) => Some(range.start + offset),
            };
            match place {
                Some(index) if value.abs() <= Genome::MAX_WEIGHT => weights[index] = value,
                Some(_) => return Err(format!("holds {value}, which is not a number within ±{}", Genome::MAX_WEIGHT)),
                None if value == 0.0 => {}
                None => return Err(format!("holds {value} for a square outside its spatial node's subsquare")),
            }
        }
        Ok(())
    }
}
