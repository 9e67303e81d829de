//! A network as a safetensors file, in the format that `docs/weights.md` defines.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::str::FromStr;

use blondie_draughts::Variant;
use safetensors::SafeTensors;
use safetensors::tensor::TensorInfo;

use super::tensors::tensors;
use crate::network::{Activation, Architecture, Genome, GenomeError, Inputs, Kind, PolicyShape};
use crate::spec::SearchSettings;

const FORMAT: &str = "blondie-network";
const SCORER_FORMAT: &str = "blondie-scorer";
const POLICY_FORMAT: &str = "blondie-policy";
const AFTERSTATE_FORMAT: &str = "blondie-afterstate-policy";
const INCREMENTAL_FORMAT: &str = "blondie-incremental";
const MODEL_FORMAT: &str = "blondie-model";
const N_TUPLE_FORMAT: &str = "blondie-ntuple";
const VERSION: u32 = 1;

/// A network, with how it searches and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WeightFile {
    /// The network.
    pub genome: Genome,
    /// The search that it was evolved with, if it is of a kind that searches.
    pub search: SearchSettings,
    /// Any text. Blondie writes a JSON object with the run and the generation.
    pub origin: String,
    /// The keys of the metadata that it was read from which mean nothing for such a network.
    pub ignored: Vec<String>,
}

