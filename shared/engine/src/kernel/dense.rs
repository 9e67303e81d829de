//! A matrix applied to several rows of inputs at once, for the networks that do not search.
//!
//! Each output is one chain of fused multiply-adds through the inputs in order, so the vector's width changes no bit.
//! Inputs that are zero in all the rows are left out, which after a ReLU is about half of them.

use std::ops::Range;

use super::Kernel;
use super::forward::Vector;
use super::layers::{Line, flat, lines};
use crate::network::Genome;

/// Rows of numbers, each padded to whole lines.
#[derive(Default)]
pub(crate) struct RowBuffer {
    lines: Vec<Line<f32>>,
    rows: usize,
    width: usize,
}

impl RowBuffer {
    /// Makes the buffer so many rows of zeros.
    pub fn reset(&mut self, rows: usize, width: usize) {
        (self.rows, self.width) = (rows, width);
        self.lines.clear();
        self.lines.resize(rows * width.div_ceil(16), Line::default());
    }

    pub fn rows(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let width = self.width;
        flat(&mut self.lines).chunks_mut(width.next_multiple_of(16).max(1)).map(move |row| &mut row[..width])
    }

    pub fn row(&mut self, row: usize) -> &mut [f32] {
        &mut flat(&mut self.lines)[row * self.width.next_multiple_of(16)..][..self.width]
    }
}

/// Some rows of a [`crate::Matrix`], laid out in panels: 16 outputs wide, with a line for each input.
pub(crate) struct Dense {
    kernel: Kernel,
    inputs: usize,
    panels: Vec<Line<f32>>,
    /// One for each output.
    biases: Vec<f32>,
    /// The inputs that count, for the rows at hand.
    active: Vec<u32>,
}

impl Dense {
    /// The part of a genome's matrix that reads these `inputs`.
    pub fn new(kernel: Kernel, genome: &Genome, matrix: &crate::network::Matrix, inputs: Range<usize>) -> Self {
        let mut panels = lines(inputs.len() * matrix.outputs.next_multiple_of(16));
        let rows = genome.grid()[matrix.weight_range()].chunks(matrix.outputs).skip(inputs.start).take(inputs.len());
        for (input, row) in rows.enumerate() {
            for (panel, part) in row.chunks(16).enumerate() {
                let line = &mut flat(&mut panels)[16 * (panel * inputs.len() + input)..];
                line.iter_mut().zip(part).for_each(|(slot, steps)| *slot = Genome::weight_of(steps));
            }
        }
        let mut biases: Vec<f32> = genome.grid()[matrix.bias_range()].iter().map(Genome::weight_of).collect();
        biases.resize(matrix.outputs, 0.0);
        Self { kernel, inputs: inputs.len(), panels, biases, active: vec![0; inputs.len() + 1] }
    }

    /// A whole matrix.
    pub fn whole(kernel: Kernel, genome: &Genome, matrix: &crate::network::Matrix) -> Self {
        Self::new(kernel, genome, matrix, 0..matrix.inputs)
    }

    /// Sets each row of `outputs` to the biases plus the matrix times that row of `inputs`.
    pub fn apply(&mut self, inputs: &mut RowBuffer, outputs: &mut RowBuffer) {
        outputs.reset(inputs.rows, self.biases.len());
        outputs.rows().for_each(|row| row.copy_from_slice(&self.biases));
        self.add(inputs, outputs);
    }

    /// Adds to each row of `outputs` the matrix times that row of `inputs`, without the biases.
    pub fn add(&mut self, inputs: &mut RowBuffer, outputs: &mut RowBuffer) {
        assert!((inputs.width, outputs.width, inputs.rows) == (self.inputs, self.biases.len(), outputs.rows));
        // SAFETY: a `Kernel` exists only for instructions that the CPU has, and the buffers fit the matrix.
        unsafe { (self.kernel.routines().multiply)(self, inputs, outputs) }
    }
}

/// Needs a CPU with the instructions of `V`, and buffers that fit the matrix.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector>(dense: &mut Dense, inputs: &mut RowBuffer, outputs: &mut RowBuffer) {
    let stride = inputs.width.next_multiple_of(16);
    let panels = outputs.width.div_ceil(16);
    let rows = inputs.rows;
    let values = &*flat(&mut inputs.lines);
    let mut count = 0;
    for input in 0..dense.inputs {
        dense.active[count] = input as u32;
        count += usize::from((0..rows).fold(false, |found, row| found | (values[row * stride + input] != 0.0)));
    }
    let tile = |row: usize, panel: usize, outputs: &mut RowBuffer| Tile {
        active: &dense.active[..count],
        inputs: values[row * stride..].as_ptr(),
        stride,
        weights: dense.panels[panel * dense.inputs..].as_ptr().cast(),
        panel_length: 16 * dense.inputs,
        outputs: outputs.lines[row * panels + panel..].as_mut_ptr().cast(),
        row_length: 16 * panels,
    };
    // One row needs several panels at once to keep the CPU's units full.
    let wide = if rows == 1 { panels - panels % 4 } else { 0 };
    // SAFETY: the tiles cover each row of each panel once.
    unsafe {
        for panel in (0..wide).step_by(4) {
            tile(0, panel, outputs).add::<V, 1, 4>();
        }
        for panel in wide..panels {
            let mut row = 0;
            for tiles_left in (1..=rows.div_ceil(6)).rev() {
                let height = (rows - row).div_ceil(tiles_left);
                let tile = tile(row, panel, outputs);
                match height {
                    1 => tile.add::<V, 1, 1>(),
                    2 => tile.add::<V, 2, 1>(),
                    3 => tile.add::<V, 3, 1>(),
                    4 => tile.add::<V, 4, 1>(),
                    5 => tile.add::<V, 5, 1>(),
                    _ => tile.add::<V, 6, 1>(),
                }
                row += height;
            }
        }
    }
}

/// A block of outputs that stays in registers while all the inputs go by.
struct Tile<'a> {
    active: &'a [u32],
    inputs: *const f32,
    stride: usize,
    weights: *const f32,
    panel_length: usize,
    outputs: *mut f32,
    row_length: usize,
}

impl Tile<'_> {
    /// Also needs so many rows and panels to follow the pointers.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    unsafe fn add<V: Vector, const ROWS: usize, const PANELS: usize>(self) {
        macro_rules! for_each_sum {
            (|$row:ident, $panel:ident, $part:ident| $body:expr) => {
                for $row in 0..ROWS {
                    for $panel in 0..PANELS {
                        for $part in 0..16 / V::LANES {
                            $body;
                        }
                    }
                }
            };
        }
        // SAFETY: see above. Lines are aligned for any vector.
        unsafe {
            let place = |row: usize, panel: usize, part: usize| {
                self.outputs.add(row * self.row_length + 16 * panel + part * V::LANES)
            };
            let mut sums = [[[V::splat(0.0); 4]; PANELS]; ROWS];
            for_each_sum!(|row, panel, part| sums[row][panel][part] = V::load(place(row, panel, part)));
            for &input in self.active {
                let values = self.inputs.add(input as usize);
                let weights = self.weights.add(16 * input as usize);
                for_each_sum!(|row, panel, part| {
                    let weight = V::load(weights.add(panel * self.panel_length + part * V::LANES));
                    sums[row][panel][part] =
                        weight.multiply_add(V::splat(*values.add(row * self.stride)), sums[row][panel][part]);
                });
            }
            for_each_sum!(|row, panel, part| sums[row][panel][part].store(place(row, panel, part)));
        }
    }
}
