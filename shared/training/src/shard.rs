//! A shard of training: a job that any worker can do, and whose result is the same bits wherever it is done.
//!
//! `coordinator.proto` has the formats.

use std::sync::atomic::{AtomicBool, Ordering};

use blondie_engine::{Abilities, Genome, GenomeHash, Kernel};
use bytes::Bytes;

use crate::coarse::GROUPED_BYTES;
use crate::example::Example;
use crate::network::{Network, Row};
use crate::plan::{Plan, Precision};
use crate::trainer::Trainer;
use crate::{Malformed, share};

/// No honest number of a result comes near this, and no sum of such numbers overflows.
const LARGEST: f32 = 1e18;

/// Some steps of Adam from a given network, on given examples.
#[derive(Clone, Debug)]
pub struct Shard {
    /// The settings and the network, which all shards of a round have in common.
    pub start: Bytes,
    /// The examples of each step in turn, or the games that they come from.
    pub share: Bytes,
    /// The genome of [`Self::wanted_genome`].
    pub genome: Option<Genome>,
}

impl Shard {
    /// The plan, and the rows of the start.
    fn plan(&self) -> Result<(Plan, &[u8]), Malformed> {
        let mut rest = &*self.start;
        Ok((Plan::read(&mut rest)?, rest))
    }

    /// How many examples the shard trains on.
    pub fn size(&self) -> usize {
        match self.plan().is_ok_and(|(plan, _)| plan.starts.is_some()) {
            true => share::size_of_games(&mut &*self.share).unwrap_or(0),
            false => self.share.len() / Example::BYTES,
        }
    }

    /// The genome that the shard starts from, if its start only names that.
    pub fn wanted_genome(&self) -> Option<GenomeHash> {
        self.plan().ok()?.0.genome
    }

    /// What a worker has to know to do the shard.
    pub fn needs(&self) -> Abilities {
        let needs = |(plan, _): (Plan, _)| Abilities::for_training(&plan.architecture, plan.starts.is_some());
        self.plan().map(needs).unwrap_or_default()
    }

    /// The shard's result, unless `abandoned` is set first. Only a shard that no coordinator of this release has made is an error.
    pub fn train(&self, kernel: Kernel, abandoned: &AtomicBool) -> Result<Option<Bytes>, Malformed> {
        let (plan, rows) = self.plan()?;
        let variant = plan.architecture.variant();
        let mut trainer = Trainer::new(plan.read_network(rows, self.genome.as_ref())?, kernel);
        let before: Vec<Row> = trainer.network.weights_and_squares().map(|(weights, _)| *weights).collect();
        let [mut examples, starts] = match plan.starts {
            Some(starts) => share::unpack(&self.share, variant, starts)?,
            None => [self.share.as_chunks().0.iter().copied().map(Example).collect(), Vec::new()],
        };
        let batch_size = self.size().checked_div(plan.steps as usize).filter(|&size| size > 0).ok_or(Malformed)?;
        for (step, batch) in (1..).zip(examples.chunks_exact_mut(batch_size)) {
            if abandoned.load(Ordering::Relaxed) {
                return Ok(None);
            }
            trainer.add_gradients(variant, batch);
            let age = plan.steps_before + step;
            trainer.step(plan.rate, plan.decay, [if plan.precision == Precision::Whole { age } else { step }, age]);
        }

        let mut result = Vec::with_capacity(self.result_bytes());
        result.extend(trainer.loss.to_le_bytes());
        write_rows(plan.precision, &mut trainer.network, &before, &mut result);
        result.extend(starts.iter().flat_map(|start| start.0));
        Ok(Some(result.into()))
    }

    /// A hash of the shard and its result. A worker and a coordinator get different ones if either was damaged on the way.
    pub fn hash_with(&self, result: &[u8]) -> [u8; 32] {
        blake3::Hasher::new().update(&self.start).update(&self.share).update(result).finalize().into()
    }

    /// The precision of the result, and the bytes of its rows and of its starts.
    fn shape(&self) -> Option<(Precision, [usize; 2])> {
        let (Plan { precision, starts, .. }, rows) = self.plan().ok()?;
        let [in_start, in_result] = precision.row_bytes();
        let starts = starts.map_or(0, |starts| starts.count as usize);
        Some((precision, [rows.len() / in_start * in_result, starts * Example::BYTES]))
    }

    /// How long the shard's result is.
    pub fn result_bytes(&self) -> usize {
        self.shape().map_or(0, |(_, [rows, starts])| 8 + rows + starts)
    }

    /// Whether some bytes could be the shard's result. Only doing the shard again tells whether they are.
    pub fn admits(&self, result: &[u8]) -> bool {
        let parts = result.split_first_chunk().filter(|_| result.len() == self.result_bytes());
        let (Some((loss, rest)), Some((precision, [rows, _]))) = (parts, self.shape()) else { return false };
        // The upper half of a number has its size, and the larger of two sizes has the larger bits.
        let size = |half: &[u8; 2]| u16::from_le_bytes(*half) & 0x7fff;
        let halves = rest[..rows].as_chunks().0;
        let largest = match precision {
            Precision::Whole => halves.iter().skip(1).step_by(2).map(size).fold(0, u16::max),
            Precision::Short => halves.iter().map(size).fold(0, u16::max),
            Precision::Coarse => {
                let rows = halves.chunks(precision.row_bytes()[1] / 2);
                rows.flat_map(|row| &row[..GROUPED_BYTES]).map(size).fold(0, u16::max)
            }
        };
        u32::from(largest) < LARGEST.to_bits() >> 16
            && (0.0..=4.0 * self.size() as f64).contains(&f64::from_le_bytes(*loss))
    }
}

/// Writes a trained network, or how it differs from the weights that it had `before`.
fn write_rows(precision: Precision, network: &mut Network, before: &[Row], bytes: &mut Vec<u8>) {
    if precision == Precision::Whole {
        return network.save(bytes);
    }
    for ((change, squares), before) in network.weights_and_squares().zip(before) {
        change.add_scaled(before, -1.0);
        if precision == Precision::Short {
            change.write_short(bytes);
            squares.write_short(bytes);
        } else {
            squares.write_means(bytes);
            change.write_coarse(bytes);
        }
    }
}

/// Reads one row's change and mean squares from the result of one of several shards.
pub(crate) fn read_row(precision: Precision, bytes: &mut &[u8]) -> Result<[Row; 2], Malformed> {
    if precision == Precision::Short {
        return Ok([Row::read_short(bytes)?, Row::read_short(bytes)?]);
    }
    let squares = Row::read_grouped(bytes)?;
    Ok([Row::read_coarse(bytes)?, squares])
}