/// Why some bytes are not a [`WeightFile`].
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum WeightFileError {
    #[error("it is not a safetensors file, or it is truncated: {0}")]
    Container(String),
    #[error("it is not a Blondie network: its metadata lacks \"format\": \"{FORMAT}\"")]
    Foreign,
    /// The format's version is above this release's.
    #[error("it was written by a newer release of Blondie; upgrade to open it")]
    Newer,
    #[error("its metadata's `{0}` {1}")]
    Metadata(&'static str, String),
    #[error("its tensor `{0}` {1}")]
    Tensor(String, String),
    #[error(transparent)]
    Genome(#[from] GenomeError),
}

impl WeightFile {
    /// The longest file, in bytes. The largest network takes a quarter of that.
    pub const MAX_BYTES: usize = 16 << 20;

    /// The longest file that starts with these bytes. A policy network may be far larger than the other kinds.
    pub fn limit(start: &[u8]) -> usize {
        let is_policy = start.windows(POLICY_FORMAT.len()).any(|bytes| bytes == POLICY_FORMAT.as_bytes());
        if is_policy { 512 << 20 } else { Self::MAX_BYTES }
    }

    /// Reads a file, and no more of it than its [`Self::limit`].
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut bytes = Vec::new();
        Read::by_ref(&mut file).take(1 << 16).read_to_end(&mut bytes)?;
        let limit = Self::limit(&bytes);
        file.take(limit as u64).read_to_end(&mut bytes)?;
        if bytes.len() > limit {
            return Err(io::Error::other(format!("it is over the limit of {limit} bytes")));
        }
        Self::from_bytes(&bytes).map_err(io::Error::other)
    }

    /// A file with this content.
    pub fn new(genome: Genome, search: SearchSettings, origin: String) -> Self {
        Self { genome, search, origin, ignored: Vec::new() }
    }

    /// The file's bytes. Equal content gives equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).expect("the tensors are well formed, and a vector takes any bytes");
        bytes
    }

    /// Writes [`Self::to_bytes`], without a copy of a large network in memory.
    pub fn write(&self, mut file: impl Write) -> io::Result<()> {
        let mut tensors = tensors(self.genome.architecture());
        let mut entries = Vec::new();
        let mut parts = Vec::new();
        let mut end = 0;
        tensors.sort_by(|one, other| one.name.cmp(&other.name));
        for tensor in tensors {
            let (dtype, data) = tensor.write(&self.genome);
            let start = end;
            end += data.len();
            entries.push((tensor.name, TensorInfo { dtype, shape: tensor.shape, data_offsets: (start, end) }));
            parts.push(data);
        }
        let header = safetensors::tensor::Metadata::new(Some(self.metadata()), entries).map_err(io::Error::other)?;
        // The library gives the metadata in a hash map's order.
        let mut header = serde_json::to_value(header)?;
        header.sort_all_objects();
        let mut header = serde_json::to_vec(&header)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        file.write_all(&(header.len() as u64).to_le_bytes())?;
        file.write_all(&header)?;
        parts.iter().try_for_each(|part| file.write_all(part))
    }

    fn metadata(&self) -> HashMap<String, String> {
        let architecture = self.genome.architecture();
        let mut metadata = vec![
            ("format_version", VERSION.to_string()),
            ("variant", architecture.variant().portable().into()),
            ("inputs", architecture.inputs().name().into()),
            ("king_value", self.genome.king_value().to_string()),
            ("genome", self.genome.hash().to_string()),
            ("origin", self.origin.clone()),
        ];
        let hidden = ("hidden", format!("{:?}", architecture.hidden()));
        match architecture.kind() {
            Kind::Layered | Kind::Linear => metadata.extend([
                ("format", FORMAT.into()),
                ("subsquares", format!("{:?}", architecture.subsquares())),
                hidden,
            ]),
            Kind::NTuple => {
                metadata
                    .extend([("format", N_TUPLE_FORMAT.into()), ("tuples", architecture.listed_tuples().to_string())]);
            }
            Kind::Afterstate => metadata.extend([("format", AFTERSTATE_FORMAT.into()), hidden]),
            Kind::Incremental => metadata.extend([("format", INCREMENTAL_FORMAT.into()), hidden]),
            Kind::Model { size } => metadata.extend([
                ("format", MODEL_FORMAT.into()),
                ("model", architecture.model().unwrap_or_default().into()),
                ("size", size.to_string()),
            ]),
            Kind::Scorer { history, activation } => metadata.extend([
                ("format", SCORER_FORMAT.into()),
                hidden,
                ("history", history.to_string()),
                ("activation", activation.name().into()),
            ]),
            Kind::Policy(PolicyShape { inceptions, kernels, filters, highways }) => {
                let sizes =
                    [("inceptions", inceptions), ("kernels", kernels), ("filters", filters), ("highways", highways)];
                metadata.extend(sizes.map(|(key, size)| (key, size.to_string())));
                metadata.push(("format", POLICY_FORMAT.into()));
            }
        }
        metadata.extend(architecture.lacks_piece_difference().then(|| ("piece_difference", "false".into())));
        if architecture.kind().searches() {
            let depth = if self.search.is_tournament() { 4 } else { self.search.depth() };
            metadata.extend([("depth", depth.to_string()), ("captures", self.search.captures().to_string())]);
            metadata.extend(self.search.is_tournament().then(|| ("tournament", self.search.to_string())));
        }
        metadata.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }

    /// Reads a file. Weights are rounded as [`Genome::new`] does.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightFileError> {
        let broken = |error: safetensors::SafeTensorError| WeightFileError::Container(error.to_string());
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(broken)?;
        let metadata = Metadata(header.metadata().as_ref().ok_or(WeightFileError::Foreign)?);
        let format = metadata.get::<String>("format").unwrap_or_default();
        if ![FORMAT, SCORER_FORMAT, POLICY_FORMAT, INCREMENTAL_FORMAT, MODEL_FORMAT, N_TUPLE_FORMAT, AFTERSTATE_FORMAT]
            .contains(&&*format)
        {
            return Err(WeightFileError::Foreign);
        }
        if metadata.get::<u32>("format_version")? > VERSION {
            return Err(WeightFileError::Newer);
        }
        let architecture = metadata.architecture(&format)?;
        let (depth, captures) = if architecture.kind().searches() {
            (metadata.get("depth")?, metadata.get("captures")?)
        } else {
            (1, false)
        };
        let search = SearchSettings::new(depth, captures)
            .map_err(|error| WeightFileError::Metadata("depth", format!("is out of range: {error}")))?;
        let search = match metadata.0.contains_key("tournament") {
            true => metadata.read("tournament", |options| search.with_options(options).ok())?,
            false => search,
        };

        let file = SafeTensors::deserialize(bytes).map_err(broken)?;
        let expected = tensors(&architecture);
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
        let mut file = Self::new(genome, search, metadata.0.get("origin").cloned().unwrap_or_default());
        file.ignored = metadata.unhonoured(&file)?;
        Ok(file)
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

    /// The keys that a file which was read from this does not play by. One that describes another network is an error.
    fn unhonoured(&self, file: &WeightFile) -> Result<Vec<String>, WeightFileError> {
        let architecture = file.genome.architecture();
        let mut honoured = file.metadata();
        if matches!(architecture.kind(), Kind::Layered | Kind::Linear) {
            honoured.insert("activation".into(), "tanh".into());
        }
        if architecture.has_piece_difference() {
            honoured.insert("piece_difference".into(), "true".into());
        }
        let mut ignored = Vec::new();
        for (key, value) in self.0 {
            let name = key.trim().to_ascii_lowercase();
            let is_own_variant = name == "variant" && value.parse() == Ok(architecture.variant());
            let value = if is_own_variant { honoured["variant"].clone() } else { value.trim().to_ascii_lowercase() };
            match ["activation", "inputs", "variant"].into_iter().find(|fixed| *fixed == name) {
                Some(fixed) if honoured.get(fixed) != Some(&value) => {
                    let own = honoured.get(fixed).map_or("no choice of that", String::as_str);
                    let shown: String = value.chars().take(60).collect();
                    return Err(WeightFileError::Metadata(fixed, format!("is {shown:?}, but this format has {own}")));
                }
                Some(_) => {}
                None => ignored.extend((!honoured.contains_key(key)).then(|| key.chars().take(60).collect())),
            }
        }
        ignored.sort();
        Ok(ignored)
    }

    fn architecture(&self, format: &str) -> Result<Architecture, WeightFileError> {
        let variant: Variant = self.read("variant", |_| self.0["variant"].parse().ok())?;
        let sizes = |key| self.read(key, |text| serde_json::from_str::<Vec<u32>>(text).ok());
        let layers = match format {
            SCORER_FORMAT => Architecture::scorer(
                variant,
                self.get("history")?,
                &sizes("hidden")?,
                self.read("activation", Activation::from_name)?,
            ),
            INCREMENTAL_FORMAT => {
                return Ok(Architecture::incremental(variant, &sizes("hidden")?).map_err(GenomeError::from)?);
            }
            AFTERSTATE_FORMAT => return Ok(Architecture::afterstate(&sizes("hidden")?).map_err(GenomeError::from)?),
            MODEL_FORMAT => {
                let name = self.0.get("model").map_or("", String::as_str);
                return Ok(Architecture::of_model(variant, name, self.get("size")?).map_err(GenomeError::from)?);
            }
            N_TUPLE_FORMAT => Architecture::n_tuple(variant, &self.get("tuples")?),
            POLICY_FORMAT => Architecture::policy(PolicyShape {
                inceptions: self.get("inceptions")?,
                kernels: self.get("kernels")?,
                filters: self.get("filters")?,
                highways: self.get("highways")?,
            }),
            _ => Architecture::evaluator(variant, &sizes("subsquares")?, &sizes("hidden")?),
        };
        let layers = layers.map_err(GenomeError::from)?;
        let inputs =
            if layers.kind() == Kind::NTuple { layers.inputs() } else { self.read("inputs", Inputs::from_name)? };
        let has_difference = self.read("piece_difference", |text| Some(text != "false")).unwrap_or(true);
        Ok(layers.with_inputs(inputs).with_piece_difference(has_difference))
    }
}
