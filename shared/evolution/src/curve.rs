//! The performance curves: games against a fixed opponent, which never affect selection.

use blondie_draughts::{GameRecord, Opening};
use blondie_engine::Random;

use crate::arena::{Arena, Gauge};
use crate::method::{Payoffs, Selection, Tally};
use crate::{Estimate, Individual, Pairs, PlannedGame, Round};

/// Whom a curve measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Subject {
    /// The parents that began the generation, from the start position: the keys `curve.*`.
    Parents,
    /// The champion that ended it, from varied openings: the keys `rating.*`.
    Champion,
}

impl Subject {
    /// The name in SQL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Parents => "parents",
            Self::Champion => "champion",
        }
    }
}

/// The games that measure one generation against one opponent.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Whom they measure.
    pub subject: Subject,
    /// The opponent's kind, such as `heuristic`.
    pub opponent: &'static str,
    /// The games.
    pub round: Round,
    payoffs: Payoffs,
}

/// The result of a [`Curve`], for its subject.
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
    /// A champion's score, with its interval.
    pub estimate: Option<Estimate>,
}

impl Curve {
    /// The curves that are due in a generation.
    pub(crate) fn plan(arena: &Arena, seed: u64, generation: u32, selection: &Selection) -> Vec<Self> {
        let due = |gauge: &&Gauge| gauge.is_due(generation);
        let curve = |subject, gauge: &Gauge, games: Vec<PlannedGame>| Self {
            subject,
            opponent: gauge.opponent.player().kind(),
            round: Round { generation, first_game: 0, games },
            payoffs: arena.payoffs,
        };
        // Colours alternate.
        let game = |index: usize, individual: &Individual, gauge: &Gauge, opening, seed| {
            let mut sides = [(Some(individual.id), &arena.contestant(&individual.genome)), (None, &gauge.opponent)];
            sides.rotate_left(index % 2);
            arena.game(sides, opening, seed)
        };
        let mut curves = Vec::new();
        if let Some(gauge) = arena.curve.as_ref().filter(due) {
            let mut seeds = Random::new(seed, generation.into(), "curve", 0);
            let players = selection.parents.iter().flat_map(|parent| std::iter::repeat_n(parent, gauge.games));
            let games =
                players.enumerate().map(|(index, parent)| game(index, parent, gauge, Opening::default(), seeds.bits()));
            curves.push(curve(Subject::Parents, gauge, games.collect()));
        }
        if let (Some(gauge), Some(champion)) = (arena.rating.as_ref().filter(due), &selection.champion) {
            let mut random = Random::new(seed, generation.into(), "rating", 0);
            let openings = arena.rating_openings.draw(arena.architecture.variant(), gauge.games / 2, &mut random);
            let opening = |index: usize| openings[index / 2 % openings.len()].clone();
            let games = (0..gauge.games).map(|index| game(index, champion, gauge, opening(index), random.bits()));
            curves.push(curve(Subject::Champion, gauge, games.collect()));
        }
        curves
    }

    /// Sums up a record for each of the games, in order.
    pub fn point(&self, records: &[GameRecord]) -> CurvePoint {
        let outcomes: Vec<_> =
            self.round.games.iter().zip(records).map(|(game, record)| game.outcome_for_individual(record)).collect();
        let mut tally = Tally::default();
        outcomes.iter().for_each(|&outcome| tally.add(outcome));
        let Tally { wins, draws, losses } = tally;
        let estimate = (self.subject == Subject::Champion).then(|| Pairs::of(outcomes.as_chunks().0).estimate());
        CurvePoint { wins, draws, losses, mean_payoff: self.payoffs.total(tally) / records.len() as f64, estimate }
    }
}
