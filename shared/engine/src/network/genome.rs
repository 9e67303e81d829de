//! A network's weights, in the compact form in which they are hashed, sent and stored.

use std::fmt;
use std::sync::Arc;

use crate::network::{Architecture, ArchitectureError};

/// A value of 1 in the first layer's sums and in scores.
pub(crate) const ONE: f32 = (1 << 18) as f32;

/// The BLAKE3 hash of a genome's bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GenomeHash(pub [u8; 32]);

impl fmt::Display for GenomeHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl fmt::Debug for GenomeHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Why some numbers or bytes are not a [`Genome`].
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum GenomeError {
    #[error("the genome is truncated")]
    Truncated,
    /// The format or the variant is one that this release does not know.
    #[error("the genome is damaged, or in the format of a newer release")]
    Format,
    #[error(transparent)]
    Architecture(#[from] ArchitectureError),
    #[error("the genome is truncated or too long: its layers take {expected} bytes of weights, and it has {found}")]
    Length {
        /// Bytes that the architecture needs.
        expected: usize,
        /// Bytes that were given.
        found: usize,
    },
    #[error("weight {0} is {1}, not a number within ±{max}", max = Genome::MAX_WEIGHT)]
    Weight(usize, f32),
    #[error("the king value is {0}, not a number from 0 to {max}", max = Genome::MAX_KING_VALUE)]
    KingValue(f32),
}

/// A network: its architecture, the value K of a king, and its weights. Cloning shares the data.
///
/// Weights are 16-bit multiples of 1/4096. An evaluator's come layer by layer and node by node, each node's inputs
/// and then its bias. An n-tuple network's come table by table. The weight of the piece difference is last. Others' come as [`Architecture::matrices`].
#[derive(Clone)]
pub struct Genome(Arc<Contents>);

struct Contents {
    architecture: Architecture,
    king_value: f32,
    bytes: Box<[u8]>,
    header_length: usize,
    hash: GenomeHash,
}

impl AsRef<[u8]> for Genome {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Genome {
    /// The largest magnitude of a weight. The engine's integers cannot overflow within it.
    pub const MAX_WEIGHT: f32 = 8.0;
    /// The largest K. The engine's integers cannot overflow within it.
    pub const MAX_KING_VALUE: f32 = 8.0;
    /// Grid steps in a weight of 1.
    pub(crate) const WEIGHT_SCALE: f32 = 4096.0;

    /// A genome with each weight rounded to the nearest multiple of 1/4096 strictly within ±8.
    pub fn new(architecture: &Architecture, king_value: f32, weights: &[f32]) -> Result<Self, GenomeError> {
        if let Some(index) = weights.iter().position(|weight| weight.is_nan() || weight.abs() > Self::MAX_WEIGHT) {
            return Err(GenomeError::Weight(index, weights[index]));
        }
        let mut bytes = Vec::new();
        architecture.write(&mut bytes);
        bytes.reserve_exact(4 + 2 * weights.len());
        bytes.extend(king_value.to_le_bytes());
        bytes.extend(weights.iter().flat_map(|&weight| {
            let steps = round_to_even((weight * Self::WEIGHT_SCALE).clamp(-32767.0, 32767.0));
            (steps as i16).to_le_bytes()
        }));
        Self::from_bytes(bytes)
    }

    /// Reads [`Self::as_bytes`].
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, GenomeError> {
        let mut rest = &bytes[..];
        let architecture = Architecture::take(&mut rest)?;
        let king_value = f32::from_le_bytes(take(&mut rest)?);
        if !(0.0..=Self::MAX_KING_VALUE).contains(&king_value) {
            return Err(GenomeError::KingValue(king_value));
        }
        let expected = 2 * architecture.weight_count();
        let found = rest.len();
        if found != expected {
            return Err(GenomeError::Length { expected, found });
        }
        let header_length = bytes.len() - found;
        let hash = GenomeHash(blake3::hash(&bytes).into());
        Ok(Self(Arc::new(Contents { architecture, king_value, bytes: bytes.into(), header_length, hash })))
    }

    /// The compact form, which `coordinator.proto` defines.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The content hash.
    pub fn hash(&self) -> GenomeHash {
        self.0.hash
    }

    /// The layers.
    pub fn architecture(&self) -> &Architecture {
        &self.0.architecture
    }

    /// K: the input for a king, where a man is 1.
    pub fn king_value(&self) -> f32 {
        self.0.king_value
    }

    /// The weights, exactly.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = f32> {
        self.grid().iter().map(Self::weight_of)
    }

    /// The weight that one entry of [`Self::grid`] stands for.
    #[inline]
    pub(crate) fn weight_of(steps: &[u8; 2]) -> f32 {
        f32::from(i16::from_le_bytes(*steps)) / Self::WEIGHT_SCALE
    }

    /// What a man and a king add to a sum, in units of 2⁻¹⁸, through one weight on a signed input.
    pub(crate) fn signed_terms(&self, index: usize) -> [i32; 2] {
        let man = i64::from(i16::from_le_bytes(self.grid()[index])) * (ONE / Self::WEIGHT_SCALE) as i64;
        // K in units of 2⁻²⁴ is exact for any K from 1, so a king's term is rounded only once.
        let king_value = (f64::from(self.king_value()) * f64::from(1 << 24)) as i64;
        [man as i32, ((man * king_value + (1 << 23)) >> 24) as i32]
    }

    /// [`Self::signed_terms`] through the weight of the piece difference, if there is one.
    pub(crate) fn piece_difference_terms(&self) -> [i32; 2] {
        if self.architecture().has_piece_difference() { self.signed_terms(self.grid().len() - 1) } else { [0; 2] }
    }

    /// The weights as little-endian counts of grid steps.
    pub(crate) fn grid(&self) -> &[[u8; 2]] {
        self.0.bytes[self.0.header_length..].as_chunks().0
    }
}

impl PartialEq for Genome {
    fn eq(&self, other: &Self) -> bool {
        self.hash() == other.hash()
    }
}

impl Eq for Genome {}

impl fmt::Debug for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Genome({})", self.hash())
    }
}

/// `round_ties_even` for magnitudes below 2²², which baseline x86-64 would do with a library call.
fn round_to_even(value: f32) -> i32 {
    const SHIFT: f32 = 1.5 * (1 << 23) as f32;
    (value + SHIFT).to_bits() as i32 - SHIFT.to_bits() as i32
}

/// Takes the first `N` bytes off a genome.
pub(super) fn take<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], GenomeError> {
    let (head, tail) = rest.split_first_chunk().ok_or(GenomeError::Truncated)?;
    *rest = tail;
    Ok(*head)
}
