//! A network between two rounds of training: cutting a round into shards, and merging their results.
//!
//! Each shard takes every step of its round, on its share of each batch. The mean of their changes then moves the network,
//! with momentum. That is local SGD with an outer optimiser, as in DiLoCo (Douillard and others, 2023).

use std::cell::OnceCell;

use blondie_engine::{Architecture, Genome, Random};
use bytes::Bytes;

use crate::example::Example;
use crate::network::{BLOCK, Network, Row};
use crate::plan::{Plan, Precision, Starts};
use crate::shard::{Shard, read_row};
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
    /// The starts that each shard picks, if the shards get whole games.
    pub starts: Option<Starts>,
}

/// What the shards of a round have found, beside their changes.
pub struct Merged {
    /// Each shard's sum of squared errors.
    pub losses: Vec<f64>,
    /// Positions for later games to start from. A shard that has found too few fills up with [`Example::EMPTY`].
    pub starts: Vec<Example>,
}

/// A network, with all that training remembers.
pub struct TrainingState {
    network: Network,
    /// Batches so far.
    steps: u64,
    /// The running sum of the mean changes of several shards. It is empty until there have been any.
    velocity: Vec<Row>,
    /// The network as it plays, once somebody has asked for that.
    genome: OnceCell<Genome>,
}

impl TrainingState {
    fn new(network: Network, steps: u64) -> Self {
        Self { network, steps, velocity: Vec::new(), genome: OnceCell::new() }
    }

    /// An untrained network.
    pub fn random(architecture: &Architecture, random: &mut Random) -> Self {
        Self::new(Network::random(architecture, random), 0)
    }

    /// A network that starts with a genome's weights.
    pub fn from_genome(genome: &Genome) -> Self {
        Self::new(Network::from_genome(genome), 0)
    }

    /// The network as it plays.
    pub fn genome(&self) -> Genome {
        let rounded = || Genome::new(&self.network.architecture, self.network.king_value, &self.network.weights());
        self.genome.get_or_init(|| rounded().expect("training keeps the weights within a genome's range")).clone()
    }

    /// Appends the state without its velocity, which a checkpoint has at its end.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.steps.to_le_bytes());
        self.network.save(bytes);
    }

    /// Reads what [`Self::save`] wrote for a network with the architecture and the K of a `genome`.
    pub fn restore(genome: &Genome, bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let steps = u64::from_le_bytes(take(bytes)?);
        Ok(Self::new(Network::restore(genome.architecture(), genome.king_value(), bytes)?, steps))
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

    /// The shards of a round, one for each share of its data.
    pub fn shards(&self, round: RoundSettings, shares: Vec<Vec<u8>>) -> Vec<Shard> {
        let RoundSettings { steps, rate, decay, starts, .. } = round;
        let precision = Precision::new(shares.len() == 1, starts.is_some());
        let genome = (precision == Precision::Coarse).then(|| self.genome());
        let plan = Plan {
            architecture: self.network.architecture.clone(),
            king_value: self.network.king_value,
            precision,
            steps,
            steps_before: self.steps,
            rate,
            decay,
            starts,
            genome: genome.as_ref().map(Genome::hash),
        };
        let start = plan.write(&self.network);
        let shard = |share: Vec<u8>| Shard { start: start.clone(), share: share.into(), genome: genome.clone() };
        shares.into_iter().map(shard).collect()
    }

    /// Takes the result of each shard, in order.
    pub fn merge(&mut self, round: RoundSettings, results: &[Bytes]) -> Result<Merged, Malformed> {
        self.steps += u64::from(round.steps);
        self.genome.take();
        let mut results: Vec<&[u8]> = results.iter().map(|result| &**result).collect();
        let losses = results.iter_mut().map(|result| take(result).map(f64::from_le_bytes)).collect::<Result<_, _>>()?;
        match Precision::new(results.len() == 1, round.starts.is_some()) {
            Precision::Whole => {
                self.network = Network::restore(&self.network.architecture, self.network.king_value, &mut results[0])?
            }
            precision => self.move_by_mean(round, precision, &mut results)?,
        }
        for part in &mut self.network.parts {
            let limit = part.limit();
            for (weights, squares) in part.weights.iter_mut().zip(&mut part.mean_square) {
                weights.0 = weights.0.map(|weight| weight.clamp(-limit, limit));
                squares.0 = squares.0.map(f32::abs);
            }
            part.round();
        }
        let starts = results.iter().flat_map(|rest| rest.as_chunks().0).copied().map(Example).collect();
        Ok(Merged { losses, starts })
    }

    /// Nesterov's step. The order of the shards fixes the order of each sum.
    fn move_by_mean(
        &mut self,
        round: RoundSettings,
        precision: Precision,
        results: &mut [&[u8]],
    ) -> Result<(), Malformed> {
        let each = 1.0 / results.len() as f32;
        let RoundSettings { outer_rate: rate, outer_momentum: momentum, .. } = round;
        self.velocity.resize(self.network.rows(), Row::ZERO);
        for ((weights, squares), velocity) in self.network.weights_and_squares().zip(&mut self.velocity) {
            let mut change = Row::ZERO;
            *squares = Row::ZERO;
            for result in &mut *results {
                let [own_change, own_squares] = read_row(precision, result)?;
                change.add_scaled(&own_change, each);
                squares.add_scaled(&own_squares, each);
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
