//! A network as a safetensors file, in the format that `docs/weights.md` defines.

use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;

use blondie_draughts::{VariantName, with_variant};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::{Architecture, Genome, GenomeError, Inputs, Kind, SearchSettings};

const FORMAT: &str = "blondie-network";
const VERSION: u32 = 1;

/// A network, with how it searches and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WeightFile {
    /// The network.
    pub genome: Genome,
    /// The search that it was evolved with.
    pub search: SearchSettings,
    /// Any text. Blondie writes a JSON object with the run and the generation.
    pub origin: String,
}

/// Why some bytes are not a [`WeightFile`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WeightFileError {
    /// The bytes are not safetensors.
    #[error("it is not a safetensors file, or it is truncated: {0}")]
    Container(String),
    /// The metadata does not name Blondie's format.
    #[error("it is not a Blondie network: its metadata lacks \"format\": \"{FORMAT}\"")]
    Foreign,
    /// The format's version is above this release's.
    #[error("it was written by a newer release of Blondie; upgrade to open it")]
    Newer,
    /// An entry of the metadata is missing or makes no sense.
    #[error("its metadata's `{0}` {1}")]
    Metadata(&'static str, String),
    /// A tensor is missing or unexpected, or holds what it may not.
    #[error("its tensor `{0}` {1}")]
    Tensor(String, String),
    /// The king value is out of range.
    #[error(transparent)]
    Genome(#[from] GenomeError),
}

/// A tensor, with the index in the genome of each of its values. A spatial node has none for a square that it misses.
struct Tensor {
    name: String,
    shape: Vec<usize>,
    places: Vec<Option<usize>>,
}

fn tensors(architecture: &Architecture) -> Vec<Tensor> {
    let (variant, per_square) = (architecture.variant(), architecture.inputs().per_square());
    let (fields, mut indices, mut tensors) = (architecture.receptive_fields(), 0.., Vec::new());
    let mut inputs = architecture.input_count();
    let is_linked = |node: usize, input: usize| {
        let number = (input / per_square + 1) as u32;
        fields[node].iter().any(|square| with_variant!(variant, V => square.number::<V>()) == number)
    };
    let has_biases = architecture.kind() != Kind::Linear;
    for (layer, nodes) in architecture.widths().into_iter().enumerate() {
        let (mut weights, mut biases) = (Vec::new(), Vec::new());
        for node in 0..nodes {
            weights.extend((0..inputs).map(|input| (layer > 0 || is_linked(node, input)).then(|| indices.next())?));
            biases.extend(has_biases.then(|| indices.next()));
        }
        tensors.push(Tensor { name: format!("layers.{layer}.weight"), shape: vec![nodes, inputs], places: weights });
        tensors.extend(has_biases.then(|| Tensor {
            name: format!("layers.{layer}.bias"),
            shape: vec![nodes],
            places: biases,
        }));
        inputs = nodes;
    }
    tensors.push(Tensor { name: "piece_difference".into(), shape: vec![1], places: vec![indices.next()] });
    tensors
}

impl WeightFile {
    /// The longest file, in bytes. The largest network takes a quarter of that.
    pub const MAX_BYTES: usize = 16 << 20;

    /// A file with this content.
    pub fn new(genome: Genome, search: SearchSettings, origin: String) -> Self {
        Self { genome, search, origin }
    }

    /// The built-in player of English checkers. `docs/results.md` has the command that evolves it.
    pub fn champion() -> Self {
        Self::from_bytes(include_bytes!("../champions/english.safetensors")).expect("a test reads the built-in file")
    }

    /// The file's bytes. Equal content gives equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (architecture, weights) = (self.genome.architecture(), self.genome.weights().collect::<Vec<_>>());
        let metadata = [
            ("format", FORMAT.into()),
            ("format_version", VERSION.to_string()),
            ("variant", architecture.variant().to_string()),
            ("inputs", architecture.inputs().name().into()),
            ("subsquares", format!("{:?}", architecture.subsquares())),
            ("hidden", format!("{:?}", architecture.hidden())),
            ("king_value", self.genome.king_value().to_string()),
            ("depth", self.search.depth().to_string()),
            ("captures", self.search.captures().to_string()),
            ("genome", self.genome.hash().to_string()),
            ("origin", self.origin.clone()),
        ];
        let value = |place: &Option<usize>| place.map_or(0.0, |index| weights[index]).to_le_bytes();
        let fill = |tensor: Tensor| (tensor.places.iter().flat_map(value).collect::<Vec<u8>>(), tensor);
        let filled: Vec<_> = tensors(architecture).into_iter().map(fill).collect();
        let views = filled.iter().map(|(data, Tensor { name, shape, .. })| {
            (name, TensorView::new(Dtype::F32, shape.clone(), data).expect("a value for each place"))
        });
        let metadata = metadata.map(|(key, value)| (key.into(), value)).into();
        let mut bytes = safetensors::serialize(views, Some(metadata)).expect("the tensors are well formed");
        sort_metadata(&mut bytes).expect("the header was just written");
        bytes
    }

    /// Reads a file. Weights are rounded as [`Genome::new`] does.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightFileError> {
        let broken = |error: safetensors::SafeTensorError| WeightFileError::Container(error.to_string());
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(broken)?;
        let metadata = Metadata(header.metadata().as_ref().ok_or(WeightFileError::Foreign)?);
        if metadata.get::<String>("format").ok().as_deref() != Some(FORMAT) {
            return Err(WeightFileError::Foreign);
        }
        if metadata.get::<u32>("format_version")? > VERSION {
            return Err(WeightFileError::Newer);
        }
        let architecture = metadata.architecture()?;
        let search = SearchSettings::new(metadata.get("depth")?, metadata.get("captures")?)
            .map_err(|error| WeightFileError::Metadata("depth", format!("is out of range: {error}")))?;

        let (file, expected) = (SafeTensors::deserialize(bytes).map_err(broken)?, tensors(&architecture));
        let mut weights = vec![0.0; architecture.weight_count()];
        for tensor in &expected {
            tensor
                .read(&file, &mut weights)
                .map_err(|problem| WeightFileError::Tensor(tensor.name.clone(), problem))?;
        }
        let is_stray = |name: &&str| expected.iter().all(|tensor| tensor.name != *name);
        if let Some(stray) = file.names().into_iter().filter(is_stray).min() {
            return Err(WeightFileError::Tensor(stray.escape_debug().to_string(), "is not part of its layers".into()));
        }
        let genome = Genome::new(&architecture, metadata.get("king_value")?, &weights)?;
        Ok(Self { genome, search, origin: metadata.0.get("origin").cloned().unwrap_or_default() })
    }
}

