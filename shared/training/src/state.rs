//! A network between two rounds of training: cutting a round into shards, and merging their results.
//!
//! Each shard takes every step of its round, on its share of each batch. The mean of their changes then moves the network,
//! with momentum. That is local SGD with an outer optimiser, as in DiLoCo (Douillard and others, 2023).

use blondie_engine::{Architecture, Genome, Random};
use bytes::Bytes;

use crate::network::{BLOCK, Network, Row};
use crate::shard::{Plan, Shard};
use crate::{Malformed, take};

/// How one round trains.
#[derive(Clone, Copy)]
pub struct RoundSettings {
    /// The steps of Adam that each shard takes.
    pub steps: u32,
    /// Adam's rate.
    pub rate: f64,
    /// The share of itself that a weight loses, for each unit of the rate.
    pub decay: f64,
    /// What the mean change of several shards is multiplied by.
    pub outer_rate: f32,
    /// The share of earlier mean changes that is kept.
    pub outer_momentum: f32,
}

/// A network, with all that training remembers.
pub struct TrainingState {
    network: Network,
    /// Batches so far.
    steps: u64,
    /// The running sum of the mean changes of several shards. It is empty until there have been any.
    velocity: Vec<Row>,
}

impl TrainingState {
    /// An untrained network.
    pub fn random(architecture: &Architecture, random: &mut Random) -> Self {
        Self { network: Network::random(architecture, random), steps: 0, velocity: Vec::new() }
    }

    /// A network that starts with a genome's weights.
    pub fn from_genome(genome: &Genome) -> Self {
        Self { network: Network::from_genome(genome), steps: 0, velocity: Vec::new() }
    }

    /// The weights that play uses, in a genome's order.
    pub fn weights(&self) -> Vec<f32> {
        self.network.weights()
    }

    /// Appends the state without its velocity, which a checkpoint has at its end.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.steps.to_le_bytes());
        self.network.save(bytes);
    }

    /// Reads what [`Self::save`] wrote.
    pub fn restore(architecture: &Architecture, bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let steps = u64::from_le_bytes(take(bytes)?);
        Ok(Self { network: Network::restore(architecture, bytes)?, steps, velocity: Vec::new() })
    }

    /// Appends the velocity, which may be no bytes.
    pub fn save_velocity(&self, bytes: &mut Vec<u8>) {
        self.velocity.iter().for_each(|row| row.write(bytes));
    }

    /// Reads what [`Self::save_velocity`] wrote.
    pub fn restore_velocity(&mut self, mut bytes: &[u8]) -> Result<(), Malformed> {
        let rows = if bytes.is_empty() { 0 } else { self.network.rows() };
        self.velocity = (0..rows).map(|_| Row::read(&mut bytes)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The shards of a round, one for each share of its examples.
    pub fn shards(&self, RoundSettings { steps, rate, decay, .. }: RoundSettings, shares: Vec<Vec<u8>>) -> Vec<Shard> {
        let plan = Plan { is_whole: shares.len() == 1, steps, steps_before: self.steps, rate, decay };
        let start = plan.write(&self.network);
        shares.into_iter().map(|examples| Shard { start: start.clone(), examples: examples.into() }).collect()
    }

    /// Takes the result of each shard, in order, and gives each shard's sum of squared errors.
    pub fn merge(&mut self, round: RoundSettings, results: &[Bytes]) -> Result<Vec<f64>, Malformed> {
        self.steps += u64::from(round.steps);
        let mut results: Vec<&[u8]> = results.iter().map(|result| &**result).collect();
        let losses = results.iter_mut().map(|result| take(result).map(f64::from_le_bytes)).collect::<Result<_, _>>()?;
        match &mut results[..] {
            [whole] => self.network = Network::restore(&self.network.architecture, whole)?,
            several => self.move_by_mean(round, several)?,
        }
        for part in &mut self.network.parts {
            let limit = part.limit();
            for (weights, squares) in part.weights.iter_mut().zip(&mut part.mean_square) {
                weights.0 = weights.0.map(|weight| weight.clamp(-limit, limit));
                squares.0 = squares.0.map(f32::abs);
            }
            part.round();
        }
        Ok(losses)
    }

    /// Nesterov's step. The order of the shards fixes the order of each sum.
    fn move_by_mean(&mut self, round: RoundSettings, results: &mut [&[u8]]) -> Result<(), Malformed> {
        let each = 1.0 / results.len() as f32;
        let RoundSettings { outer_rate: rate, outer_momentum: momentum, .. } = round;
        self.velocity.resize(self.network.rows(), Row::ZERO);
        let rows = self.network.parts.iter_mut().flat_map(|part| part.weights.iter_mut().zip(&mut part.mean_square));
        for ((weights, squares), velocity) in rows.zip(&mut self.velocity) {
            let mut change = Row::ZERO;
            *squares = Row::ZERO;
            for result in &mut *results {
                change.add_scaled(&Row::read_short(result)?, each);
                squares.add_scaled(&Row::read_short(result)?, each);
            }
            for lane in 0..BLOCK {
                // Adding this keeps numbers away from the subnormal ones, which some CPUs are slow with.
                velocity.0[lane] = (momentum * velocity.0[lane] + change.0[lane] + 1e-12) - 1e-12;
                weights.0[lane] += rate * (change.0[lane] + momentum * velocity.0[lane]);
            }
        }
        Ok(())
    }
}
