//! The gradient of a network whose value is a sum of weights: the linear network, or an n-tuple network.

use blondie_draughts::Board;
use blondie_engine::{Architecture, Kind};

use crate::example::Example;
use crate::network::{BLOCK, Network};

/// The most squares on a board.
const SQUARES: usize = 50;

/// The board as the side to move sees it, and as its opponent does. Each has the cells of [`blondie_draughts::Position::append_cells`].
fn views(board: &Board, example: &Example) -> [[i8; SQUARES]; 2] {
    let [own, other, kings] = example.sets(board);
    let mut views = [[0; SQUARES]; 2];
    for square in own | other {
        let cell = if own.contains(square) { 1 } else { -1 } * (1 + i8::from(kings.contains(square)));
        views[0][square.number(board) as usize - 1] = cell;
        views[1][(board.squares - square.number(board)) as usize] = -cell;
    }
    views
}

/// Appends the index of each weight in the value of the first of two views, with what that weight is multiplied by.
fn add_terms(
    architecture: &Architecture,
    king: f32,
    [cells, turned]: [&[i8; SQUARES]; 2],
    terms: &mut Vec<(usize, f32)>,
) {
    let signed = |cell: i8| [-king, -1.0, 0.0, 1.0, king][(cell + 2) as usize];
    let mut weights = 0;
    for tuple in architecture.tuples() {
        for (view, sign) in [(cells, 1.0), (turned, -1.0)] {
            terms.push((weights + tuple.place(|square| view[usize::from(square) - 1]), sign));
        }
        weights += tuple.table_size();
    }
    if architecture.kind() == Kind::Linear {
        let pieces = cells.iter().enumerate().filter(|(_, cell)| **cell != 0);
        terms.extend(pieces.map(|(square, &cell)| (square, signed(cell))));
        weights = architecture.variant().board.squares as usize;
    }
    if architecture.has_piece_difference() {
        terms.push((weights, cells.iter().copied().map(signed).sum()));
    }
}

/// Adds some examples to the network's gradient, and gives the sum of their squared errors after tanh.
///
/// A search judges its leaves for the searcher, whoever is to move. So the linear network learns each example from both sides. An
/// n-tuple network gives the two sides opposite values anyway.
pub(crate) fn add_gradients(network: &mut Network, examples: &[Example]) -> f64 {
    let Network { architecture, king_value, parts, .. } = network;
    let part = &mut parts[0];
    let sides = if architecture.kind() == Kind::Linear { 2 } else { 1 };
    let mut terms = Vec::new();
    let mut loss = 0.0;
    for example in examples {
        let [own, other] = &views(architecture.variant().board, example);
        for (views, sign) in [([own, other], 1.0), ([other, own], -1.0)].into_iter().take(sides) {
            terms.clear();
            add_terms(architecture, *king_value, views, &mut terms);
            let sum = terms.iter().map(|&(index, factor)| factor * part.weights[index / BLOCK].0[index % BLOCK]).sum();
            let value = libm::tanhf(sum);
            let error = value - sign * example.target();
            let slope = error * (1.0 - value * value);
            terms.iter().for_each(|&(index, factor)| part.gradient[index / BLOCK].0[index % BLOCK] += slope * factor);
            loss += f64::from(error * error);
        }
    }
    loss / sides as f64
}
