//! A player that is a function in the user's own program.

use blondie_draughts::{DrawRules, Game, Move, Position, Variant, VariantName};

/// A player in the caller's own process. It never plays in a stored game.
pub trait Function: Send + Sync {
    /// What it is called in results.
    fn name(&self) -> &str;

    /// One of the legal moves, of which there is at least one. `None` stops the match.
    fn choose(&self, turn: Turn) -> Option<Move>;
}

/// A game on any board, in which a move is wanted.
#[derive(Clone, Debug)]
pub struct Turn {
    variant: VariantName,
    rules: DrawRules,
    start: String,
    moves: Vec<Move>,
}

impl Turn {
    /// The game that has begun at `start`, with these legal `moves` since.
    pub fn new<V: Variant>(rules: DrawRules, start: &Position<V>, moves: Vec<Move>) -> Self {
        Self { variant: V::NAME, rules, start: format!("{start:#}"), moves }
    }

    /// The game's variant.
    pub fn variant(&self) -> VariantName {
        self.variant
    }

    /// The game.
    ///
    /// # Panics
    /// If `V` is not its [`Self::variant`].
    pub fn game<V: Variant>(&self) -> Game<V> {
        assert_eq!(V::NAME, self.variant);
        let mut game = Game::from_position(self.rules, self.start.parse().expect("a position reads its own FEN"));
        self.moves.iter().for_each(|&played| game.play_move(played));
        game
    }
}
