//! The network and the search, written to be read. Tests hold the fast versions to these.

use blondie_draughts::{Color, Move, Position, Square};

use crate::network::{Genome, Incremental, Inputs, Kind, Matrix};
use crate::spec::SearchSettings;

/// A network in `f64` with the true tanh.
#[derive(Debug)]
pub struct Network {
    genome: Genome,
    fields: Vec<Vec<Square>>,
}

impl Network {
    /// The network of a genome.
    pub fn new(genome: &Genome) -> Self {
        Self { genome: genome.clone(), fields: genome.architecture().receptive_fields() }
    }

    /// An incremental network's value for White. It is exact, since weights and activations are rounded as in play.
    fn incremental(&self, position: &Position) -> f64 {
        let (weights, matrices): (Vec<f32>, _) =
            (self.genome.weights().collect(), self.genome.architecture().matrices());
        let rounded = |value: f64, steps: f32| (value * f64::from(steps) + 0.5).floor() / f64::from(steps);
        // `round` gets each weight with its input's number, and a bias with the next number.
        let layer = |matrix: &Matrix, inputs: &[f64], round: &dyn Fn(usize, f64) -> f64| -> Vec<f64> {
            let weight = |input: usize, node: usize| {
                round(input, weights[matrix.weight_range().start + input * matrix.outputs + node].into())
            };
            (0..matrix.outputs)
                .map(|node| {
                    inputs.iter().chain(&[1.0]).enumerate().map(|(input, value)| value * weight(input, node)).sum()
                })
                .collect()
        };
        let activate = |sums: Vec<f64>, steps: f32, ceiling: f32| -> Vec<f64> {
            sums.into_iter().map(|sum| rounded(sum, steps).clamp(0.0, ceiling.into())).collect()
        };

        let inputs = |position: &Position| -> Vec<f64> {
            let of_square =
                |square| ['w', 'W', 'b', 'B'].map(|piece| f64::from(position.letter(square) == Some(piece)));
            Square::all(position.board()).flat_map(of_square).collect()
        };
        let counts: Vec<f64> = (0..4).map(|piece| inputs(position).iter().skip(piece).step_by(4).sum()).collect();
        let set = Incremental::set(position.board(), counts.iter().sum::<f64>() as u32);

        let views = [*position, position.turned()].map(|view| {
            let sums = layer(&matrices[0], &inputs(&view), &|_, weight| rounded(weight, Incremental::FINE_STEPS));
            activate(sums, Incremental::FINE_STEPS, Incremental::CEILINGS[0])
        });
        let mut first = Vec::new();
        for block in (0..matrices[0].outputs).step_by(64) {
            for view in &views {
                first.extend((block..block + 32).map(|node| rounded(view[node] * view[node + 32], 128.0)));
            }
        }
        for (top, left) in Incremental::corners(position.board().side) {
            let squares =
                (0..16).rev().filter_map(|cell| Square::at(position.board(), top + cell / 4, left + cell % 4));
            let digit = |square| position.letter(square).map_or(0, |piece| if "wW".contains(piece) { 1 } else { 2 });
            let state = squares.fold(0, |state, square| 3 * state + digit(square));
            let features = weights[matrices[1].weight_range()].iter().skip(16 * state).take(16);
            let limit = f64::from(Incremental::FEATURE_LIMIT);
            first.extend(features.map(|&feature| rounded(feature.into(), 128.0).clamp(-limit, limit)));
        }

        let as_byte = |weight| rounded(weight, Incremental::COARSE_STEPS).clamp(-127.0 / 64.0, 127.0 / 64.0);
        let second = layer(&matrices[2 + 2 * set], &first, &|input, weight| {
            if input < first.len() { as_byte(weight) } else { weight }
        });
        let second = [activate(second, 256.0, Incremental::CEILINGS[1]), counts].concat();
        let of_output =
            |input, weight| if input < Incremental::SECOND { rounded(weight, Incremental::FINE_STEPS) } else { weight };
        layer(&matrices[3 + 2 * set], &second, &of_output)[0]
    }

    /// The sum of the weights that an n-tuple network's tuples pick, as White sees the board.
    fn tuples(&self, position: &Position) -> f64 {
        let mut cells = Vec::new();
        position.with_turn(Color::White).append_cells(&mut cells);
        let weights = Vec::from_iter(self.genome.weights());
        let mut table = 0;
        let mut sum = 0.0;
        for tuple in self.genome.architecture().tuples() {
            sum += f64::from(weights[table + tuple.place(|square| cells[usize::from(square) - 1])]);
            table += tuple.table_size();
        }
        sum
    }

