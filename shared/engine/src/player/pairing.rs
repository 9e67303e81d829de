//! Everything that decides one game.

use blondie_draughts::{DrawRules, Game, GameRecord, Opening, Position, ReplayError, Variant};

use super::Contestant;

/// A game to be played. Equal pairings give equal games.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pairing {
    /// The game that is played.
    pub variant: Variant,
    /// The game is drawn after this many moves by each player.
    pub move_limit: u32,
    /// Who plays the colour that opens a game. From a position that was set up, the other may be the one to move.
    pub first: Contestant,
    /// Who plays the other colour.
    pub second: Contestant,
    /// Seeds the players that break ties at random. Zero if neither does.
    pub seed: u64,
    /// Where the game begins, and the moves that are played for both sides first.
    pub opening: Opening,
    /// The game's own draw rules. Without any, they follow from its players: see [`Self::draw_rules`].
    pub own_draw_rules: Option<DrawRules>,
    /// Whether the record is to have [`GameRecord::scores`].
    pub scored: bool,
}

impl Pairing {
    /// A game from the start position.
    pub fn new(variant: Variant, move_limit: u32, first: Contestant, second: Contestant, seed: u64) -> Self {
        let seed = if first.player().is_deterministic() && second.player().is_deterministic() { 0 } else { seed };
        let opening = Opening::default();
        Self { variant, move_limit, first, second, seed, opening, own_draw_rules: None, scored: false }
    }

    /// This pairing with an opening, which must have been made for its variant.
    #[must_use]
    pub fn with_opening(self, opening: Opening) -> Self {
        Self { opening, ..self }
    }

    /// This pairing under these draw rules, whoever plays it.
    #[must_use]
    pub fn with_draw_rules(self, draw_rules: DrawRules) -> Self {
        Self { move_limit: draw_rules.move_limit, own_draw_rules: Some(draw_rules), ..self }
    }

    /// The game's own draw rules, or else its move limit. Players without memory or chance would go round a repetition until
    /// that limit, so their game then also stops at the first.
    pub fn draw_rules(&self) -> DrawRules {
        let would_repeat = self.first.player().is_memoryless() && self.second.player().is_memoryless();
        self.own_draw_rules.unwrap_or(DrawRules::new(self.move_limit, would_repeat))
    }

    /// The position before the opening's moves.
    pub fn start(&self) -> Position {
        self.opening.start(self.variant)
    }

    /// The game before its first ply, those of its opening included.
    pub fn game(&self) -> Game {
        Game::from_position(self.draw_rules(), self.start())
    }

    /// [`Self::replay`] with the [`GameRecord::score_bytes`], of which there must be a score for each ply if the
    /// pairing is [`Self::scored`], and else none. Only playing the game again can check their values.
    pub fn replay_with_scores(&self, moves: &[u8], scores: &[u8]) -> Result<GameRecord, ReplayError> {
        let mut record = self.replay(moves)?;
        if scores.len() != 2 * record.plies as usize * usize::from(self.scored) {
            return Err(ReplayError::Scores);
        }
        record.scores = scores.as_chunks().0.iter().map(|&score| i16::from_le_bytes(score)).collect();
        Ok(record)
    }

    /// Checks that `moves` are a whole legal game under this pairing's draw rules, and gives its record.
    pub fn replay(&self, moves: &[u8]) -> Result<GameRecord, ReplayError> {
        let record = self.game().replay(moves)?;
        match self.opening.indices().iter().zip(moves).position(|(set, played)| set != played) {
            Some(ply) => Err(ReplayError::IllegalMove(ply as u32 + 1)),
            None => Ok(record),
        }
    }
}
