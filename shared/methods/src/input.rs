//! What another program gives a run for one generation.
//!
//! It is stored, so it has a checkpoint's format byte and hash. An empty field stands between the candidates and a schedule.

use blondie_engine::{Contestant, Genome};

use crate::checkpoint::{self, CheckpointError, Reader};
use crate::error::InputError;

/// The input of a run whose `optimiser.kind` is `outside`.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The generation's networks.
    pub candidates: Vec<Genome>,
    /// Their games, where `fitness.opponents` is `given`.
    pub schedule: Option<Schedule>,
}

/// Who plays whom in one generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// Whom the candidates meet.
    pub opponents: Opponents,
    /// The games for each candidate, or for each listed pairing.
    pub games: u32,
}

/// Whom the candidates of a [`Schedule`] meet.
#[derive(Clone, Debug, PartialEq)]
pub enum Opponents {
    /// Each other. Each moves first in its games, and second in as many more.
    EachOther,
    /// One player, with alternating colours.
    Fixed(Contestant),
    /// Each other in these pairings, by place from 0. Colours alternate, and the first of a pairing begins.
    Listed(Vec<[u32; 2]>),
}

impl Input {
    /// The most candidates in a generation.
    pub const MAX_CANDIDATES: usize = 10_000;

    /// What [`crate::Evolution::give`] takes.
    pub fn to_bytes(&self) -> Vec<u8> {
        checkpoint::seal(|bytes| {
            self.candidates.iter().for_each(|genome| checkpoint::write_field(bytes, genome.as_bytes()));
            let Some(Schedule { opponents, games }) = &self.schedule else { return };
            checkpoint::write_field(bytes, &[]);
            bytes.extend(games.to_le_bytes());
            match opponents {
                Opponents::EachOther => bytes.push(0),
                Opponents::Fixed(opponent) => {
                    bytes.push(1);
                    checkpoint::write_contestant(bytes, opponent);
                }
                Opponents::Listed(pairings) => {
                    bytes.push(2);
                    bytes.extend(pairings.as_flattened().iter().flat_map(|place| place.to_le_bytes()));
                }
            }
        })
    }

    /// Reads [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, InputError> {
        match Self::read(bytes) {
            Ok(input) if input.candidates.len() > Self::MAX_CANDIDATES => {
                Err(InputError::Unfit(format!("a generation has at most {} candidates", Self::MAX_CANDIDATES)))
            }
            read => read.map_err(|_| InputError::Unfit("the candidates are damaged, or from a newer release".into())),
        }
    }

    fn read(bytes: &[u8]) -> Result<Self, CheckpointError> {
        let mut reader = Reader::open(bytes)?;
        let mut input = Self { candidates: Vec::new(), schedule: None };
        while !reader.is_empty() && input.candidates.len() <= Self::MAX_CANDIDATES {
            match reader.field()? {
                [] => input.schedule = Some(Schedule::read(&mut reader)?),
                genome => input.candidates.push(Genome::from_bytes(genome.into()).or(Err(CheckpointError::Damaged))?),
            }
        }
        Ok(input)
    }
}

impl Schedule {
    fn read(reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let games = reader.u32()?;
        let opponents = match reader.array()? {
            [0] => Opponents::EachOther,
            [1] => Opponents::Fixed(reader.contestant()?),
            [2] => {
                let mut pairings = Vec::new();
                while !reader.is_empty() {
                    pairings.push([reader.u32()?, reader.u32()?]);
                }
                Opponents::Listed(pairings)
            }
            _ => return Err(CheckpointError::Format),
        };
        Ok(Self { opponents, games })
    }

    /// How many games so many candidates play in all.
    pub fn total_games(&self, candidates: usize) -> usize {
        let series = if let Opponents::Listed(pairings) = &self.opponents { pairings.len() } else { candidates };
        series.saturating_mul(self.games as usize)
    }
}
