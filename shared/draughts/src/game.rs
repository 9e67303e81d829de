//! A game in progress, how it ends, and its record.

use crate::{Move, Position, Variant};

/// The result of a game, for the player who moved first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The first player won.
    Win,
    /// Neither won.
    Draw,
    /// The first player lost.
    Loss,
}

impl Outcome {
    /// 1, 0 or −1.
    pub fn sign(self) -> i8 {
        match self {
            Self::Win => 1,
            Self::Draw => 0,
            Self::Loss => -1,
        }
    }

    /// The inverse of [`Self::sign`].
    pub fn from_sign(sign: i64) -> Option<Self> {
        [Self::Win, Self::Draw, Self::Loss].into_iter().find(|outcome| i64::from(outcome.sign()) == sign)
    }

    /// The result for the other player.
    #[must_use]
    pub fn reversed(self) -> Self {
        match self {
            Self::Win => Self::Loss,
            Self::Draw => Self::Draw,
            Self::Loss => Self::Win,
        }
    }
}

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The side to move had no piece left.
    NoPieces,
    /// The side to move had pieces, but no move.
    Blocked,
    /// Both sides used up their moves.
    MoveLimit,
    /// A position came back between players who would repeat it for ever.
    Repetition,
}

impl Ending {
    /// The name under which the ending is stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoPieces => "no_pieces",
            Self::Blocked => "blocked",
            Self::MoveLimit => "move_limit",
            Self::Repetition => "repetition",
        }
    }
}

/// When a game is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawRules {
    move_limit: u32,
    on_repetition: bool,
}

impl DrawRules {
    /// A draw after `move_limit` moves by each player and, if `on_repetition`, the first time a position comes back.
    pub fn new(move_limit: u32, on_repetition: bool) -> Self {
        Self { move_limit, on_repetition }
    }
}

/// A finished game whose moves are known to be legal and to lead to its outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameRecord {
    /// Each ply as its index in [`Position::legal_moves`], in LEB128: one byte below 128.
    pub moves: Vec<u8>,
    /// How many plies were played.
    pub plies: u32,
    /// The result for the first player.
    pub outcome: Outcome,
    /// Why the game ended.
    pub ending: Ending,
}

/// Why some bytes are not a whole legal game.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The position has no such move.
    #[error("illegal move at ply {0}")]
    IllegalMove(u32),
    /// The moves stop before the game does.
    #[error("the moves stop after ply {0}, before the game is over")]
    Unfinished(u32),
    /// The game is over before the moves are.
    #[error("the moves go on after the game ended at ply {0}")]
    PlayedOn(u32),
}

/// A game from the start position.
#[derive(Debug)]
pub struct Game<V> {
    rules: DrawRules,
    position: Position<V>,
    legal: Vec<Move>,
    /// The positions since the latest capture or move of a man. No earlier one can come back.
    reversible: Vec<Position<V>>,
    moves: Vec<u8>,
    plies: u32,
}

impl<V: Variant> Game<V> {
    /// A game before its first move.
    pub fn new(rules: DrawRules) -> Self {
        let position = Position::start();
        let mut legal = Vec::with_capacity(32);
        position.append_legal_moves(&mut legal);
        Self { rules, position, legal, reversible: Vec::new(), moves: Vec::with_capacity(128), plies: 0 }
    }

    /// Plays the game to its end, asking `choose` for the index of each move among the legal ones.
    ///
    /// # Panics
    /// If `choose` gives an index outside the list.
    pub fn play_out(mut self, mut choose: impl FnMut(&Position<V>, &[Move]) -> usize) -> GameRecord {
        loop {
            if let Some(ending) = self.ending() {
                return self.finish(ending);
            }
            self.play(choose(&self.position, &self.legal));
        }
    }

    /// Plays the [`GameRecord::moves`] of a record, which must be legal and end exactly where the game does.
    pub fn replay(mut self, moves: &[u8]) -> Result<GameRecord, ReplayError> {
        let mut rest = moves;
        loop {
            match (self.ending(), rest) {
                (Some(ending), []) => return Ok(self.finish(ending)),
                (Some(_), _) => return Err(ReplayError::PlayedOn(self.plies)),
                (None, []) => return Err(ReplayError::Unfinished(self.plies)),
                (None, _) => {}
            }
            let (index, tail) = match rest {
                [low @ ..0x80, tail @ ..] => (usize::from(*low), tail),
                [low, high @ 1..0x80, tail @ ..] => (usize::from(low & 0x7f) | usize::from(*high) << 7, tail),
                _ => (usize::MAX, rest),
            };
            if index >= self.legal.len() {
                return Err(ReplayError::IllegalMove(self.plies + 1));
            }
            self.play(index);
            rest = tail;
        }
    }

    fn play(&mut self, index: usize) {
        let played = self.legal[index];
        if self.rules.on_repetition && played.captured().is_empty() && self.position.kings().contains(played.from()) {
            self.reversible.push(self.position);
        } else {
            self.reversible.clear();
        }
        self.position = self.position.after(played);
        self.legal.clear();
        self.position.append_legal_moves(&mut self.legal);
        if index < 0x80 {
            self.moves.push(index as u8);
        } else {
            self.moves.extend([index as u8 | 0x80, (index >> 7) as u8]);
        }
        self.plies += 1;
    }

    /// A win on the last allowed move is a win.
    fn ending(&self) -> Option<Ending> {
        if self.legal.is_empty() {
            Some(if self.position.mover == 0 { Ending::NoPieces } else { Ending::Blocked })
        } else if self.reversible.contains(&self.position) {
            Some(Ending::Repetition)
        } else {
            (self.plies / 2 >= self.rules.move_limit).then_some(Ending::MoveLimit)
        }
    }

    fn finish(self, ending: Ending) -> GameRecord {
        let outcome = match ending {
            Ending::MoveLimit | Ending::Repetition => Outcome::Draw,
            Ending::NoPieces | Ending::Blocked if self.position.turn == V::FIRST => Outcome::Loss,
            Ending::NoPieces | Ending::Blocked => Outcome::Win,
        };
        GameRecord { moves: self.moves, plies: self.plies, outcome, ending }
    }
}