    /// What the position is worth to `player`, before the output's tanh.
    pub fn value(&self, position: &Position, player: Color) -> f64 {
        // The network always plays up the board, as White does.
        let position = position.seen_by(player);
        if self.genome.architecture().kind() == Kind::Incremental {
            // This kind judges for the side to move.
            return if position.turn() == Color::White {
                self.incremental(&position)
            } else {
                -self.incremental(&position.turned())
            };
        }
        let input = |square: Square| {
            let worth = if position.kings().contains(square) { f64::from(self.genome.king_value()) } else { 1.0 };
            let owned_by = |color| f64::from(position.pieces(color).contains(square));
            worth * (owned_by(Color::White) - owned_by(Color::Black))
        };
        let mut weights = self.genome.weights().map(f64::from);
        let mut node = |inputs: Vec<f64>| -> f64 {
            inputs.into_iter().chain([1.0]).zip(&mut weights).map(|(input, weight)| input * weight).sum()
        };
        let read = |&square: &Square| match self.genome.architecture().inputs() {
            Inputs::Signed => vec![input(square)],
            Inputs::Pieces => {
                [(Color::White, false), (Color::White, true), (Color::Black, false), (Color::Black, true)]
                    .map(|(owner, king)| {
                        position.pieces(owner).contains(square) && position.kings().contains(square) == king
                    })
                    .map(f64::from)
                    .into()
            }
        };
        let piece_difference: f64 = Square::all(position.board()).map(input).sum();
        if self.genome.architecture().kind() == Kind::NTuple {
            let of_difference =
                self.genome.weights().last().filter(|_| self.genome.architecture().has_piece_difference());
            let of_difference = piece_difference * f64::from(of_difference.unwrap_or(0.0));
            return self.tuples(&position) - self.tuples(&position.turned()) + of_difference;
        }
        if self.genome.architecture().kind() == Kind::Linear {
            let inputs = self.fields[0].iter().flat_map(read).chain([piece_difference]);
            return inputs.zip(self.genome.weights()).map(|(input, weight)| input * f64::from(weight)).sum();
        }
        let mut sums: Vec<f64> = self.fields.iter().map(|field| node(field.iter().flat_map(read).collect())).collect();
        for &width in &self.genome.architecture().widths()[1..] {
            let activations: Vec<f64> = sums.iter().copied().map(libm::tanh).collect();
            sums = (0..width).map(|_| node(activations.clone())).collect();
        }
        sums[0] + piece_difference * weights.sum::<f64>()
    }
}

/// The move that minimax picks, or `None` if there is no legal move. `judge` gives what a leaf is worth to the side
/// that is to move in `position`. A nearer win is better, and ties go to the first legal move.
pub fn minimax(position: &Position, settings: SearchSettings, mut judge: impl FnMut(&Position) -> f64) -> Option<Move> {
    let mut best: Option<(Move, f64)> = None;
    for candidate in position.legal_moves() {
        let value = value(&position.after(candidate), 1, settings, &mut judge);
        if best.is_none_or(|(_, best_value)| value > best_value) {
            best = Some((candidate, value));
        }
    }
    best.map(|(chosen, _)| chosen)
}

fn value(position: &Position, ply: u32, settings: SearchSettings, judge: &mut impl FnMut(&Position) -> f64) -> f64 {
    const WIN: f64 = 1e12;
    let our_turn = ply.is_multiple_of(2);
    let mut moves = position.legal_moves();
    if moves.is_empty() {
        let have_we_won = our_turn == (position.winner() == position.turn());
        return if have_we_won { WIN - f64::from(ply) } else { f64::from(ply) - WIN };
    }
    // Past the depth only captures are played, and a side that need not capture may stop.
    let is_past_depth = ply >= settings.depth();
    let if_stopped = (is_past_depth && !(settings.captures() && position.must_capture())).then(|| judge(position));
    moves.retain(|next| !is_past_depth || settings.captures() && next.is_capture());
    let values = moves.into_iter().map(|next| value(&position.after(next), ply + 1, settings, judge)).chain(if_stopped);
    if our_turn { values.fold(-WIN, f64::max) } else { values.fold(WIN, f64::min) }
}
