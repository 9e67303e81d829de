//! The framing of a checkpoint: a format byte, the state, and a BLAKE3 hash of both.

use blondie_draughts::{Opening, Position, Variant};
use blondie_engine::{Architecture, Contestant, Genome, Player};

use crate::individual::{Individual, IndividualId};

const FORMAT: u8 = 1;

/// Why some bytes are not the state of a run.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckpointError {
    /// The bytes were cut short or changed.
    #[error("the checkpoint is truncated or damaged")]
    Damaged,
    /// The format is not one that this release knows.
    #[error("the checkpoint is in the format of a newer release")]
    Format,
    /// The configuration has other layers than the stored population.
    #[error("the keys `network.*` do not fit the stored population")]
    Architecture,
}

pub(crate) fn seal(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = vec![FORMAT];
    write(&mut bytes);
    let hash = blake3::hash(&bytes);
    bytes.extend(hash.as_bytes());
    bytes
}

/// Writes some bytes after their length.
pub(crate) fn write_field(bytes: &mut Vec<u8>, field: &[u8]) {
    bytes.extend((field.len() as u32).to_le_bytes());
    bytes.extend(field);
}

pub(crate) fn write_floats(bytes: &mut Vec<u8>, floats: &[f32]) {
    bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
}

pub(crate) fn write_doubles(bytes: &mut Vec<u8>, doubles: &[f64]) {
    bytes.extend(doubles.iter().flat_map(|double| double.to_le_bytes()));
}

/// Writes a position as FEN, or nothing for the start.
pub(crate) fn write_position(bytes: &mut Vec<u8>, position: &Position) {
    write_field(bytes, if position.is_start() { String::new() } else { format!("{position:#}") }.as_bytes());
}

pub(crate) fn write_openings(variant: Variant, bytes: &mut Vec<u8>, openings: &[Opening]) {
    bytes.extend((openings.len() as u32).to_le_bytes());
    for opening in openings {
        write_position(bytes, &opening.start(variant));
        write_field(bytes, opening.indices());
    }
}

/// Writes a player and its genomes. One that has none gets an empty field.
pub(crate) fn write_contestant(bytes: &mut Vec<u8>, contestant: &Contestant) {
    write_field(bytes, contestant.player().to_string().as_bytes());
    write_field(bytes, contestant.genome().map_or(&[], Genome::as_bytes));
    contestant.genomes().skip(1).for_each(|genome| write_field(bytes, genome.as_bytes()));
}

/// Leaves out the step size and the second parent.
pub(crate) fn write_individual(bytes: &mut Vec<u8>, Individual { id, born, parent, genome, .. }: &Individual) {
    bytes.extend(id.0.to_le_bytes());
    bytes.extend(born.to_le_bytes());
    bytes.extend(parent.map_or(0, |parent| parent.0).to_le_bytes());
    write_field(bytes, genome.as_bytes());
}

/// Writes some individuals after their count.
pub(crate) fn write_individuals<'a>(bytes: &mut Vec<u8>, all: impl ExactSizeIterator<Item = &'a Individual>) {
    bytes.extend((all.len() as u32).to_le_bytes());
    all.for_each(|individual| write_individual(bytes, individual));
}

/// What a fitness scheme remembers of single individuals. It is saved where the optimiser saves each of them.
pub(crate) trait Notes {
    fn save_note(&self, _id: IndividualId, _bytes: &mut Vec<u8>) {}

    fn restore_note(&mut self, _id: IndividualId, _reader: &mut Reader<'_>) -> Result<(), CheckpointError> {
        Ok(())
    }
}

/// The part of a checkpoint's state that has not been read yet.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, CheckpointError> {
        match bytes.split_last_chunk::<32>() {
            Some((body, hash)) if blake3::hash(body) != *hash => Err(CheckpointError::Damaged),
            Some(([FORMAT, state @ ..], _)) => Ok(Self(state)),
            Some(_) => Err(CheckpointError::Format),
            None => Err(CheckpointError::Damaged),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&mut self, length: usize) -> Result<&'a [u8], CheckpointError> {
        self.0.split_off(..length).ok_or(CheckpointError::Damaged)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], CheckpointError> {
        self.bytes(N)?.try_into().map_err(|_| CheckpointError::Damaged)
    }

    pub fn u32(&mut self) -> Result<u32, CheckpointError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, CheckpointError> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn f64(&mut self) -> Result<f64, CheckpointError> {
        self.array().map(f64::from_le_bytes)
    }

    pub fn field(&mut self) -> Result<&'a [u8], CheckpointError> {
        self.u32().and_then(|length| self.bytes(length as usize))
    }

    pub fn floats(&mut self, count: usize) -> Result<Vec<f32>, CheckpointError> {
        Ok(self.bytes(4 * count)?.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect())
    }

    pub fn doubles(&mut self, count: usize) -> Result<Vec<f64>, CheckpointError> {
        (0..count).map(|_| self.f64()).collect()
    }

    pub fn position(&mut self, variant: Variant) -> Result<Position, CheckpointError> {
        match self.text()? {
            "" => Ok(Position::start(variant)),
            fen => Position::from_fen(variant, fen).or(Err(CheckpointError::Damaged)),
        }
    }

    pub fn openings(&mut self, variant: Variant) -> Result<Vec<Opening>, CheckpointError> {
        (0..self.u32()?).map(|_| self.opening(variant)).collect()
    }

    fn opening(&mut self, variant: Variant) -> Result<Opening, CheckpointError> {
        Opening::from_position(self.position(variant)?, self.field()?).or(Err(CheckpointError::Damaged))
    }

    pub fn genome(&mut self, architecture: &Architecture) -> Result<Genome, CheckpointError> {
        let genome = Genome::from_bytes(self.field()?.into()).map_err(|_| CheckpointError::Damaged)?;
        if genome.architecture() == architecture { Ok(genome) } else { Err(CheckpointError::Architecture) }
    }

    pub fn text(&mut self) -> Result<&'a str, CheckpointError> {
        str::from_utf8(self.field()?).or(Err(CheckpointError::Damaged))
    }

    pub fn contestant(&mut self) -> Result<Contestant, CheckpointError> {
        let player: Player = self.text()?.parse().or(Err(CheckpointError::Damaged))?;
        let mut genomes = Vec::new();
        for _ in 0..if matches!(player, Player::Mcts(_)) { 2 } else { 1 } {
            if let bytes @ [_, ..] = self.field()? {
                genomes.push(Genome::from_bytes(bytes.into()).or(Err(CheckpointError::Damaged))?);
            }
        }
        Contestant::with_genomes(player, &genomes).or(Err(CheckpointError::Damaged))
    }

    pub fn individuals(&mut self, architecture: &Architecture) -> Result<Vec<Individual>, CheckpointError> {
        (0..self.u32()?).map(|_| self.individual(architecture)).collect()
    }

    pub fn individual(&mut self, architecture: &Architecture) -> Result<Individual, CheckpointError> {
        let id = IndividualId(self.u64()?);
        let born = self.u32()?;
        let parent = self.u64()?;
        let genome = self.genome(architecture)?;
        let parent = (parent != 0).then_some(IndividualId(parent));
        Ok(Individual { id, born, parent, second_parent: None, genome, step_size: 0.0 })
    }
}
