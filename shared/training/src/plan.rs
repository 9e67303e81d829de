//! What all the shards of a round have in common: the settings and the network. `coordinator.proto` has the formats.

use blondie_draughts::Variant;
use blondie_engine::{Architecture, Genome, GenomeHash, Kind};
use bytes::Bytes;

use crate::coarse::{GROUPED_BYTES, STEPS_BYTES};
use crate::network::{BLOCK, Network, Row};
use crate::{Malformed, take};

/// No generation has more games.
const MOST_STARTS: u32 = 100_000;

/// The positions that a shard picks from its games, for later games to start from.
#[derive(Clone, Copy)]
pub struct Starts {
    /// How many each shard picks.
    pub count: u32,
    /// How far from a draw their targets may be.
    pub balance: f64,
}

/// How a network travels to a shard and back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// An only shard carries Adam's whole state on, and rounds nothing.
    Whole,
    /// A shard gets the weights, starts with no momentum, and gives its change in 16 bits a weight.
    Short,
    /// A shard starts with no momentum from the genome that plays, and gives its change in 4 bits a weight.
    Coarse,
}

impl Precision {
    pub fn new(is_only_shard: bool, has_games: bool) -> Self {
        match (is_only_shard, has_games) {
            (true, _) => Self::Whole,
            (false, false) => Self::Short,
            (false, true) => Self::Coarse,
        }
    }

    /// The bytes that a row takes in a start and in a result.
    pub fn row_bytes(self) -> [usize; 2] {
        match self {
            Self::Whole => [12 * BLOCK; 2],
            Self::Short => [6 * BLOCK, 4 * BLOCK],
            Self::Coarse => [GROUPED_BYTES, 2 * GROUPED_BYTES + STEPS_BYTES],
        }
    }
}

pub(crate) struct Plan {
    pub architecture: Architecture,
    pub king_value: f32,
    pub precision: Precision,
    pub steps: u32,
    /// The steps of all earlier rounds.
    pub steps_before: u64,
    pub rate: f64,
    pub decay: f64,
    /// Only shards that get games pick starts. The others get examples.
    pub starts: Option<Starts>,
    /// The genome with the weights, if they are not in the start.
    pub genome: Option<GenomeHash>,
}

impl Plan {
    /// The bytes of [`crate::Shard::start`].
    pub fn write(&self, network: &Network) -> Bytes {
        let mut bytes = Vec::with_capacity(128 + self.precision.row_bytes()[0] * network.rows());
        let flags = [self.precision == Precision::Whole, self.starts.is_some(), network.is_sum()];
        bytes.push(flags.into_iter().rfold(0, |bits, flag| 2 * bits + u8::from(flag)));
        if network.is_sum() {
            self.architecture.write(&mut bytes);
            bytes.extend(self.king_value.to_le_bytes());
        } else {
            self.architecture.variant().write(&mut bytes);
            self.architecture.hidden().iter().for_each(|width| bytes.extend(width.to_le_bytes()));
        }
        bytes.extend(self.steps.to_le_bytes());
        bytes.extend(self.steps_before.to_le_bytes());
        bytes.extend(self.rate.to_le_bytes());
        bytes.extend(self.decay.to_le_bytes());
        if let Some(Starts { count, balance }) = self.starts {
            bytes.extend(count.to_le_bytes());
            bytes.extend(balance.to_le_bytes());
        }
        bytes.extend(self.genome.iter().flat_map(|hash| hash.0));
        let rows = network.parts.iter().flat_map(|part| part.weights.iter().zip(&part.mean_square));
        match self.precision {
            Precision::Whole => network.save(&mut bytes),
            Precision::Short => rows.for_each(|(weights, squares)| {
                weights.write(&mut bytes);
                squares.write_short(&mut bytes);
            }),
            Precision::Coarse => rows.for_each(|(_, squares)| squares.write_means(&mut bytes)),
        }
        bytes.into()
    }

    /// Reads a start up to its rows.
    pub fn read(bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let [flags @ 0..=7] = take(bytes)? else { return Err(Malformed) };
        let has_games = flags & 2 != 0;
        let precision = Precision::new(flags & 1 != 0, has_games);
        let (architecture, king_value) = if flags & 4 != 0 {
            let is_sum = |own: &Architecture| matches!(own.kind(), Kind::Linear | Kind::NTuple);
            (Architecture::take(bytes).ok().filter(is_sum), f32::from_le_bytes(take(bytes)?))
        } else {
            let variant = Variant::take(bytes).ok_or(Malformed)?;
            (Architecture::incremental(variant, &[take(bytes)?, take(bytes)?].map(u32::from_le_bytes)).ok(), 1.0)
        };
        Ok(Self {
            architecture: architecture.ok_or(Malformed)?,
            king_value,
            precision,
            steps: u32::from_le_bytes(take(bytes)?),
            steps_before: u64::from_le_bytes(take(bytes)?),
            rate: f64::from_le_bytes(take(bytes)?),
            decay: f64::from_le_bytes(take(bytes)?),
            starts: has_games.then(|| Starts::read(bytes)).transpose()?,
            genome: (precision == Precision::Coarse).then(|| take(bytes).map(GenomeHash)).transpose()?,
        })
    }

    /// Reads the rows of a start.
    pub fn read_network(&self, mut bytes: &[u8], genome: Option<&Genome>) -> Result<Network, Malformed> {
        let bytes = &mut bytes;
        match self.precision {
            Precision::Whole => Network::restore(&self.architecture, self.king_value, bytes),
            Precision::Short => {
                let mut network = Network::zeros(&self.architecture, self.king_value);
                for (weights, squares) in network.weights_and_squares() {
                    *weights = Row::read(bytes)?;
                    *squares = Row::read_short(bytes)?;
                }
                network.parts.iter_mut().for_each(|part| part.round());
                Ok(network)
            }
            Precision::Coarse => {
                let fits = |own: &&Genome| Some(own.hash()) == self.genome && *own.architecture() == self.architecture;
                let mut network = Network::from_genome(genome.filter(fits).ok_or(Malformed)?);
                for (_, squares) in network.weights_and_squares() {
                    *squares = Row::read_grouped(bytes)?;
                }
                Ok(network)
            }
        }
    }
}

impl Starts {
    fn read(bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let starts = Self { count: u32::from_le_bytes(take(bytes)?), balance: f64::from_le_bytes(take(bytes)?) };
        if starts.count <= MOST_STARTS { Ok(starts) } else { Err(Malformed) }
    }
}
