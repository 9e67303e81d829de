//! A shard of training: a job that any worker can do, and whose result is the same bits wherever it is done.
//!
//! `docs/protocol.md` has the formats.

use std::sync::atomic::{AtomicBool, Ordering};

use blondie_draughts::Variant;
use blondie_engine::{Architecture, Kernel};
use bytes::Bytes;

use crate::example::Example;
use crate::network::{BLOCK, Network, Row};
use crate::trainer::Trainer;
use crate::{Malformed, take};

/// No honest number of a result comes near this, and no sum of such numbers overflows.
const LARGEST: f32 = 1e18;

/// What all the shards of a round of training have in common, beside the network.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    /// Whether there is only one shard. That one carries Adam's whole state on, and rounds nothing. One of several starts
    /// with no momentum, and gives its change of the weights in half the bits.
    pub is_whole: bool,
    pub steps: u32,
    /// The steps of all earlier rounds.
    pub steps_before: u64,
    pub rate: f64,
    pub decay: f64,
}

impl Plan {
    /// The bytes of [`Shard::start`].
    pub fn write(self, network: &Network) -> Bytes {
        let mut bytes = Vec::with_capacity(64 + 12 * BLOCK * network.rows());
        bytes.push(self.is_whole.into());
        network.architecture.variant().write(&mut bytes);
        network.architecture.hidden().iter().for_each(|width| bytes.extend(width.to_le_bytes()));
        bytes.extend(self.steps.to_le_bytes());
        bytes.extend(self.steps_before.to_le_bytes());
        bytes.extend(self.rate.to_le_bytes());
        bytes.extend(self.decay.to_le_bytes());
        if self.is_whole {
            network.save(&mut bytes);
        } else {
            for (weights, squares) in network.parts.iter().flat_map(|part| part.weights.iter().zip(&part.mean_square)) {
                weights.write(&mut bytes);
                squares.write_short(&mut bytes);
            }
        }
        bytes.into()
    }

    fn read(bytes: &mut &[u8]) -> Result<(Self, Architecture), Malformed> {
        let [is_whole @ 0..=1] = take(bytes)? else { return Err(Malformed) };
        let variant = Variant::take(bytes).ok_or(Malformed)?;
        let hidden = [take(bytes)?, take(bytes)?].map(u32::from_le_bytes);
        let architecture = Architecture::incremental(variant, &hidden);
        let plan = Self {
            is_whole: is_whole == 1,
            steps: u32::from_le_bytes(take(bytes)?),
            steps_before: u64::from_le_bytes(take(bytes)?),
            rate: f64::from_le_bytes(take(bytes)?),
            decay: f64::from_le_bytes(take(bytes)?),
        };
        Ok((plan, architecture.or(Err(Malformed))?))
    }

    fn read_network(self, architecture: &Architecture, bytes: &mut &[u8]) -> Result<Network, Malformed> {
        if self.is_whole {
            return Network::restore(architecture, bytes);
        }
        let mut network = Network::zeros(architecture);
        for part in &mut network.parts {
            for (weights, squares) in part.weights.iter_mut().zip(&mut part.mean_square) {
                *weights = Row::read(bytes)?;
                *squares = Row::read_short(bytes)?;
            }
            part.round();
        }
        Ok(network)
    }
}

/// Some steps of Adam from a given network, on given examples.
#[derive(Clone, Debug)]
pub struct Shard {
    /// The network and the settings, which all shards of a round share.
    pub start: Bytes,
    /// The examples of each step in turn.
    pub examples: Bytes,
}

impl Shard {
    /// How many examples the shard trains on.
    fn size(&self) -> usize {
        self.examples.len() / Example::BYTES
    }

    /// The shard's result, unless `abandoned` is set first. Only a shard that no coordinator of this release has made is an error.
    pub fn train(&self, kernel: Kernel, abandoned: &AtomicBool) -> Result<Option<Bytes>, Malformed> {
        let mut start = &*self.start;
        let (plan, architecture) = Plan::read(&mut start)?;
        let mut first_rows = start;
        let mut trainer = Trainer::new(plan.read_network(&architecture, &mut start)?, kernel);
        let batch_size = self.size().checked_div(plan.steps as usize).filter(|&size| size > 0);
        let batches = self.examples.as_chunks().0.chunks_exact(batch_size.ok_or(Malformed)?);
        for (step, batch) in (1..).zip(batches) {
            if abandoned.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let mut batch: Vec<Example> = batch.iter().copied().map(Example).collect();
            trainer.add_gradients(architecture.variant(), &mut batch);
            let age = plan.steps_before + step;
            trainer.step(plan.rate, plan.decay, [if plan.is_whole { age } else { step }, age]);
        }

        let mut result = Vec::with_capacity(self.start.len());
        result.extend(trainer.loss.to_le_bytes());
        if plan.is_whole {
            trainer.network.save(&mut result);
            return Ok(Some(result.into()));
        }
        let rows = trainer.network.parts.iter().flat_map(|part| part.weights.iter().zip(&part.mean_square));
        for (weights, squares) in rows {
            let mut change = *weights;
            change.add_scaled(&Row::read(&mut first_rows)?, -1.0);
            take::<{ 2 * BLOCK }>(&mut first_rows)?;
            change.write_short(&mut result);
            squares.write_short(&mut result);
        }
        Ok(Some(result.into()))
    }

    /// The variant of the shard's network.
    pub fn variant(&self) -> Option<Variant> {
        Plan::read(&mut &*self.start).ok().map(|(_, architecture)| architecture.variant())
    }

    /// A hash of the shard and its result. A worker and a coordinator get different ones if either was damaged on the way.
    pub fn hash_with(&self, result: &[u8]) -> [u8; 32] {
        blake3::Hasher::new().update(&self.start).update(&self.examples).update(result).finalize().into()
    }

    /// Whether the shard is a whole round, and how long its result is.
    fn shape(&self) -> (bool, usize) {
        let mut start = &*self.start;
        let is_whole = Plan::read(&mut start).is_ok_and(|(plan, _)| plan.is_whole);
        (is_whole, 8 + if is_whole { start.len() } else { start.len() / 6 * 4 })
    }

    /// How long the shard's result is.
    pub fn result_bytes(&self) -> usize {
        self.shape().1
    }

    /// Whether some bytes could be the shard's result. Only doing the shard again tells whether they are.
    pub fn admits(&self, result: &[u8]) -> bool {
        let (is_whole, length) = self.shape();
        let Some((loss, numbers)) = result.split_first_chunk().filter(|_| result.len() == length) else { return false };
        // The upper half of a number has its size, and the larger of two sizes has the larger bits.
        let size = |half: &[u8; 2]| u16::from_le_bytes(*half) & 0x7fff;
        let largest = match is_whole {
            true => numbers.as_chunks().0.iter().skip(1).step_by(2).map(size).fold(0, u16::max),
            false => numbers.as_chunks().0.iter().map(size).fold(0, u16::max),
        };
        u32::from(largest) < LARGEST.to_bits() >> 16
            && (0.0..=4.0 * self.size() as f64).contains(&f64::from_le_bytes(*loss))
    }
}
