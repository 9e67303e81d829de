//! What another program gives a run for one generation.
//!
//! An input is stored, so it has a checkpoint's format byte and hash. Each candidate is a field. A field of one byte announces
//! the parents, a metric, the fingerprint or the champion, and an empty one the schedule, which comes last.

use blondie_engine::{Contestant, Fingerprint, Genome};

use crate::checkpoint::{self, CheckpointError, Reader};
use crate::error::InputError;

/// The input of a run whose `optimiser.kind` is `outside`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// The generation's networks.
    pub candidates: Vec<Genome>,
    /// The candidates' games, where `fitness.opponents` is `given`.
    pub schedule: Option<Schedule>,
    /// The numbers of each candidate's two parents among the run's individuals, with 0 for none. It may be empty.
    pub parents: Vec<[u64; 2]>,
    /// The program's own figures for the generation, by name.
    pub metrics: Vec<(String, f64)>,
    /// The fingerprint of the program's model, if the run has one.
    pub fingerprint: Option<Fingerprint>,
    /// The network that stands for the generation, such as the optimiser's mean. Without one, the best candidate does.
    pub champion: Option<Genome>,
}

const PARENTS: u8 = 1;
const METRIC: u8 = 2;
const FINGERPRINT: u8 = 3;
const CHAMPION: u8 = 4;

/// Who plays whom in one generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// Whom the candidates meet.
    pub opponents: Opponents,
    /// The games for each candidate against each fixed opponent, or for each listed pairing.
    pub games: u32,
}

/// Whom the candidates of a [`Schedule`] meet.
#[derive(Clone, Debug, PartialEq)]
pub enum Opponents {
    /// Each other. Each moves first in its games, and second in as many more.
    EachOther,
    /// Each of these players in turn, with alternating colours.
    Fixed(Vec<Contestant>),
    /// Each other in these pairings, by place from 0. Colours alternate, and the first of a pairing begins.
    Listed(Vec<[u32; 2]>),
}

impl Input {
    /// The most candidates in a generation, and the most fixed opponents.
    pub const MAX_CANDIDATES: usize = 10_000;

    /// The most metrics for a generation, and the most bytes in the name of one.
    const MAX_METRICS: usize = 64;

    /// Whether two inputs lead to the same history. Metrics do not count, since one such as a time differs in each try.
    /// Fingerprints do not count either: the caller compares those, within a tolerance.
    pub fn is_same_generation(one: &[u8], other: &[u8]) -> bool {
        let read =
            |bytes| Self::from_bytes(bytes).ok().map(|input| Self { metrics: Vec::new(), fingerprint: None, ..input });
        one == other || read(one).is_some_and(|one| Some(one) == read(other))
    }

    /// Refuses metrics and parents that could not be stored. `taken` are the names of the run's own metrics.
    pub(crate) fn check(&self, taken: &[&str]) -> Result<(), InputError> {
        let unfit = |problem| Err(InputError::Unfit(problem));
        let most = Self::MAX_METRICS;
        let [candidates, parents] = [self.candidates.len(), self.parents.len()];
        if ![0, candidates].contains(&parents) {
            return unfit(format!("there are {candidates} candidates, and parents for {parents}"));
        } else if self.metrics.len() > most {
            return unfit(format!("a generation has at most {most} metrics"));
        }
        for (place, (name, value)) in self.metrics.iter().enumerate() {
            if !(1..=most).contains(&name.len()) || name.contains(char::is_control) {
                return unfit(format!("the name of a metric has 1 to {most} bytes, and no control character"));
            } else if taken.contains(&&**name) || self.metrics[..place].iter().any(|(earlier, _)| earlier == name) {
                return unfit(format!("the run has a metric {name:?} already; give yours another name"));
            } else if !value.is_finite() {
                return unfit(format!("the metric {name:?} is {value}, and not a finite number"));
            }
        }
        Ok(())
    }

    /// What [`crate::Evolution::give`] takes.
    pub fn to_bytes(&self) -> Vec<u8> {
        checkpoint::seal(|bytes| {
            self.candidates.iter().for_each(|genome| checkpoint::write_field(bytes, genome.as_bytes()));
            if !self.parents.is_empty() {
                let numbers: Vec<u8> = self.parents.as_flattened().iter().flat_map(|id| id.to_le_bytes()).collect();
                checkpoint::write_field(bytes, &[PARENTS]);
                checkpoint::write_field(bytes, &numbers);
            }
            for (name, value) in &self.metrics {
                checkpoint::write_field(bytes, &[METRIC]);
                checkpoint::write_field(bytes, name.as_bytes());
                bytes.extend(value.to_le_bytes());
            }
            if let Some(fingerprint) = &self.fingerprint {
                checkpoint::write_field(bytes, &[FINGERPRINT]);
                checkpoint::write_field(bytes, &fingerprint.to_bytes());
            }
            if let Some(champion) = &self.champion {
                checkpoint::write_field(bytes, &[CHAMPION]);
                checkpoint::write_field(bytes, champion.as_bytes());
            }
            let Some(Schedule { opponents, games }) = &self.schedule else { return };
            checkpoint::write_field(bytes, &[]);
            bytes.extend(games.to_le_bytes());
            match opponents {
                Opponents::EachOther => bytes.push(0),
                Opponents::Fixed(opponents) => {
                    bytes.push(1);
                    opponents.iter().for_each(|opponent| checkpoint::write_contestant(bytes, opponent));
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
        let mut input = Self::default();
        let genome = |bytes: &[u8]| Genome::from_bytes(bytes.into()).or(Err(CheckpointError::Damaged));
        while !reader.is_empty() && input.candidates.len() <= Self::MAX_CANDIDATES {
            match reader.field()? {
                [] => input.schedule = Some(Schedule::read(&mut reader)?),
                [PARENTS] => {
                    let pairs = reader.field()?.as_chunks().0.as_chunks().0;
                    input.parents = pairs.iter().map(|pair| pair.map(u64::from_le_bytes)).collect();
                }
                [METRIC] => input.metrics.push((reader.text()?.into(), reader.f64()?)),
                [FINGERPRINT] => {
                    input.fingerprint = Some(Fingerprint::from_bytes(reader.field()?).ok_or(CheckpointError::Damaged)?);
                }
                [CHAMPION] => input.champion = Some(genome(reader.field()?)?),
                candidate => input.candidates.push(genome(candidate)?),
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
            [1] => {
                let mut opponents = Vec::new();
                while !reader.is_empty() && opponents.len() <= Input::MAX_CANDIDATES {
                    opponents.push(reader.contestant()?);
                }
                Opponents::Fixed(opponents)
            }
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
        let series = match &self.opponents {
            Opponents::EachOther => candidates,
            Opponents::Fixed(opponents) => candidates.saturating_mul(opponents.len()),
            Opponents::Listed(pairings) => pairings.len(),
        };
        series.saturating_mul(self.games as usize)
    }
}