impl Tensor {
    fn read(&self, file: &SafeTensors<'_>, weights: &mut [f32]) -> Result<(), String> {
        let view = file.tensor(&self.name).map_err(|_| "is missing")?;
        if view.shape() != self.shape {
            return Err(format!("has the shape {:?}, and its layers need {:?}", view.shape(), self.shape));
        }
        let values: Vec<f32> = match view.dtype() {
            Dtype::F32 => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Dtype::F64 => view.data().as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32).collect(),
            other => return Err(format!("is {other}; save it as F32 or F64")),
        };
        for (place, value) in self.places.iter().zip(values) {
            match *place {
                Some(index) if value.abs() <= Genome::MAX_WEIGHT => weights[index] = value,
                Some(_) => return Err(format!("holds {value}, which is not a number within ±{}", Genome::MAX_WEIGHT)),
                None if value == 0.0 => {}
                None => return Err(format!("holds {value} for a square outside its spatial node's subsquare")),
            }
        }
        Ok(())
    }
}

struct Metadata<'a>(&'a HashMap<String, String>);

impl Metadata<'_> {
    /// Any letter case will do, since Python writes `True`.
    fn read<T>(&self, key: &'static str, parse: impl Fn(&str) -> Option<T>) -> Result<T, WeightFileError> {
        let text = self.0.get(key).ok_or_else(|| WeightFileError::Metadata(key, "is missing".into()))?;
        let senseless = || format!("cannot be {:?}", text.chars().take(60).collect::<String>());
        parse(&text.trim().to_ascii_lowercase()).ok_or_else(|| WeightFileError::Metadata(key, senseless()))
    }

    fn get<T: FromStr>(&self, key: &'static str) -> Result<T, WeightFileError> {
        self.read(key, |text| text.parse().ok())
    }

    fn architecture(&self) -> Result<Architecture, WeightFileError> {
        let sizes = |key| self.read(key, |text| serde_json::from_str::<Vec<u32>>(text).ok());
        let layers =
            Architecture::evaluator(self.get::<VariantName>("variant")?, &sizes("subsquares")?, &sizes("hidden")?);
        Ok(layers.map_err(GenomeError::from)?.with_inputs(self.read("inputs", Inputs::from_name)?))
    }
}

/// The library writes the metadata in a hash map's order. Sorting it does not change the header's length.
fn sort_metadata(bytes: &mut [u8]) -> Option<()> {
    let (length, rest) = bytes.split_first_chunk_mut()?;
    let header = rest.get_mut(..u64::from_le_bytes(*length) as usize)?;
    let mut entries: BTreeMap<String, serde_json::Value> = serde_json::from_slice(header).ok()?;
    entries.values_mut().for_each(serde_json::Value::sort_all_objects);
    serde_json::to_writer(header, &entries).ok()
}
