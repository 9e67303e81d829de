//! What every kind of run keeps: the count of its generations and games, and the chain of digests.

use std::fmt;

use blondie_draughts::{Ending, GameRecord};
use blondie_engine::Genome;

use crate::checkpoint::{self, CheckpointError, Reader};
use crate::curve::Curve;
use crate::individual::{Individual, Standing};
use crate::round::{PlannedGame, Round};

/// A hash of a run's history up to a generation. It displays in hex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest([u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

/// A finished generation. A match stores each block of its games as one, with only the counts and the digest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generation {
    /// The number, from 1.
    pub number: u32,
    /// Selection games played.
    pub games: u32,
    /// How many selection games were drawn.
    pub draws: u32,
    /// How many selection games were broken off unfinished.
    pub adjourned: u32,
    /// The individuals that the generation began with.
    pub parents: Vec<Individual>,
    /// Everyone who played, best first.
    pub standings: Vec<Standing>,
    /// The individuals born in the generation that played for no place, such as the mean of an evolution strategy.
    pub unranked: Vec<Individual>,
    /// The individual that stands for the generation.
    pub champion: Option<Individual>,
    /// The method's own figures, by name.
    pub metrics: Vec<(String, f64)>,
    /// Counts that become such figures once they are divided by its wall time, which a method does not know.
    pub per_second: Vec<(&'static str, f64)>,
    /// How long a replay of the generation takes, where 1 is an ordinary generation's.
    pub work: u32,
    /// Games still to be played for the performance curve.
    pub curves: Vec<Curve>,
    /// A hash of the previous digest, this generation's selection games, and its genomes in order of rank.
    pub digest: Digest,
}

/// How far a run has come.
#[derive(Default)]
pub struct History {
    /// Generations finished.
    pub generations: u32,
    /// Games in the finished generations, other than those of curves.
    pub games: u64,
    digest: Digest,
    open: OpenGeneration,
}

#[derive(Default)]
struct OpenGeneration {
    games: u32,
    draws: u32,
    adjourned: u32,
    hasher: blake3::Hasher,
}

/// Appends what a digest covers of a game. Where it has no position, draw rules or scores of its own, nothing stands for them.
fn describe(game: &PlannedGame, record: &GameRecord, bytes: &mut Vec<u8>) {
    bytes.extend(game.individuals.iter().flat_map(|id| id.map_or(0, |id| id.0).to_le_bytes()));
    bytes.extend(record.outcome.sign().to_le_bytes());
    checkpoint::write_field(bytes, &record.moves);
    let mut tagged = |tag: &[u8], field: &[u8]| {
        bytes.extend(tag);
        checkpoint::write_field(bytes, field);
    };
    game.pairing.opening.fen().into_iter().for_each(|fen| tagged(b"start", fen.as_bytes()));
    game.pairing.own_draw_rules.into_iter().for_each(|rules| tagged(b"rules", rules.to_string().as_bytes()));
    if game.pairing.scored {
        tagged(b"scores", &record.score_bytes());
    }
}

impl History {
    /// Reads the start of a checkpoint, and gives a reader of the rest.
    pub(crate) fn restore(checkpoint: &[u8]) -> Result<(Self, Reader<'_>), CheckpointError> {
        let mut reader = Reader::open(checkpoint)?;
        let generations = reader.u32()?;
        let games = reader.u64()?;
        let digest = Digest(reader.array()?);
        Ok((Self { generations, games, digest, open: OpenGeneration::default() }, reader))
    }

    /// A checkpoint of this history, and then of the state that `save` appends.
    pub(crate) fn checkpoint(&self, save: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
        checkpoint::seal(|bytes| {
            bytes.extend(self.generations.to_le_bytes());
            bytes.extend(self.games.to_le_bytes());
            bytes.extend(self.digest.0);
            save(bytes);
        })
    }

    /// Some games as the next round.
    pub(crate) fn next_round(&self, games: Vec<PlannedGame>) -> Round {
        Round { generation: self.generations + 1, first_game: self.open.games + 1, games }
    }

    /// Adds a round to the open generation.
    pub(crate) fn add(&mut self, round: &Round, records: &[GameRecord]) {
        assert_eq!(round.games.len(), records.len(), "a record for each game");
        let mut bytes = Vec::new();
        for (game, record) in round.games.iter().zip(records) {
            describe(game, record, &mut bytes);
            // The hash is several times faster on long inputs.
            if bytes.len() >= 1 << 16 {
                self.open.hasher.update(&std::mem::take(&mut bytes));
            }
            self.open.games += 1;
            self.open.draws += u32::from(record.ending.is_draw());
            self.open.adjourned += u32::from(record.ending == Ending::Adjourned);
        }
        self.open.hasher.update(&bytes);
    }

    /// Ends the open generation, whose digest also covers these `genomes`. The result has only the counts and the digest.
    pub(crate) fn finish(&mut self, genomes: &[&Genome]) -> Generation {
        let OpenGeneration { games, draws, adjourned, mut hasher } = std::mem::take(&mut self.open);
        genomes.iter().for_each(|genome| _ = hasher.update(&genome.hash().0));
        self.digest = Digest(hasher.update(&self.digest.0).finalize().into());
        self.generations += 1;
        self.games += u64::from(games);
        let number = self.generations;
        Generation { number, games, draws, adjourned, work: 1, digest: self.digest, ..Generation::default() }
    }
}
