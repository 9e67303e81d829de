//! A game in progress, its outcome, and its record.

use crate::{Color, Countdown, DrawRules, Ending, Family, Move, Position, Variant};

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

    /// The result of a game that one side has won.
    pub fn won_by(variant: Variant, winner: Color) -> Self {
        if winner == variant.first { Self::Win } else { Self::Loss }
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

/// A finished game whose moves are known to be legal and to lead to its outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    /// Each ply as its index in [`Position::legal_moves`], in LEB128: one byte below 128.
    pub moves: Vec<u8>,
    /// How many plies were played.
    pub plies: u32,
    /// The result for the first player. An adjourned game has no winner either, so only its `ending` tells it from a draw.
    pub outcome: Outcome,
    /// Why the game ended.
    pub ending: Ending,
    /// If the game was asked for with scores, what the search made of each ply, for the side that played it. A lead of
    /// one is 1,024, a win in N plies is 32,767 − N, and a ply that was not searched has [`Self::NO_SCORE`].
    pub scores: Vec<i16>,
    /// For each ply, whether every legal move was a capture.
    pub forced_captures: Vec<bool>,
}

impl GameRecord {
    /// Stands in [`Self::scores`] for a ply of the opening, a forced move, and a move of a player that does not search.
    pub const NO_SCORE: i16 = i16::MIN;

    /// [`Self::scores`] as they are sent, stored and hashed: two bytes each, little-endian.
    pub fn score_bytes(&self) -> Vec<u8> {
        self.scores.iter().flat_map(|score| score.to_le_bytes()).collect()
    }
}

/// Why some bytes are not a whole legal game.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum ReplayError {
    #[error("illegal move at ply {0}")]
    IllegalMove(u32),
    #[error("the moves stop after ply {0}, before the game is over")]
    Unfinished(u32),
    #[error("the moves go on after the game ended at ply {0}")]
    PlayedOn(u32),
    #[error("the scores are not those that were asked for: one for each ply, or none")]
    Scores,
}

/// A game, with every position so far.
#[derive(Clone, Debug)]
pub struct Game {
    draw_rules: DrawRules,
    /// Never empty.
    line: Vec<Position>,
    legal: Vec<Move>,
    countdown: Countdown,
    moves: Vec<u8>,
    forced_captures: Vec<bool>,
}

impl Game {
    /// A game before its first move.
    pub fn new(variant: Variant, draw_rules: DrawRules) -> Self {
        Self::from_position(draw_rules, Position::start(variant))
    }

    /// A game from a position that was set up.
    pub fn from_position(draw_rules: DrawRules, position: Position) -> Self {
        let draw_rules = draw_rules.on(position.variant());
        let mut line = Vec::with_capacity(24);
        let mut legal = Vec::with_capacity(32);
        line.push(position);
        position.append_legal_moves(&mut legal);
        let countdown = Countdown::new(draw_rules, &position);
        Self { draw_rules, line, legal, countdown, moves: Vec::new(), forced_captures: Vec::new() }
    }

    /// The game that is played.
    pub fn variant(&self) -> Variant {
        self.line[0].variant()
    }

    /// Every position so far, the present one last.
    #[inline]
    pub fn line(&self) -> &[Position] {
        &self.line
    }

