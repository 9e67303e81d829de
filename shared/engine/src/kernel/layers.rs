//! A genome's weights, laid out for one kernel, with the sums along the line being searched.

use blondie_draughts::Square;

use super::{Change, Kernel, Routines};
use crate::network::{Architecture, Genome, Inputs, ONE};

/// The most leaves that one call evaluates.
pub(crate) const BATCH: usize = 16;

/// Four kinds of piece on each of 64 bits, so that any `u8` is a row.
const ROWS: usize = 256;

/// Above the deepest search plus one capture for each piece on the board.
pub(crate) const PLIES: usize = 80;

/// A cache line, which is also the widest vector.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Line<T>([T; 16]);

pub(super) fn lines<T: Copy + Default>(length: usize) -> Vec<Line<T>> {
    vec![Line([T::default(); 16]); length.div_ceil(16)]
}

pub(super) fn flat<T>(lines: &mut [Line<T>]) -> &mut [T] {
    const { assert!(size_of::<Line<T>>() == 16 * size_of::<T>()) };
    // SAFETY: a line is 16 values without padding, as just asserted.
    unsafe { std::slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), 16 * lines.len()) }
}

/// The shapes that get code of their own, with every loop's length known.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Blondie1999,
    Blondie2001,
    Other,
}

/// The length of a row of the first layer: a lane for each node, then one for the piece difference's term.
#[inline(always)]
pub(super) fn row_length(nodes: usize) -> usize {
    (nodes + 1).next_multiple_of(16)
}

/// A dense layer is packed as vectors in which four neighbouring lanes are the four sums of one node. A first set of
/// vectors holds the biases, and each further set the weights of four inputs. This gives the length of a set.
#[inline(always)]
pub(super) fn set_length(nodes: usize, lanes: usize) -> usize {
    (4 * nodes).next_multiple_of(lanes)
}

/// The length of a packed dense layer.
#[inline(always)]
pub(super) fn dense_length(inputs: usize, nodes: usize, lanes: usize) -> usize {
    ((1 + inputs.div_ceil(4)) * set_length(nodes, lanes)).next_multiple_of(16)
}

/// Room for the genomes of one architecture. [`Layers::new`] sizes every buffer from `widths`, and nothing resizes
/// them; the kernels' pointer arithmetic relies on that.
#[derive(Clone)]
pub(crate) struct Layers {
    routines: Routines,
    architecture: Architecture,
    /// For each square, which nodes it feeds, and the first of the genome's weights that it does so through.
    links: Vec<Vec<(usize, usize)>>,
    /// The index of each first-layer bias in the genome.
    bias_indices: Vec<usize>,
    biases: Vec<i32>,
    pub(super) shape: Shape,
    pub(super) widths: Vec<usize>,
    /// What each piece on each square adds to the first layer's sums.
    pub(super) rows: Vec<Line<i32>>,
    pub(super) dense: Vec<Line<f32>>,
    /// The first layer's sums at each ply.
    pub(super) sums: Vec<Line<i32>>,
    /// Two layers' activations for a batch: the one being read, and the one being written.
    pub(super) activations: [Vec<Line<f32>>; 2],
}

