//! The layers and the search that go with a vector of weights, and such a vector as a weight file.

use std::path::PathBuf;

use blondie_engine::{Architecture, Genome, WeightFile};
use blondie_input::save::Output;
use blondie_methods::{Config, Setting};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::call;
use crate::failure::Failure;
use crate::networks::Networks;
use crate::stored::{location, settings};

/// The arguments that `Run` and `Network` share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Layout {
    preset: Option<String>,
    settings: Vec<String>,
    network: Option<String>,
    pub database: Option<String>,
}

impl Layout {
    /// The settings of the preset, then of the network that is the pattern, then of the user. The pattern comes with them.
    pub fn settings(&self, networks: &mut Networks<'_>) -> Result<(Vec<Setting>, Option<Genome>), Failure> {
        let base = blondie_runs::source_settings(self.preset.as_deref())?.0;
        let own = settings(&self.settings)?;
        let Some(network) = &self.network else { return Ok(([base, own].concat(), None)) };
        let is_basic = |setting: &&Setting| ["preset", "variant"].contains(&setting.key());
        let preset = Config::from_settings(&base.iter().chain(&own).filter(is_basic).cloned().collect::<Vec<_>>())?;
        let pattern = networks.genome(network, preset.variant())?;
        let mut layers = preset.settings_for(&pattern);
        layers.retain(|setting| setting.key() != "network.mirrored");
        Ok(([base, layers, own].concat(), Some(pattern)))
    }
}

/// The king value of the network that a configuration was modelled on, or else its preset's.
pub fn usual_king(config: &Config, pattern: Option<&Genome>) -> Result<f32, Failure> {
    if pattern.is_some_and(|pattern| Some(pattern.architecture()) != config.architecture()) {
        return Err(Failure::Value(format!("the preset {} does not take such a network", config.preset_name())));
    }
    let of_preset = Config::preset(config.preset_name())?.value("king.initial").and_then(|king| king.as_f64());
    Ok(pattern.map_or(of_preset.unwrap_or(2.0) as f32, Genome::king_value))
}

/// A network from its weights as little-endian floats.
pub fn genome(layers: &Architecture, king: f32, weights: &[u8]) -> Result<Genome, String> {
    let weights: Vec<f32> = weights.as_chunks().0.iter().map(|&weight| f32::from_le_bytes(weight)).collect();
    if weights.len() != layers.weight_count() {
        return Err(format!("there are {} weights, and these layers take {}", weights.len(), layers.weight_count()));
    }
    Genome::new(layers, king, &weights).map_err(|error| error.to_string())
}

/// The bytes of the weight file of a vector.
#[pyfunction]
pub fn weight_file(
    progress: &Bound<'_, PyAny>,
    layout: Layout,
    weights: PyBackedBytes,
    king: Option<f32>,
) -> PyResult<Vec<u8>> {
    call(progress, move |caller| {
        let location = &location(layout.database.clone())?;
        let (settings, pattern) = layout.settings(&mut Networks { location, remote: None, caller: &caller })?;
        let config = Config::from_settings(&settings)?;
        let (layers, search) =
            config.architecture().zip(config.search()).ok_or_else(|| Failure::value("a match has no layers"))?;
        let king = king.map_or_else(|| usual_king(&config, pattern.as_ref()), Ok)?;
        Ok(WeightFile::new(genome(layers, king, &weights).map_err(Failure::Value)?, search, String::new()).to_bytes())
    })
}

/// Writes a file whole, or not at all.
#[pyfunction]
pub fn save(path: PathBuf, bytes: &[u8]) -> Result<(), Failure> {
    Output::named(&path, &[])?.write(|file| std::io::Write::write_all(file, bytes))?;
    Ok(())
}
