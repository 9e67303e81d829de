//! An n-tuple network as the judge of a search.
//!
//! Each tuple is read twice, once from each side of the board. A reading's place among the weights follows the search, so a move
//! costs only the readings of the squares that it changes.

use blondie_draughts::{Color, Family, Move, Position, Square};

use crate::evaluation::{Batch, Judge, OwnJudge, Score};
use crate::kernel::PLIES;
use crate::network::{Architecture, Genome, ONE, Tuple};

/// A square's links come in groups of this size. That spares most moves a loop whose length the CPU cannot predict.
const GROUP: usize = 4;

/// Twice the most tuples of a network. Their places are copied so many at a time.
const READINGS: usize = 2 * Tuple::MOST as usize;
const COPIED: usize = 32;

/// What one step of a weight adds to a score.
const STEP: Score = (ONE / Genome::WEIGHT_SCALE) as Score;

/// A square's part in one reading. The default changes nothing.
#[derive(Clone, Copy, Default)]
struct Link {
    reading: u16,
    /// [`STEP`] for a reading from White's side, and its negative for one from Black's.
    factor: i16,
    /// How far the reading's place moves when the square's cell rises by 1.
    stride: i32,
}

/// A genome, ready to evaluate.
#[derive(Clone)]
pub(crate) struct NTupleJudge {
    genome: Genome,
    /// By [`Square::index`].
    links: Vec<Vec<[Link; GROUP]>>,
    /// Each reading's place on an empty board. There the two readings of a tuple cancel out.
    when_empty: Vec<u32>,
    /// What a cell adds through the piece difference, by the cell plus 2.
    worth: [Score; Tuple::STATES],
    /// Each ply's places, and each ply's score for White.
    places: Vec<[u32; READINGS]>,
    scores: [Score; PLIES + 2],
}

/// 1 for a white man, 2 for a white king, and the negatives for Black's.
#[inline(always)]
fn cell<F: Family>(position: &Position<F>, owner: Color, square: Square) -> i32 {
    let size = 1 + i32::from(position.kings().contains(square));
    if owner == Color::White { size } else { -size }
}

fn link(architecture: &Architecture) -> (Vec<Vec<[Link; GROUP]>>, Vec<u32>) {
    let board = architecture.variant().board;
    let squares = Vec::from_iter(Square::all(board));
    let mut links = vec![Vec::new(); 64];
    let mut when_empty = Vec::new();
    let mut table = 0;
    for tuple in architecture.tuples() {
        for (side, sign) in [(Color::White, 1), (Color::Black, -1)] {
            for (digit, &number) in (0..).zip(tuple.squares()) {
                let stride = sign * (Tuple::STATES as i32).pow(digit);
                let link = Link { reading: when_empty.len() as u16, factor: (sign * STEP) as i16, stride };
                links[squares[usize::from(number) - 1].seen_by(side, board).index()].push(link);
            }
            when_empty.push((table + tuple.place(|_| 0)) as u32);
        }
        table += tuple.table_size();
    }
    let group = |links: &[Link]| std::array::from_fn(|place| links.get(place).copied().unwrap_or_default());
    (links.iter().map(|own| own.chunks(GROUP).map(group).collect()).collect(), when_empty)
}

impl NTupleJudge {
    /// Takes the links of an `old` judge, if they fit. The weights are read where they are, in the genome.
    pub fn new(genome: &Genome, old: Option<Self>) -> Self {
        let fitting = old.filter(|old| old.genome.architecture() == genome.architecture());
        let (links, when_empty, places) = match fitting {
            Some(old) => (old.links, old.when_empty, old.places),
            None => {
                let (links, when_empty) = link(genome.architecture());
                (links, when_empty, vec![[0; READINGS]; PLIES + 2])
            }
        };
        let [man, king] = genome.piece_difference_terms();
        Self { genome: genome.clone(), links, when_empty, worth: [-king, -man, 0, man, king], places, scores: [0; _] }
    }

    /// Adds a cell to each of some squares of the board at `ply`. The negative of a piece's cell takes it off. Two pieces of
    /// different sides may share a square for a moment, so the changes of a move can come in any order.
    #[inline(never)]
    fn add<const N: usize>(&mut self, ply: usize, changes: [(Square, i32); N]) {
        let weights = self.genome.grid();
        let weight = |place: u32| Score::from(i16::from_le_bytes(weights[place as usize]));
        let places = &mut self.places[ply];
        // A score is always in range, though the difference between two may not be.
        let mut score = self.scores[ply];
        for (square, cell) in changes {
            score = score.wrapping_add(self.worth[(cell + 2) as usize]);
            for group in &self.links[square.index()] {
                for link in group {
                    let place = &mut places[usize::from(link.reading) % READINGS];
                    let before = std::mem::replace(place, place.wrapping_add_signed(cell * link.stride));
                    score = score.wrapping_add(Score::from(link.factor) * (weight(*place) - weight(before)));
                }
            }
        }
        self.scores[ply] = score;
    }

    /// Makes the board at `ply + 1` that at `ply`.
    #[inline(never)]
    fn copy(&mut self, ply: usize) {
        let (earlier, later) = self.places.split_at_mut(ply + 1);
        let chunks = later[0].as_chunks_mut::<COPIED>().0.iter_mut().zip(earlier[ply].as_chunks().0);
        chunks.take(self.when_empty.len().div_ceil(COPIED)).for_each(|(copy, chunk)| *copy = *chunk);
        self.scores[ply + 1] = self.scores[ply];
    }
}

impl OwnJudge for NTupleJudge {
    fn root_score(&mut self) -> Score {
        self.scores[0]
    }
}

impl Judge for NTupleJudge {
    const CACHED: bool = true;

    fn start(&mut self, position: &Position) {
        self.places[0][..self.when_empty.len()].copy_from_slice(&self.when_empty);
        self.scores[0] = 0;
        for owner in [Color::White, Color::Black] {
            position.pieces(owner).for_each(|square| self.add(0, [(square, cell(position, owner, square))]));
        }
    }

    #[inline(always)]
    fn descend<F: Family>(&mut self, ply: usize, position: &Position<F>, played: Move) {
        let mover = position.turn();
        let before = cell(position, mover, played.from());
        let after = cell(&position.after(played), mover, played.to());
        self.copy(ply);
        self.add(ply + 1, [(played.from(), -before), (played.to(), after)]);
        position.victims(played).for_each(|victim| self.add(ply + 1, [(victim, -cell(position, !mover, victim))]));
    }

    /// The reply is the same after every move, so it is made once, and first.
    #[inline(always)]
    fn judge<F: Family>(&mut self, mut ply: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]) {
        if let (Some(reply), Some(&first)) = (batch.reply, batch.moves.first()) {
            self.descend(ply, &position.after(first), reply);
            ply += 1;
        }
        for (&played, score) in batch.moves.iter().zip(scores) {
            self.descend(ply, position, played);
            *score = self.scores[ply + 1];
        }
    }
}
