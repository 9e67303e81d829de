//! Marks a game's mistakes and blunders by the expected score that they lose.

use blondie_draughts::pdn::{PdnGame, Remark};
use blondie_draughts::{Color, Move, Position, Variant, with_variant};
use blondie_engine::Engine;
use rayon::prelude::*;
use serde::Serialize;

use super::{Outlook, Reviewer};

const MISTAKE: f64 = 0.1;
const BLUNDER: f64 = 0.2;

/// How many plies of a better line are shown.
const SHOWN: usize = 6;

/// A move that lost much of the expected score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// The move's number in plies, from 1.
    pub ply: usize,
    /// `?` or `??`.
    pub mark: &'static str,
    /// The mover's expected score after the better move.
    pub before: f64,
    /// The same after this one.
    pub after: f64,
    /// The line of the better move.
    pub better: Vec<String>,
}

/// How one side has played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// Its moves that were not forced.
    pub choices: u32,
    /// Those marked `?`.
    pub mistakes: u32,
    /// Those marked `??`.
    pub blunders: u32,
    /// The expected score that a choice lost, on average.
    pub mean_loss: f64,
}

/// A whole game, judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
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

impl Reviewer<'_> {
    /// Reviews a game, on all cores or on this thread alone. `judged` is called after each of its positions.
    pub fn review(&self, game: &PdnGame, on_all_cores: bool, judged: &(dyn Fn() + Sync)) -> Review {
        let least = if on_all_cores { 1 } else { usize::MAX };
        with_variant!(game.variant, V => self.review_from(game.start::<V>(), &game.moves, least, judged))
    }

    /// A thread takes at `least` so many positions at a time.
    fn review_from<V: Variant>(
        &self,
        start: Position<V>,
        moves: &[Move],
        least: usize,
        judged: &(dyn Fn() + Sync),
    ) -> Review {
        let mut game = vec![start];
        moves.iter().for_each(|&played| game.push(game[game.len() - 1].after(played)));
        let each = |count: usize, judge: &(dyn Fn(&mut Engine, usize) -> Outlook + Sync)| -> Vec<Outlook> {
            (0..count).into_par_iter().with_min_len(least).map_init(|| Engine::new(self.kernel), judge).collect()
        };
        let outlooks = each(game.len(), &|engine, ply| (self.outlook(engine, &game[..=ply]), judged()).0);
        let after = |ply: usize| 1.0 - outlooks[ply + 1].score;
        // The played move has been searched a ply deeper than the best one, so where they differ much that gets the same.
        let bests = each(moves.len(), &|engine, ply| match outlooks[ply].line.first() {
            Some(&best) if best != moves[ply] && outlooks[ply].score - after(ply) >= MISTAKE => {
                let again = self.outlook_of(engine, &game[..=ply], best);
                Outlook { score: again.score.min(outlooks[ply].score), ..again }
            }
            _ => outlooks[ply].clone(),
        });

        let for_white =
            |(own, at): (&Outlook, &Position<V>)| if at.turn() == Color::White { own.score } else { 1.0 - own.score };
        let mut review = Review { scores: outlooks.iter().zip(&game).map(for_white).collect(), ..Review::default() };
        for (ply, best) in bests.iter().enumerate().filter(|(ply, _)| game[*ply].legal_moves().len() > 1) {
            let side = if game[ply].turn() == Color::White { &mut review.white } else { &mut review.black };
            let loss = if best.line.first() == Some(&moves[ply]) { 0.0 } else { (best.score - after(ply)).max(0.0) };
            side.choices += 1;
            side.mean_loss += (loss - side.mean_loss) / f64::from(side.choices);
            if loss >= MISTAKE {
                let (mark, count) =
                    if loss >= BLUNDER { ("??", &mut side.blunders) } else { ("?", &mut side.mistakes) };
                *count += 1;
                let better = game[ply].written_line(&best.line[..best.line.len().min(SHOWN)]);
                review.faults.push(Fault { ply: ply + 1, mark, before: best.score, after: after(ply), better });
            }
        }
        review
    }
}

impl Side {
    fn in_words(self, name: &str) -> String {
        let count = |count: u32, kind: &str| format!("{count} {kind}{}", if count == 1 { "" } else { "s" });
        let (mistakes, blunders) = (count(self.mistakes, "mistake"), count(self.blunders, "blunder"));
        format!("{name}: {mistakes}, {blunders}, mean loss {:.3}.", self.mean_loss)
    }
}

impl Fault {
    /// What a reader is told of it.
    pub fn in_words(&self) -> String {
        let Self { mark, before, after, better, .. } = self;
        let kind = if *mark == "?" { "Mistake" } else { "Blunder" };
        format!("{kind}: the expected score falls from {before:.2} to {after:.2}. Better is {}.", better.join(" "))
    }
}

impl Review {
    /// A sentence for each side.
    pub fn summary(&self) -> [String; 2] {
        [self.black.in_words("Black"), self.white.in_words("White")]
    }

    /// A remark for each move. That of the last has the summary.
    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = vec![Remark::default(); self.scores.len().saturating_sub(1)];
        for fault in &self.faults {
            remarks[fault.ply - 1] = Remark { mark: fault.mark, comments: vec![fault.in_words()] };
        }
        remarks.last_mut().into_iter().for_each(|last| last.comments.push(self.summary().join(" ")));
        remarks
    }
}
