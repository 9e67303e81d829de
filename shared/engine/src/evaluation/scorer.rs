//! The move scorer: a dense network that gives each legal move a score, from the move and the player's latest boards.

use blondie_draughts::{Move, Position, Square};

use crate::kernel::{Dense, Kernel, RowBuffer};
use crate::network::{Activation, Genome};

/// Far above any real activation, and so far below infinity that no later sum gets there.
const LARGEST: f32 = 1e30;

impl Activation {
    #[inline]
    pub(crate) fn of(self, sum: f32) -> f32 {
        match self {
            Self::Relu => sum.clamp(0.0, LARGEST),
            Self::Sigmoid => 1.0 / (1.0 + libm::expf(-sum)),
        }
    }
}

pub(crate) struct Scorer {
    history: usize,
    activation: Activation,
    king_value: f32,
    /// The first layer's two parts. The boards are the same for all the moves, so their part is worked out once.
    of_move: Dense,
    of_boards: Dense,
    later: Vec<Dense>,
    buffers: [RowBuffer; 3],
}

impl Scorer {
    pub fn new(kernel: Kernel, genome: &Genome, history: u32, activation: Activation) -> Self {
        let matrices = genome.architecture().matrices();
        let first = &matrices[0];
        let squares = matrices[0].inputs / (1 + history as usize);
        Self {
            history: history as usize,
            activation,
            king_value: genome.king_value(),
            of_move: Dense::new(kernel, genome, first, 0..squares),
            of_boards: Dense::new(kernel, genome, first, squares..first.inputs),
            later: matrices[1..].iter().map(|matrix| Dense::whole(kernel, genome, matrix)).collect(),
            buffers: Default::default(),
        }
    }

    /// A score for each of some moves from the last position of a game's `line`.
    pub fn scores(&mut self, line: &[Position], moves: &[Move]) -> impl Iterator<Item = f32> {
        let [inputs, shared, sums] = &mut self.buffers;
        let board = line[0].board();
        let squares = board.squares as usize;
        let player = line[line.len() - 1].turn();
        let place = |square: Square| square.seen_by(player, board).number(board) as usize - 1;

        inputs.reset(1, self.history * squares);
        for (cells, position) in inputs.row(0).chunks_mut(squares).zip(line.iter().rev().step_by(2)) {
            for (owner, sign) in [(player, 1.0), (!player, -1.0)] {
                for square in position.pieces(owner) {
                    cells[place(square)] =
                        if position.kings().contains(square) { sign * self.king_value } else { sign };
                }
            }
        }
        self.of_boards.apply(inputs, shared);

        inputs.reset(moves.len(), squares);
        sums.reset(moves.len(), shared.row(0).len());
        for ((input, sum), played) in inputs.rows().zip(sums.rows()).zip(moves) {
            input[place(played.from())] -= 1.0;
            input[place(played.to())] += 1.0;
            sum.copy_from_slice(shared.row(0));
        }
        self.of_move.add(inputs, sums);
        for layer in &mut self.later {
            std::mem::swap(inputs, sums);
            inputs.rows().for_each(|row| row.iter_mut().for_each(|sum| *sum = self.activation.of(*sum)));
            layer.apply(inputs, sums);
        }
        sums.rows().map(|row| row[0])
    }
}
