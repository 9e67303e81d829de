//! A training's whole state as a file: a line of JSON, then the weights and Adam's two moments as little-endian `f32`,
//! then a BLAKE3 hash of all that. It streams, since the largest network's state is most of the memory.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use crate::{Point, Settings, Training};

const FORMAT: &str = "blondie-policy-checkpoint 1";
const MAX_HEADER_BYTES: u64 = 64 << 20;
const CHUNK: usize = 1 << 14;

/// Why a training cannot go on from a checkpoint.
#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    /// The bytes were cut short or changed, or are something else.
    #[error("it is truncated or damaged, or is not a checkpoint of this release")]
    Damaged,
    /// The checkpoint is from other games.
    #[error("it was made from other games")]
    Archive,
    /// The checkpoint was made with another value for a key.
    #[error("it was made with `{0}` at {1}")]
    Settings(String, String),
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    settings: Settings,
    archive: String,
    steps: u64,
    seconds: f64,
    #[serde(default)]
    set_aside: f64,
    curve: Vec<Point>,
}

/// A checkpoint whose first line has been read.
pub struct Checkpoint<R> {
    header: Header,
    hasher: blake3::Hasher,
    rest: R,
}

impl<R: BufRead> Checkpoint<R> {
    /// Reads the first line.
    pub fn open(mut file: R) -> Result<Self, CheckpointError> {
        let mut line = Vec::new();
        let mut hasher = blake3::Hasher::new();
        file.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).map_err(|_| CheckpointError::Damaged)?;
        hasher.update(&line);
        let header = serde_json::from_slice::<Header>(&line).ok().filter(|header| header.format == FORMAT);
        Ok(Self { header: header.ok_or(CheckpointError::Damaged)?, hasher, rest: file })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.header.settings
    }
}

impl Training<'_> {
    /// Writes a checkpoint.
    pub fn save(&self, mut file: impl Write) -> io::Result<()> {
        let settings = self.settings.clone();
        let archive = self.archive.fingerprint();
        let curve = self.curve.clone();
        let Self { seconds, set_aside, .. } = *self;
        let header =
            Header { format: FORMAT.into(), settings, archive, steps: self.steps(), seconds, set_aside, curve };
        let line = serde_json::to_string(&header)? + "\n";
        let mut hasher = blake3::Hasher::new();
        let numbers =
            [&self.learner.weights].into_iter().chain(&self.learner.moments).flat_map(|numbers| numbers.chunks(CHUNK));
        let parts = numbers.map(|chunk| chunk.iter().flat_map(|number| number.to_le_bytes()).collect());
        for bytes in [line.into_bytes()].into_iter().chain(parts) {
            hasher.update(&bytes);
            file.write_all(&bytes)?;
        }
        file.write_all(hasher.finalize().as_bytes())?;
        file.flush()
    }

    /// Goes on from a checkpoint of the same games and settings. Only `train.steps` may differ.
    pub fn resume(mut self, checkpoint: Checkpoint<impl BufRead>) -> Result<Self, CheckpointError> {
        let Checkpoint { header, mut hasher, rest: mut file } = checkpoint;
        let Header { settings, archive, steps, seconds, set_aside, curve, .. } = header;
        let matters = |key: &str| key != "train.steps" && !key.starts_with("reinforce.");
        let mut entries = settings.entries().into_iter().zip(self.settings.entries());
        if let Some(((key, value), _)) = entries.find(|(stored, wanted)| stored != wanted && matters(&stored.0)) {
            return Err(CheckpointError::Settings(key, value.to_string()));
        } else if archive != self.archive.fingerprint() {
            return Err(CheckpointError::Archive);
        }
        let mut read = |length: usize| {
            let mut bytes = vec![0; length];
            file.read_exact(&mut bytes).map(|()| bytes).map_err(|_| CheckpointError::Damaged)
        };
        let learner = &mut self.learner;
        let arrays = [&mut learner.weights].into_iter().chain(&mut learner.moments);
        for chunk in arrays.flat_map(|numbers| numbers.chunks_mut(CHUNK)) {
            let bytes = read(4 * chunk.len())?;
            hasher.update(&bytes);
            chunk.iter_mut().zip(bytes.as_chunks().0).for_each(|(number, bytes)| *number = f32::from_le_bytes(*bytes));
        }
        (learner.steps, self.seconds, self.set_aside, self.curve) = (steps, seconds, set_aside, curve);
        if hasher.finalize() == read(32)?[..] { Ok(self) } else { Err(CheckpointError::Damaged) }
    }
}
