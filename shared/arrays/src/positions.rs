//! The positions of some games, as columns with a row for each ply.

use blondie_draughts::GameRecord;
use blondie_draughts::pdn::PdnGame;

/// Each position in which a move was made, seen by the side that made it. The games are of one variant.
#[derive(Debug, Default)]
pub struct Positions {
    /// The cells of each board in turn.
    pub boards: Vec<i8>,
    /// The action that was played.
    pub moves: Vec<i16>,
    /// The tanh of the search's score, or NaN.
    pub scores: Vec<f32>,
    /// 1, 0 or −1, or NaN in a game without a result.
    pub results: Vec<f32>,
    /// The number that the position's game was added with.
    pub games: Vec<i64>,
    /// The plies before the position in its game.
    pub plies: Vec<i32>,
    /// The generation of the position's game.
    pub generations: Vec<i32>,
    /// The number of the position's game within its generation.
    pub games_in_generation: Vec<i32>,
}

/// Where a game is in its source.
#[derive(Clone, Copy)]
pub struct GameNumber {
    /// Among all the source's games, from 1.
    pub overall: i64,
    /// A stored game's generation, and its number there. All of a file is generation 0.
    pub in_generation: [i32; 2],
}

impl Positions {
    /// Appends the rows of a game.
    pub fn add(&mut self, number: GameNumber, game: &PdnGame) {
        let mut legal = Vec::new();
        let mut actions = Vec::new();
        for (ply, (position, played)) in game.start.along(&game.moves).zip(&game.moves).enumerate() {
            legal.clear();
            position.append_legal_moves(&mut legal);
            position.actions(&legal, &mut actions);
            position.append_cells(&mut self.boards);
            self.moves.push(actions[played.index_in(&legal)] as i16);
            let score = game.scores.get(ply).filter(|&&score| score != GameRecord::NO_SCORE);
            self.scores.push(score.map_or(f32::NAN, |&own| (f32::from(own) / 1024.0).tanh()));
            let side = if position.turn() == game.variant().first { 1 } else { -1 };
            self.results.push(game.outcome.map_or(f32::NAN, |outcome| (side * outcome.sign()).into()));
            self.games.push(number.overall);
            self.generations.push(number.in_generation[0]);
            self.games_in_generation.push(number.in_generation[1]);
            self.plies.push(ply as i32);
        }
    }
}
