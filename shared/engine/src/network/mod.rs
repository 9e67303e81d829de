//! What a network is: its shape, its weights and its file. Nothing here evaluates a position.

mod architecture;
mod built_in;
mod file;
mod genome;
mod header;
mod incremental;
mod matrices;
mod perturbation;
mod shapes;
mod tensors;
mod tuple;
mod tuples;

pub use architecture::{Architecture, ArchitectureError, Inputs, Kind};
pub use file::{WeightFile, WeightFileError};
pub(crate) use genome::ONE;
pub use genome::{Genome, GenomeError, GenomeHash};
pub use incremental::Incremental;
pub use matrices::Matrix;
pub use perturbation::Perturbation;
pub use shapes::{Activation, PolicyShape, Tap};
pub use tuple::Tuple;
pub use tuples::Tuples;