impl Layers {
    pub fn new(kernel: Kernel, architecture: &Architecture) -> Self {
        let routines = kernel.routines();
        let widths = architecture.widths();
        let mut links = vec![Vec::new(); ROWS / 4];
        let mut bias_indices = Vec::new();
        let mut index = 0;
        for (node, field) in architecture.receptive_fields().into_iter().enumerate() {
            for square in field {
                links[square.index()].push((node, index));
                index += architecture.inputs().per_square();
            }
            bias_indices.push(index);
            index += 1;
        }
        for square in Square::all(architecture.variant().board).filter(|_| architecture.has_piece_difference()) {
            links[square.index()].push((widths[0], architecture.weight_count() - 1));
        }

        let row = row_length(widths[0]);
        let widest = widths.iter().copied().map(row_length).fold(0, usize::max);
        Self {
            routines,
            architecture: architecture.clone(),
            links,
            bias_indices,
            biases: vec![0; row],
            shape: match widths[..] {
                [40, 10, 1] => Shape::Blondie1999,
                [91, 40, 10, 1] => Shape::Blondie2001,
                _ => Shape::Other,
            },
            rows: lines(ROWS * row),
            dense: lines(widths.windows(2).map(|pair| dense_length(pair[0], pair[1], routines.lanes)).sum()),
            sums: lines(PLIES * row),
            activations: [lines(BATCH * widest), lines(BATCH * widest)],
            widths,
        }
    }

    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// Takes on the weights of a genome of this architecture.
    pub fn load(&mut self, genome: &Genome) {
        let grid = genome.grid();
        let steps = |index: usize| i16::from_le_bytes(grid[index]);
        let man = (ONE / Genome::WEIGHT_SCALE) as i32;
        let row = self.biases.len();
        let by_piece = self.architecture.inputs() == Inputs::Pieces;
        for (rows, links) in flat(&mut self.rows).chunks_mut(4 * row).zip(&self.links) {
            for &(node, index) in links {
                if by_piece && node < self.widths[0] {
                    (0..4).for_each(|piece| rows[piece * row + node] = i32::from(steps(index + piece)) * man);
                    continue;
                }
                let [as_man, as_king] = genome.signed_terms(index);
                rows[node] = as_man;
                rows[usize::from(Change::KING) * row + node] = as_king;
                rows[usize::from(Change::OPPONENT) * row + node] = -as_man;
                rows[usize::from(Change::OPPONENT | Change::KING) * row + node] = -as_king;
            }
        }
        for (bias, &index) in self.biases.iter_mut().zip(&self.bias_indices) {
            *bias = i32::from(steps(index)) * man;
        }
        let mut index = self.bias_indices.last().map_or(0, |last| last + 1);
        let mut packed = flat(&mut self.dense);
        for pair in self.widths.windows(2) {
            let inputs = pair[0];
            let nodes = pair[1];
            let set = set_length(nodes, self.routines.lanes);
            for node in 0..nodes {
                for input in 0..=inputs {
                    let place = if input == inputs { 0 } else { (1 + input / 4) * set + input % 4 };
                    packed[place + 4 * node] = f32::from(steps(index + input)) / Genome::WEIGHT_SCALE;
                }
                index += inputs + 1;
            }
            packed = &mut packed[dense_length(inputs, nodes, self.routines.lanes)..];
        }
    }

    /// Sets the sums at ply 0 to those of a board with the pieces in these rows.
    pub fn start(&mut self, pieces: impl Iterator<Item = u8>) {
        let sums = &mut flat(&mut self.sums)[..self.biases.len()];
        sums.copy_from_slice(&self.biases);
        let rows = flat(&mut self.rows);
        for piece in pieces {
            let row = &rows[usize::from(piece) * sums.len()..];
            sums.iter_mut().zip(row).for_each(|(sum, term)| *sum += term);
        }
    }

    /// Sets the sums at `ply + 1` to those at `ply` after a change.
    #[inline]
    pub fn descend(&mut self, ply: usize, change: &Change) {
        assert!(ply + 1 < PLIES);
        // SAFETY: a `Kernel` exists only for instructions that the CPU has, and both plies are in range.
        unsafe { (self.routines.descend)(self, ply, change) }
    }

    /// Scores the board at `ply` after each of several changes.
    #[inline]
    pub fn evaluate(&mut self, ply: usize, changes: &[Change], scores: &mut [i32]) {
        assert!(ply < PLIES && changes.len() <= BATCH && changes.len() == scores.len());
        // SAFETY: a `Kernel` exists only for instructions that the CPU has, and the ply and the batch are in range.
        unsafe { (self.routines.evaluate)(self, ply, changes, scores) }
    }
}
