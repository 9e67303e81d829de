//! The performance curves: games against a fixed opponent, which never affect selection.

use blondie_draughts::{GameRecord, Opening};
use blondie_engine::Contestant;
use blondie_ratings::{Estimate, Pairs};

use crate::individual::Individual;
use crate::method::Selection;
use crate::round::{PlannedGame, Round, Tally};
use crate::settings::{CurveSettings, Payoffs, RunSettings};

/// Whom a curve measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The parents that began the generation, from the start position: the keys `curve.*`.
    Parents,
    /// The champion that ended the generation, from varied openings: the keys `rating.*`.
    Champion,
    /// The generation's champion against a player of the user's, in games that are no part of the run.
    Measured,
    /// The generation's parents against a player of the user's, in games that are no part of the run.
    MeasuredParents,
}

impl Subject {
    /// The name in SQL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Parents => "parents",
            Self::Champion => "champion",
            Self::Measured => "measured",
            Self::MeasuredParents => "measured_parents",
        }
    }

    /// Whom `measure` has play: `champion` or `parents`.
    pub fn to_measure(name: &str) -> Result<Self, String> {
        match &*name.trim().to_ascii_lowercase() {
            "champion" => Ok(Self::Measured),
            "parents" => Ok(Self::MeasuredParents),
            _ => Err("the subject must be champion or parents".into()),
        }
    }
}

/// The games that measure one generation against one opponent.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Whom the games measure.
    pub subject: Subject,
    /// The opponent's kind, such as `heuristic`.
    pub opponent: &'static str,
    /// The games.
    pub round: Round,
    payoffs: Payoffs,
}

/// The result of a [`Curve`], for its subject.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub(crate) fn plan(run: &RunSettings, generation: u32, selection: &Selection) -> Vec<Self> {
        let due = |settings: &&CurveSettings| settings.is_due(generation);
        let curve = |subject, settings: &CurveSettings, games: Vec<PlannedGame>| Self {
            subject,
            opponent: settings.opponent_kind,
            round: Round { generation, first_game: 0, games },
            payoffs: run.payoffs,
        };
        // Colours alternate.
        let game = |index: usize, individual: &Individual, search, settings: &CurveSettings, opening, seed| {
            let contestant = Contestant::network(individual.genome.clone(), search);
            let mut sides = [(Some(individual.id), &contestant), (None, &settings.opponent)];
            sides.rotate_left(index % 2);
            run.game(sides, opening, seed)
        };
        let mut curves = Vec::new();
        if let Some(settings) = run.curve.as_ref().filter(due).filter(|_| !selection.parents.is_empty()) {
            let mut seeds = run.random(generation, "curve", 0);
            let players = selection.parents.iter().flat_map(|parent| std::iter::repeat_n(parent, settings.games));
            let from_the_start =
                |(index, parent)| game(index, parent, run.search, settings, Opening::default(), seeds.bits());
            let games = players.enumerate().map(from_the_start);
            curves.push(curve(Subject::Parents, settings, games.collect()));
        }
        if let (Some(settings), Some(champion)) = (run.rating.as_ref().filter(due), &selection.champion) {
            let mut random = run.random(generation, "rating", 0);
            let openings = settings.openings.draw(run.architecture.variant(), settings.games / 2, &mut random);
            let opening = |index: usize| openings[index / 2 % openings.len()].clone();
            let games = (0..settings.games)
                .map(|index| game(index, champion, run.rating_search, settings, opening(index), random.bits()));
            curves.push(curve(Subject::Champion, settings, games.collect()));
        }
        curves
    }

    /// Sums up a record for each of the games, in order.
    pub fn point(&self, records: &[GameRecord]) -> CurvePoint {
        let for_individual = |(game, record): (&PlannedGame, &GameRecord)| {
            if game.individuals[0].is_some() { record.outcome } else { record.outcome.reversed() }
        };
        let outcomes: Vec<_> = self.round.games.iter().zip(records).map(for_individual).collect();
        let mut tally = Tally::default();
        outcomes.iter().for_each(|&outcome| tally.add(outcome));
        let Tally { wins, draws, losses } = tally;
        let estimate = (self.subject == Subject::Champion).then(|| Pairs::of(outcomes.as_chunks().0).estimate());
        CurvePoint { wins, draws, losses, mean_payoff: self.payoffs.total(tally) / records.len() as f64, estimate }
    }
}
