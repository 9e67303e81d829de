//! A game between a person and the engine, in the terminal or the browser.

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, DrawRules, Game, Move, Outcome, Position};

pub(super) fn draw_rules() -> DrawRules {
    DrawRules::threefold(1000)
}

/// A game that can also end by a word, and in which moves can be taken back. A third repetition is a draw,
/// unless the variant has official draws.
#[derive(Clone, Debug)]
pub struct FriendlyGame {
    game: Game,
    moves: Vec<Move>,
    person: Color,
    /// The winner and the reason, if the game has ended by a word and not on the board.
    agreed: Option<(Option<Color>, &'static str)>,
}

impl FriendlyGame {
    /// A game in which the person has this colour.
    pub fn new(start: Position, person: Color) -> Self {
        Self { game: Game::from_position(draw_rules(), start), moves: Vec::new(), person, agreed: None }
    }

    /// The game on the board.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The moves so far.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The person's colour.
    pub fn person(&self) -> Color {
        self.person
    }

    /// Plays a legal move for the side to move.
    pub fn play(&mut self, played: Move) {
        self.game.play_move(played);
        self.moves.push(played);
    }

    /// Takes back the latest move of each side, and says whether there were two to take back.
    pub fn undo(&mut self) -> bool {
        let Some((kept, [_, _])) = self.moves.split_last_chunk() else { return false };
        let mut earlier = Self::new(self.game.line()[0], self.person);
        kept.iter().for_each(|&played| earlier.play(played));
        *self = earlier;
        true
    }

    /// The person gives up.
    pub fn resign(&mut self) {
        self.agreed = Some((Some(!self.person), "you resigned"));
    }

    /// Both sides take a draw.
    pub fn agree_draw(&mut self) {
        self.agreed = Some((None, "by agreement"));
    }

    /// Once the game is over: the winner if there is one, and the reason in words.
    pub fn result(&self) -> Option<(Option<Color>, &'static str)> {
        self.game.ending().map(|ending| (self.game.winner(), ending.words())).or(self.agreed)
    }

    /// The game so far, against an opponent of this name whose play this seed has varied.
    pub fn pdn(&self, opponent: &str, seed: u64) -> PdnGame {
        let variant = self.game.variant();
        let outcome =
            self.result().map(|(winner, _)| winner.map_or(Outcome::Draw, |winner| Outcome::won_by(variant, winner)));
        let [first, second] = if self.person == variant.first { ["You", opponent] } else { [opponent, "You"] };
        let game = PdnGame::new(self.game.line()[0], self.moves.clone(), outcome);
        game.with_tag("Event", "Friendly game").with_players(first, second).with_tag("Seed", seed)
    }
}
