//! The performance curve: games against a fixed opponent, which never affect selection.

use blondie_draughts::GameRecord;

use crate::Round;
use crate::method::{Payoffs, Tally};

/// The games that measure one generation against one opponent.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// The opponent's kind, such as `heuristic`.
    pub opponent: &'static str,
    /// The games.
    pub round: Round,
    pub(crate) payoffs: Payoffs,
}

/// The result of a [`Curve`], for the population.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// Games won.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost.
    pub losses: u32,
    /// The mean payoff of a game.
    pub mean_payoff: f64,
}

impl Curve {
    /// Sums up a record for each of the games, in order.
    pub fn point(&self, records: &[GameRecord]) -> CurvePoint {
        let mut tally = Tally::default();
        for (game, record) in self.round.games.iter().zip(records) {
            tally.add(if game.individuals[0].is_some() { record.outcome } else { record.outcome.reversed() });
        }
        let Tally { wins, draws, losses } = tally;
        CurvePoint { wins, draws, losses, mean_payoff: self.payoffs.total(tally) / records.len() as f64 }
    }
}
