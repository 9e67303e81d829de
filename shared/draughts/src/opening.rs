//! Openings: the first moves of a game, which neither player chooses.

use std::sync::Arc;

use crate::{Move, Position, Variant};

/// Where a game begins, and some legal moves from there after which it is not over. The default is the start position
/// with no moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Opening {
    setup: Option<Arc<Setup>>,
    indices: Arc<[u8]>,
}

/// A position other than the start position.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Setup {
    position: Position,
    fen: String,
}

/// Why some moves are not an [`Opening`].
#[derive(Debug, thiserror::Error)]
#[error("an opening is at most {} legal plies that do not end the game", Opening::MAX_PLIES)]
pub struct OpeningError;

/// The openings that tournament players draw lots for, as the American Checker Federation lists them. The barred ones,
/// which lose by force, are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ballots {
    /// The 43 openings of two plies.
    TwoMove,
    /// The 156 openings of three plies.
    ThreeMove,
}

impl Opening {
    /// The longest opening.
    pub const MAX_PLIES: usize = 40;

    /// The opening with these [`Self::indices`].
    pub fn new(variant: Variant, indices: &[u8]) -> Result<Self, OpeningError> {
        Self::from_position(Position::start(variant), indices)
    }

    /// The opening with these [`Self::indices`] from any position.
    pub fn from_position(start: Position, indices: &[u8]) -> Result<Self, OpeningError> {
        let mut given = indices.iter();
        let pick = |_| given.next().map_or(usize::MAX, |&index| index.into());
        let indices = Self::choose_from(start, indices.len(), pick).filter(|_| start.can_move()).ok_or(OpeningError)?;
        let setup = (!start.is_start()).then(|| Arc::new(Setup { position: start, fen: format!("{start:#}") }));
        Ok(Self { setup, indices })
    }

    /// The position that the moves are played from, in the variant that the opening was made for.
    pub fn start(&self, variant: Variant) -> Position {
        self.setup.as_deref().map_or_else(|| Position::start(variant), |setup| setup.position)
    }

    /// [`Self::start`] as FEN, unless it is the start position.
    pub fn fen(&self) -> Option<&str> {
        self.setup.as_deref().map(|setup| setup.fen.as_str())
    }

    /// Whether [`Self::fen`] ends with counts of king moves.
    pub fn counts_king_moves(&self) -> bool {
        self.setup.as_deref().is_some_and(|setup| setup.position.streaks != Default::default())
    }

    /// An opening of `plies` moves. `pick` gives each one's index, given how many are legal.
    pub fn choose(variant: Variant, plies: usize, pick: impl FnMut(usize) -> usize) -> Result<Self, OpeningError> {
        let indices = Self::choose_from(Position::start(variant), plies, pick);
        Ok(Self { setup: None, indices: indices.ok_or(OpeningError)? })
    }

    fn choose_from(mut position: Position, plies: usize, mut pick: impl FnMut(usize) -> usize) -> Option<Arc<[u8]>> {
        let mut legal = Vec::with_capacity(32);
        let mut play = |_| {
            legal.clear();
            position.append_legal_moves(&mut legal);
            // Below 128 an index is one byte in a game's record too.
            let index = u8::try_from(pick(legal.len())).ok().filter(|&index| index < 0x80)?;
            position = position.after(*legal.get(usize::from(index))?);
            position.can_move().then_some(index)
        };
        (plies <= Self::MAX_PLIES).then(|| (0..plies).map(&mut play).collect())?
    }

    /// Each ply as its index in [`Position::legal_moves`].
    pub fn indices(&self) -> &[u8] {
        &self.indices
    }

    /// The moves, in the variant that the opening was made for.
    fn moves(&self, variant: Variant) -> Vec<Move> {
        self.start(variant).decode(&self.indices).expect("an opening's moves are legal")
    }

    /// Where the players take over.
    pub fn position(&self, variant: Variant) -> Position {
        self.moves(variant).into_iter().fold(self.start(variant), |position, played| position.after(played))
    }

    /// The moves as people write them, such as `11-15 24-20`.
    pub fn written(&self, variant: Variant) -> String {
        self.start(variant).written_line(&self.moves(variant)).join(" ")
    }
}

impl Ballots {
    /// How many plies each opening has.
    pub fn plies(self) -> usize {
        match self {
            Self::TwoMove => 2,
            Self::ThreeMove => 3,
        }
    }

    /// The openings of English checkers, in the order of their numbers.
    pub fn openings(self) -> Vec<Opening> {
        let list = match self {
            Self::TwoMove => include_str!("../ballots/two-move.txt"),
            Self::ThreeMove => include_str!("../ballots/three-move.txt"),
        };
        let read = |line: &str| {
            let indices = line.split(' ').scan(Position::start(Variant::english()), |position, written| {
                let legal = position.legal_moves();
                let index = legal.iter().position(|&candidate| position.written(candidate) == written)?;
                *position = position.after(legal[index]);
                Some(index as u8)
            });
            Opening { setup: None, indices: indices.collect() }
        };
        list.lines().filter(|line| !line.starts_with('#')).map(read).collect()
    }
}
