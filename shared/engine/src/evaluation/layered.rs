//! A genome as the judge of a search: turns moves into changes of the first layer.

use blondie_draughts::{Color, Family, Move, Position, Square};

use crate::evaluation::{Batch, Judge, OwnJudge, Score};
use crate::kernel::{BATCH, Change, Kernel, Layers};
use crate::network::Genome;

/// A genome, ready to evaluate.
#[derive(Clone)]
pub(crate) struct Layered {
    layers: Layers,
    changes: [Change; BATCH],
}

impl Layered {
    /// Lays out a genome, in the memory of an `old` network if that fits.
    pub fn new(kernel: Kernel, genome: &Genome, old: Option<Self>) -> Self {
        let fitting = old.map(|old| old.layers).filter(|layers| layers.architecture() == genome.architecture());
        let mut layers = fitting.unwrap_or_else(|| Layers::new(kernel, genome.architecture()));
        layers.load(genome);
        Self { layers, changes: [Change::NONE; BATCH] }
    }
}

#[inline(always)]
pub(crate) fn row<F: Family>(position: &Position<F>, owner: Color, square: Square) -> u8 {
    4 * square.index() as u8 + side(owner) + u8::from(position.kings().contains(square)) * Change::KING
}

#[inline(always)]
fn side(owner: Color) -> u8 {
    if owner == Color::White { 0 } else { Change::OPPONENT }
}

/// The rows of a piece where it arrives, and where it was.
#[inline(always)]
pub(crate) fn travel<F: Family>(position: &Position<F>, played: Move) -> [u8; 2] {
    [row(&position.after(played), position.turn(), played.to()), row(position, position.turn(), played.from())]
}

#[inline(always)]
fn change<F: Family>(position: &Position<F>, played: Move) -> Change {
    let side = side(!position.turn());
    let kings = position.kings().bits();
    let victims = position.victims(played).bits();
    let [arrival, departure] = travel(position, played);
    let placed = [arrival, Change::NONE.placed[1]];
    let lifted = [departure, Change::victim_row(victims, side, kings)];
    Change { placed, lifted, side, further_victims: victims & victims.wrapping_sub(1), kings }
}

impl OwnJudge for Layered {
    fn root_score(&mut self) -> Score {
        let mut score = [0];
        self.layers.evaluate(0, &[Change::NONE], &mut score);
        score[0]
    }
}

impl Judge for Layered {
    const CACHED: bool = true;

    fn start(&mut self, position: &Position) {
        let rows = |owner| position.pieces(owner).map(move |square| row(position, owner, square));
        self.layers.start(rows(Color::White).chain(rows(Color::Black)));
    }

    #[inline(always)]
    fn descend<F: Family>(&mut self, ply: usize, position: &Position<F>, played: Move) {
        self.layers.descend(ply, &change(position, played));
    }

    #[inline(always)]
    fn judge<F: Family>(&mut self, ply: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]) {
        let Batch { moves, reply } = batch;
        for (slot, &played) in self.changes.iter_mut().zip(moves) {
            *slot = match reply {
                None => change(position, played),
                Some(reply) => {
                    let [a, b] = travel(position, played);
                    let [c, d] = travel(&position.after(played), reply);
                    Change { placed: [a, c], lifted: [b, d], ..Change::NONE }
                }
            };
        }
        self.layers.evaluate(ply, &self.changes[..moves.len()], scores);
    }
}
