//! The product of two matrices, behind a safe signature, and the sum of two rows.

use matrixmultiply::sgemm;

/// A matrix in a slice.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [isize; 2],
}

impl<'a> View<'a> {
    /// As many whole rows of this length as the slice holds.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, shape: [values.len() / columns, columns], strides: [columns as isize, 1] }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// Sets `result`, row by row, to `a` × `b` plus `keep` times what it held.
pub(crate) fn multiply(a: View<'_>, b: View<'_>, keep: f32, result: &mut [f32]) {
    let [rows, inner] = a.shape;
    let columns = b.shape[1];
    assert!(b.shape[0] == inner && result.len() == rows * columns);
    let (left, [a_row, a_column]) = (a.values.as_ptr(), a.strides);
    let (right, [b_row, b_column]) = (b.values.as_ptr(), b.strides);
    let (out, out_row) = (result.as_mut_ptr(), columns as isize);
    // SAFETY: a view's shape and strides stay within its slice, and the result's size was just checked.
    unsafe { sgemm(rows, inner, columns, 1.0, left, a_row, a_column, right, b_row, b_column, keep, out, out_row, 1) };
}

/// Adds each term to its sum.
#[inline(always)]
pub(crate) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
