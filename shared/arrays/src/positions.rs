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
    /// The number that its game was added with.
    pub games: Vec<i64>,
    /// The plies before it in its game.
    pub plies: Vec<i32>,
}

impl Positions {
    /// Appends the rows of a game.
    pub fn add(&mut self, number: i64, game: &PdnGame) {
        self.add_moves(game);
        let score = |ply| game.scores.get(ply).filter(|&&score| score != GameRecord::NO_SCORE);
        let plies = 0..game.moves.len();
        self.scores
            .extend(plies.clone().map(|ply| score(ply).map_or(f32::NAN, |&own| (f32::from(own) / 1024.0).tanh())));
        self.plies.extend(plies.map(|ply| ply as i32));
        self.games.resize(self.moves.len(), number);
    }

    fn add_moves(&mut self, game: &PdnGame) {
        let mut position = game.start;
        let mut legal = Vec::new();
        let mut actions = Vec::new();
        for &played in &game.moves {
            legal.clear();
            position.append_legal_moves(&mut legal);
            position.actions(&legal, &mut actions);
            position.append_cells(&mut self.boards);
            self.moves.push(actions[legal.iter().take_while(|&&other| other != played).count()] as i16);
            let outcome = game
                .outcome
                .map(|outcome| if position.turn() == game.variant().first { outcome } else { outcome.reversed() });
            self.results.push(outcome.map_or(f32::NAN, |outcome| outcome.sign().into()));
            position = position.after(played);
        }
    }
}
