//! Cholesky's factor of a covariance matrix: the matrix is this lower triangle times its transpose.
//!
//! Each sum runs along a row from left to right, as in the plain algorithm, and the vectors run across rows. So no kernel
//! changes a bit, which a library of linear algebra does not promise.

use blondie_engine::{Kernel, Vectorised};

/// Where chance decides the ranks, some directions shrink for ever. So every variance gains this share of the widest in each
/// generation, which keeps rounding errors from making a matrix singular.
pub(super) const FLOOR: f64 = 1e-12;

/// The rows of a panel, and the columns whose sums stay in registers together.
const ROWS: usize = 8;
const COLUMNS: usize = 4;

/// A lower triangle, by rows.
pub(super) type Triangle = Vec<Vec<f64>>;

/// One column of a panel, which is one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Column([f64; ROWS]);

/// A sum of no terms. Adding to it keeps the sign of a zero.
const NOTHING: Column = Column([-0.0; ROWS]);

/// The factor as panels of rows. Each panel has the columns up to its last row's diagonal, with zeros above the diagonal.
pub(super) struct Factor {
    panels: Vec<Vec<Column>>,
    kernel: Kernel,
}

#[inline(always)]
fn add_scaled(sums: &mut Column, column: &Column, factor: f64) {
    sums.0.iter_mut().zip(&column.0).for_each(|(sum, entry)| *sum += entry * factor);
}

impl Factor {
    pub fn of(matrix: &Triangle, kernel: Kernel) -> Self {
        let mut panels = Vec::new();
        for rows in matrix.chunks(ROWS) {
            let mut panel = Vec::with_capacity(ROWS * (panels.len() + 1));
            kernel.run(NextPanel { rows, earlier: &panels, panel: &mut panel });
            panels.push(panel);
        }
        Self { panels, kernel }
    }

    /// The factor times a vector.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![NOTHING; self.panels.len()];
        self.kernel.run(Product { panels: &self.panels, vector, product: &mut product });
        product.iter().flat_map(|column| column.0).take(vector.len()).collect()
    }
}

struct Product<'a> {
    panels: &'a [Vec<Column>],
    vector: &'a [f64],
    product: &'a mut [Column],
}

impl Vectorised for Product<'_> {
    #[inline(always)]
    fn run(self) {
        for (panel, product) in self.panels.iter().zip(self.product) {
            let mut sums = NOTHING;
            for (column, &factor) in panel.iter().zip(self.vector) {
                add_scaled(&mut sums, column, factor);
            }
            *product = sums;
        }
    }
}

/// Works out the panel of some rows of the matrix.
struct NextPanel<'a> {
    rows: &'a [Vec<f64>],
    earlier: &'a [Vec<Column>],
    panel: &'a mut Vec<Column>,
}

impl Vectorised for NextPanel<'_> {
    #[inline(always)]
    fn run(self) {
        let Self { rows, earlier, panel } = self;
        let entry = |row: usize, column: usize| rows.get(row).and_then(|row| row.get(column)).copied().unwrap_or(0.0);
        for first in (0..ROWS * (earlier.len() + 1)).step_by(COLUMNS) {
            let above = earlier.get(first / ROWS);
            let block = sums_of_block(panel, above.unwrap_or(panel), first % ROWS / COLUMNS);
            for (column, mut sums) in (first..).zip(block) {
                // The factor's row with this column's number is this lane of its panel.
                let lane = column % ROWS;
                for (own, other) in panel[first..].iter().zip(&above.unwrap_or(panel)[first..]) {
                    add_scaled(&mut sums, own, other.0[lane]);
                }
                let left: [f64; ROWS] = std::array::from_fn(|row| entry(row, column) - sums.0[row]);
                panel.push(Column(match above {
                    Some(above) => left.map(|left| left / above[column].0[lane]),
                    None if lane < rows.len() => through_diagonal(left, lane, entry(lane, column)),
                    None => [0.0; ROWS],
                }));
            }
        }
    }
}

/// For each of the next columns, the products of a panel's rows so far with one row of an `other` panel.
#[inline(always)]
fn sums_of_block(panel: &[Column], other: &[Column], half: usize) -> [Column; COLUMNS] {
    let [mut a, mut b, mut c, mut d] = [NOTHING; COLUMNS];
    for (own, other) in panel.iter().zip(other) {
        let factors = other.0.as_chunks::<COLUMNS>().0[half % 2];
        add_scaled(&mut a, own, factors[0]);
        add_scaled(&mut b, own, factors[1]);
        add_scaled(&mut c, own, factors[2]);
        add_scaled(&mut d, own, factors[3]);
    }
    // The compiler would otherwise lay its vectors across the four columns, and spend its time on shuffles.
    std::hint::black_box([a, b, c, d])
}

/// A column whose diagonal is in this panel, from what is `left` of the matrix's entries.
fn through_diagonal(left: [f64; ROWS], lane: usize, variance: f64) -> [f64; ROWS] {
    let diagonal = left[lane].max(FLOOR * variance).sqrt();
    let mut column = left.map(|left| left / diagonal);
    column[..lane].fill(0.0);
    column[lane] = diagonal;
    column
}

#[cfg(test)]
mod tests {
    use blondie_engine::Random;

    use super::super::covariance::dot;
    use super::super::normal_draws;
    use super::*;

    fn plain_factor(matrix: &Triangle) -> Triangle {
        let mut factor = Triangle::new();
        for entries in matrix {
            let mut row = Vec::new();
            for (entry, earlier) in entries.iter().zip(&factor) {
                row.push((entry - dot(&row, earlier)) / earlier[row.len()]);
            }
            let variance = entries[row.len()];
            row.push((variance - dot(&row, &row)).max(FLOOR * variance).sqrt());
            factor.push(row);
        }
        factor
    }

    #[test]
    fn every_kernel_gives_the_bits_of_the_plain_algorithm() {
        let mut random = Random::new(1, 0, "test", 0);
        for size in [1, 3, 8, 9, 33, 100] {
            let points: Vec<_> = (0..size).map(|_| normal_draws(&mut random, 2 * size)).collect();
            let row = |row: usize| points[..=row].iter().map(|other| dot(&points[row], other)).collect();
            let matrix: Triangle = (0..size).map(row).collect();
            let vector = normal_draws(&mut random, size);
            let expected: Vec<f64> = plain_factor(&matrix).iter().map(|row| dot(row, &vector)).collect();
            for kernel in Kernel::available() {
                assert_eq!(Factor::of(&matrix, kernel).times(&vector), expected, "{size}");
            }
        }
    }
}