    /// The present position.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.line[self.line.len() - 1]
    }

    /// The present [`Position::legal_moves`].
    #[inline]
    pub fn legal(&self) -> &[Move] {
        &self.legal
    }

    /// The moves so far, as people write them.
    pub fn written_moves(&self) -> Vec<String> {
        self.line.windows(2).filter_map(|step| Some(step[0].written(step[0].move_to(&step[1])?))).collect()
    }

    /// How many plies have been played.
    #[inline]
    pub fn plies(&self) -> u32 {
        self.line.len() as u32 - 1
    }

    /// Plays the [`GameRecord::moves`] of a record, which must be legal and end exactly where the game does.
    pub fn replay(self, moves: &[u8]) -> Result<GameRecord, ReplayError> {
        with_family!(self.variant(), F => self.replay_in::<F>(moves))
    }

    fn replay_in<F: Family>(mut self, moves: &[u8]) -> Result<GameRecord, ReplayError> {
        let mut rest = moves;
        let mut plies = self.plies();
        self.moves.reserve_exact(moves.len());
        self.forced_captures.reserve_exact(moves.len());
        loop {
            match (self.ending(), rest) {
                (Some(ending), []) => return Ok(GameRecord { plies, ..self.finish(ending) }),
                (Some(_), _) => return Err(ReplayError::PlayedOn(plies)),
                (None, []) => return Err(ReplayError::Unfinished(plies)),
                (None, _) => plies += 1,
            }
            let index = take_index(&mut rest).filter(|&index| index < self.legal.len());
            self.play_in::<F>(index.ok_or(ReplayError::IllegalMove(plies))?);
            // No earlier position can come back, and a short line stays in the cache.
            if self.countdown.reversible() == 0 {
                self.line[0] = *self.position();
                self.line.truncate(1);
            }
        }
    }

    /// Plays the legal move with this index.
    ///
    /// # Panics
    /// If there is none.
    pub fn play(&mut self, index: usize) {
        with_family!(self.variant(), F => self.play_in::<F>(index));
    }

    #[inline]
    fn play_in<F: Family>(&mut self, index: usize) {
        let variant = self.position().variant();
        let position = self.position().in_family::<F>();
        let next = position.after(self.legal[index]);
        self.countdown = self.countdown.after(variant, &position, &next);
        // Captures come before any other move.
        self.forced_captures.push(self.legal[self.legal.len() - 1].is_capture());
        if index < 0x80 {
            self.moves.push(index as u8);
        } else {
            self.moves.extend([index as u8 | 0x80, (index >> 7) as u8]);
        }
        self.line.push(next.with_rules(variant));
        self.legal.clear();
        next.append_legal_moves(&mut self.legal);
    }

    /// Plays a legal move.
    ///
    /// # Panics
    /// If it is not one.
    pub fn play_move(&mut self, played: Move) {
        self.play(played.index_in(&self.legal));
    }

    /// Why the game is over, if it is. A win on the last allowed move is a win.
    #[inline]
    pub fn ending(&self) -> Option<Ending> {
        let position = self.position();
        let recent = &self.line[self.line.len() - 1 - self.countdown.reversible()..];
        let repetitions = || recent.iter().rev().step_by(2).filter(|&earlier| earlier == position).count() as u32 - 1;
        if self.legal.is_empty() {
            let without_move = if position.mover == 0 { Ending::NoPieces } else { Ending::Blocked };
            Some(if position.is_won_by_crowning() { Ending::FirstKing } else { without_move })
        } else if self.draw_rules.repetitions > 0 && repetitions() >= self.draw_rules.repetitions {
            Some(Ending::Repetition)
        } else {
            let is_adjourned = |ending| ending == Ending::MoveLimit && self.draw_rules.adjourns;
            self.countdown.ending().map(|ending| if is_adjourned(ending) { Ending::Adjourned } else { ending })
        }
    }

    /// Who has won, if the game is over and not drawn.
    pub fn winner(&self) -> Option<Color> {
        self.legal.is_empty().then(|| self.position().winner())
    }

    /// The record of a game that is over. One that is not is forfeited by the side to move.
    pub fn record(self) -> GameRecord {
        let ending = self.ending().unwrap_or(Ending::Forfeit);
        self.finish(ending)
    }

    fn finish(self, ending: Ending) -> GameRecord {
        let winner = if ending == Ending::Forfeit { Some(!self.position().turn) } else { self.winner() };
        let outcome = winner.map_or(Outcome::Draw, |winner| Outcome::won_by(self.variant(), winner));
        let (plies, Self { moves, forced_captures, .. }) = (self.plies(), self);
        GameRecord { plies, moves, outcome, ending, scores: Vec::new(), forced_captures }
    }
}

fn take_index(rest: &mut &[u8]) -> Option<usize> {
    let (index, tail) = match *rest {
        [low @ ..0x80, tail @ ..] => (usize::from(*low), tail),
        [low, high @ 1..0x80, tail @ ..] => (usize::from(low & 0x7f) | usize::from(*high) << 7, tail),
        _ => return None,
    };
    *rest = tail;
    Some(index)
}

impl Position {
    /// The moves that [`GameRecord::moves`] stand for from this position, whether or not they end the game.
    pub fn decode(mut self, mut moves: &[u8]) -> Result<Vec<Move>, ReplayError> {
        let mut line = Vec::with_capacity(moves.len());
        let mut legal = Vec::with_capacity(32);
        while !moves.is_empty() {
            legal.clear();
            self.append_legal_moves(&mut legal);
            let played = take_index(&mut moves).and_then(|index| legal.get(index).copied());
            line.push(played.ok_or(ReplayError::IllegalMove(line.len() as u32 + 1))?);
            self = self.after(line[line.len() - 1]);
        }
        Ok(line)
    }
}
