//! Games as examples: without duplicates, and split by game into those to learn from and those that are held out.

use std::collections::HashSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use blondie_draughts::pdn::{Cause, PdnError, Reader};
use blondie_draughts::{Move, Position, Variant};
use blondie_engine::{Decision, WeightFile};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The parts that the games fall into.
const PARTS: u16 = 10;

/// The most hops. They take 3 GB.
const MAX_EXAMPLES: usize = 50_000_000;

/// Why a file gives no games to learn from.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// The file cannot be read to its end.
    #[error("{}: {}", .0.display(), .1)]
    Input(PathBuf, Box<PdnError>),
    /// The file has too many moves.
    #[error("{} is over the limit of {MAX_EXAMPLES} moves", .0.display())]
    TooLarge(PathBuf),
    /// Every game was left out.
    #[error("{} has no game of English checkers with moves in it", .0.display())]
    Empty(PathBuf),
}

/// A hop of a game.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// What was played where.
    pub decision: Decision,
    /// Whether the hop is the first of its move.
    pub is_first: bool,
    /// Whether the position had more than one legal move.
    pub had_choice: bool,
}

/// Which games a training leaves alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Split {
    /// Which tenth of the games is held out.
    #[schemars(range(max = 9))]
    pub split: u16,
    /// Leaves the held-out games unread, and measures on another tenth in their place. Use it to compare settings.
    pub validation: bool,
}

impl Split {
    /// The split of the training that made a network.
    pub fn of(network: &WeightFile) -> Self {
        let origin: serde_json::Value = serde_json::from_str(&network.origin).unwrap_or_default();
        Self::deserialize(&origin["settings"]["data"]).unwrap_or_default()
    }
}

/// The games of a file. A hash of a game's moves decides whether it is held out, so the split is the same in any file,
/// in any order and with any seed.
#[derive(Default)]
pub struct Archive {
    /// The hops of the games to learn from.
    pub training: Vec<Example>,
    /// The hops of the games to measure on.
    pub held_out: Vec<Example>,
    /// The hops of the games that a validation neither learns from nor measures on.
    pub sealed: Vec<Example>,
    /// How many games there are to learn from, and how many are held out.
    pub games: [u32; 2],
    /// Games that were dropped, since an earlier one had the same moves.
    pub duplicates: u32,
    split: Split,
    seen: HashSet<[u8; 32]>,
}

impl Archive {
    /// An archive without games.
    pub fn new(split: Split) -> Self {
        Self { split, ..Self::default() }
    }

    /// The games of English checkers in the file at `path`. The others are left out, and `note` gets a sentence about them.
    pub fn read(
        source: &mut dyn BufRead,
        path: &Path,
        split: Split,
        note: &dyn Fn(String),
    ) -> Result<Self, ArchiveError> {
        let mut archive = Self::new(split);
        let mut left_out = 0;
        let mut first = None;
        for (number, game) in (1..).zip(Reader::new(source)) {
            let cause = match game {
                Ok(game) if game.variant() == Variant::english() => {
                    archive.add(game.start, &game.moves);
                    if archive.training.len() > MAX_EXAMPLES {
                        return Err(ArchiveError::TooLarge(path.into()));
                    }
                    continue;
                }
                Ok(game) => format!("it is {} draughts", game.variant()),
                Err(error @ PdnError { cause: Cause::Input(_), .. }) => {
                    return Err(ArchiveError::Input(path.into(), error.into()));
                }
                Err(error) => error.to_string(),
            };
            left_out += 1;
            first.get_or_insert(format!("game {number}: {cause}"));
        }
        if let Some(first) = first {
            note(format!("Left out {left_out} of the games. The first is {first}"));
        }
        if archive.games == [0, 0] { Err(ArchiveError::Empty(path.into())) } else { Ok(archive) }
    }

    /// Has the held-out games take the place of those of a validation.
    pub fn unseal(&mut self) {
        if self.split.validation {
            std::mem::swap(&mut self.held_out, &mut self.sealed);
            self.games[1] = self.total() - self.games[0] - self.games[1];
        }
    }

    /// How many games there are in all.
    pub fn total(&self) -> u32 {
        self.seen.len() as u32
    }

    /// Whether a network was trained on these very games.
    pub fn has_trained(&self, network: &WeightFile) -> bool {
        serde_json::from_str::<serde_json::Value>(&network.origin)
            .is_ok_and(|origin| origin["games"] == self.fingerprint())
    }

    /// Adds a game whose moves are legal. One without moves is left out.
    pub fn add(&mut self, start: Position, moves: &[Move]) {
        let mut hasher = blake3::Hasher::new();
        hasher.update(start.to_string().as_bytes());
        for played in moves {
            hasher
                .update(&(played.route() as u32).to_le_bytes())
                .update(&played.victims(Variant::english().board).bits().to_le_bytes());
        }
        let hash: [u8; 32] = hasher.finalize().into();
        if moves.is_empty() || !self.seen.insert(hash) {
            return self.duplicates += u32::from(!moves.is_empty());
        }
        let part = (u16::from_le_bytes([hash[0], hash[1]]) % PARTS + PARTS - self.split.split % PARTS) % PARTS;
        let (examples, games) = match (part, self.split.validation) {
            (0, true) => (&mut self.sealed, &mut 0),
            (0, false) | (1, true) => (&mut self.held_out, &mut self.games[1]),
            _ => (&mut self.training, &mut self.games[0]),
        };
        *games += 1;
        for (position, &played) in start.along(moves).zip(moves) {
            let had_choice = position.legal_moves().len() > 1;
            let example = |(hop, decision)| Example { decision, is_first: hop == 0, had_choice };
            examples.extend(Decision::of(&position, played).into_iter().enumerate().map(example));
        }
    }

    /// A hash of the games, whatever their order.
    pub fn fingerprint(&self) -> String {
        let mut hashes: Vec<[u8; 32]> = self.seen.iter().copied().collect();
        hashes.sort_unstable();
        blake3::hash(hashes.as_flattened()).to_hex().to_string()
    }
}
