//! Marks a game's mistakes and blunders by the expected score that they lose.

use std::sync::atomic::Ordering;

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Position};
use blondie_engine::Engine;
use rayon::prelude::*;
use serde::Serialize;

use crate::draws::is_played_on;
use crate::tables::takes_tables;
use crate::{Outlook, Reviewer, WantedTables};

const MISTAKE: f64 = 0.1;
const BLUNDER: f64 = 0.2;

/// How many plies of a better line are shown.
const SHOWN: usize = 6;

/// A move that lost much of the expected score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    /// The move's number in plies, from 1.
    pub ply: usize,
    /// `?` or `??`.
    pub mark: &'static str,
    /// The mover's expected score after the better move.
    pub before: f64,
    /// The mover's expected score after the played move.
    pub after: f64,
    /// The two scores as a reader is told them: a score, or a result that is known.
    #[serde(skip)]
    pub(crate) told: [String; 2],
    /// The line of the better move.
    pub better: Vec<String>,
}

/// How one side has played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Side {
    /// The moves that were not forced.
    pub choices: u32,
    /// The moves marked `?`.
    pub mistakes: u32,
    /// The moves marked `??`.
    pub blunders: u32,
    /// The expected score that a choice lost, on average.
    pub mean_loss: f64,
}

/// A whole game, judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Review {
    /// White's expected score in each position, from the first.
    pub scores: Vec<f64>,
    /// The poor moves, in order.
    pub faults: Vec<Fault>,
    /// Black's play.
    pub black: Side,
    /// White's play.
    pub white: Side,
}

/// A game's positions, as a search may know them.
struct Record<'a> {
    positions: &'a [Position],
    /// Whether the game went on after a draw by the rules. Its players then had other rules, so no draw comes of its past.
    is_played_on: bool,
}

impl<'a> Record<'a> {
    fn new(positions: &'a [Position]) -> Self {
        Self { positions, is_played_on: is_played_on(positions) }
    }

    /// The position after so many plies, and those before it that count.
    fn until(&self, ply: usize) -> &'a [Position] {
        &self.positions[if self.is_played_on { ply } else { 0 }..=ply]
    }
}

/// White's expected score in a position with this outlook.
fn for_white((outlook, position): (&Outlook, &Position)) -> f64 {
    if position.turn() == Color::White { outlook.score } else { 1.0 - outlook.score }
}

impl Reviewer<'_> {
    /// White's expected score in each of a game's positions, from the first until the judge is stopped.
    pub fn scores(&self, game: &[Position]) -> Vec<f64> {
        let record = &Record::new(game);
        let engine = &mut Engine::new(self.kernel);
        let scores = (0..game.len()).map(|ply| for_white((&self.outlook_in(engine, record, ply), &game[ply])));
        scores.take_while(|_| !self.stop.load(Ordering::Relaxed)).collect()
    }

    fn outlook_in(&self, engine: &mut Engine, record: &Record<'_>, ply: usize) -> Outlook {
        match ply + 1 == record.positions.len() {
            true => self.final_outlook(engine, record.until(ply)),
            false => self.outlook(engine, record.until(ply)),
        }
    }

    /// Reviews a game, on all cores or on this thread alone.
    pub fn review(&self, game: &PdnGame, on_all_cores: bool) -> Review {
        if self.loads_tables
            && takes_tables(&self.judge)
            && let Some(tables) = WantedTables::for_game(game)
        {
            tables.load();
        }
        let moves = &game.moves;
        let game = &game.positions();
        // A thread takes at least so many positions at a time.
        let least = if on_all_cores { 1 } else { usize::MAX };
        let each = |count: usize, judge: &(dyn Fn(&mut Engine, usize) -> Outlook + Sync)| -> Vec<Outlook> {
            (0..count).into_par_iter().with_min_len(least).map_init(|| Engine::new(self.kernel), judge).collect()
        };
        let record = &Record::new(game);
        let outlooks = each(game.len(), &|engine, ply| self.outlook_in(engine, record, ply));
        let after = |ply: usize| 1.0 - outlooks[ply + 1].score;
        // The played move has been searched a ply deeper than the best one, so where they differ much that gets the same.
        let bests = each(moves.len(), &|engine, ply| match outlooks[ply].line.first() {
            Some(&best) if best != moves[ply] && outlooks[ply].score - after(ply) >= MISTAKE => {
                let again = self.outlook_of(engine, record.until(ply), best);
                let lower = if again.score <= outlooks[ply].score { &again } else { &outlooks[ply] };
                Outlook { line: again.line.clone(), ..*lower }
            }
            _ => outlooks[ply].clone(),
        });

        let mut review = Review { scores: outlooks.iter().zip(game).map(for_white).collect(), ..Review::default() };
        for (ply, best) in bests.iter().enumerate().filter(|(ply, _)| game[*ply].legal_moves().len() > 1) {
            let side = if game[ply].turn() == Color::White { &mut review.white } else { &mut review.black };
            let is_worse = best.line.first().is_some_and(|&own| own != moves[ply]);
            let loss = if is_worse { (best.score - after(ply)).max(0.0) } else { 0.0 };
            side.choices += 1;
            side.mean_loss += (loss - side.mean_loss) / f64::from(side.choices);
            if loss >= MISTAKE {
                let (mark, count) =
                    if loss >= BLUNDER { ("??", &mut side.blunders) } else { ("?", &mut side.mistakes) };
                *count += 1;
                let better = game[ply].written_line(&best.line[..best.line.len().min(SHOWN)]);
                let told = [best.clone(), outlooks[ply + 1].clone().before(moves[ply])].map(|outlook| outlook.told());
                review.faults.push(Fault { ply: ply + 1, mark, before: best.score, after: after(ply), told, better });
            }
        }
        review
    }
}
