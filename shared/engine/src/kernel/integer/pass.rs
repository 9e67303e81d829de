//! The forward pass, written once for any vector of integers.
//!
//! Every function here needs a CPU with the instructions of `V`, and [`Sums`] whose views are as long as a row of the
//! weights. Each is inlined into a kernel's entry point, which enables those instructions.

use super::layout::{Line, NodeSums, Order, Pieces, SECOND, Weights};
use super::regions::RegionCache;
use crate::kernel::Change;
use crate::network::Incremental;

/// The greatest activation of the first layer.
pub(super) const CEILING: i16 = (Incremental::CEILINGS[0] * Incremental::FINE_STEPS) as i16;

/// A register of 16, 32 or 64 bytes. Every method needs the instructions behind it.
pub(super) trait Integers: Copy {
    /// How many of these make a cache line.
    const PER_LINE: usize = size_of::<Line>() / size_of::<Self>();

    /// The order in which [`Self::second_layer`] reads its weights.
    const ORDER: Order = Order::ByGroup;

    unsafe fn zero() -> Self;
    /// In lanes of 16 bits, which wrap around.
    unsafe fn add(self, other: Self) -> Self;
    unsafe fn subtract(self, other: Self) -> Self;
    /// Holds the lanes of both within 0 and [`CEILING`], and gives their products in units of 8,192, rounded. A negative
    /// number may stand for 0, which saves holding the second factor above it.
    unsafe fn multiply(self, other: Self) -> Self;
    /// The 16-bit lanes of both, which are at most 127, as bytes from 0 up, in the order of [`super::layout::source_of`].
    unsafe fn pack(self, next: Self) -> Self;
    /// The second layer's sums in one `set`, from the first layer's sums of the side to move and of its opponent.
    unsafe fn second_layer(weights: &Weights, cache: &mut RegionCache, set: usize, views: [*const Line; 2])
    -> NodeSums;
}

/// A board, and the first layer's sums for it: White's view, and then Black's.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub board: *mut Pieces,
    pub lines: *mut Line,
}

/// Takes the first square out of a set, and gives White's row of what stands there. An empty set gives a row of zeros.
#[inline(always)]
fn take_row(squares: &mut u64, board: &Pieces) -> u8 {
    let square = (*squares | 1 << 63).trailing_zeros();
    *squares &= squares.wrapping_sub(1);
    let has = |set: u64| (set >> square & 1) as u8;
    4 * square as u8 + has(board.black) * Change::OPPONENT + has(board.kings) * Change::KING
}

/// Adds one row to both views' sums, and subtracts some.
#[inline(always)]
unsafe fn change<V: Integers, const REMOVED: usize>(
    weights: &Weights,
    [before, after]: [*mut Line; 2],
    added: u8,
    removed: [u8; REMOVED],
) {
    let vectors = weights.lines * V::PER_LINE;
    let [before, after] = [before.cast::<V>(), after.cast::<V>()];
    let views = |row: u8| {
        let start = |row: u8| weights.rows.as_ptr().wrapping_add(usize::from(row) * weights.lines).cast::<V>();
        [start(row), start(weights.turned_rows[usize::from(row)])]
    };
    let added = views(added);
    let removed = removed.map(views);
    for vector in 0..vectors {
        for view in 0..2 {
            // SAFETY: see the module's contract. There are 256 rows.
            unsafe {
                let mut sum = (*before.add(view * vectors + vector)).add(*added[view].add(vector));
                for row in removed {
                    sum = sum.subtract(*row[view].add(vector));
                }
                *after.add(view * vectors + vector) = sum;
            }
        }
    }
}

/// Makes the sums of a `board` from those of another.
#[inline(always)]
pub(super) unsafe fn update<V: Integers>(weights: &Weights, before: Sums, after: Sums, board: &Pieces) {
    // SAFETY: see the module's contract.
    unsafe {
        let old = *before.board;
        *after.board = *board;
        let differences = old.differences(board);
        let mut added = differences & (board.white | board.black);
        let mut removed = differences & (old.white | old.black);
        let mut lines = [before.lines, after.lines];
        if added & added.wrapping_sub(1) | removed & removed.wrapping_sub(1) == 0 {
            return change::<V, 1>(weights, lines, take_row(&mut added, board), [take_row(&mut removed, &old)]);
        }
        while added | removed != 0 {
            let rows = [take_row(&mut removed, &old), take_row(&mut removed, &old), take_row(&mut removed, &old)];
            change::<V, 3>(weights, lines, take_row(&mut added, board), rows);
            lines[0] = after.lines;
        }
    }
}

/// The `vector`th of the first layer's products, from the sums of the side to move and of its opponent.
#[inline(always)]
pub(super) unsafe fn products<V: Integers>([own, other]: [*const Line; 2], vector: usize) -> V {
    let first = vector + vector / V::PER_LINE * V::PER_LINE;
    let [own, other] = [own.cast::<V>(), other.cast::<V>()];
    // SAFETY: see the module's contract.
    unsafe {
        let of_own = (*own.add(first)).multiply(*own.add(first + V::PER_LINE));
        of_own.pack((*other.add(first)).multiply(*other.add(first + V::PER_LINE)))
    }
}

/// [`update`], and then the output in one `view`.
#[inline(always)]
pub(super) unsafe fn evaluate<V: Integers>(
    weights: &Weights,
    cache: &mut RegionCache,
    &[before, after]: &[Sums; 2],
    board: &Pieces,
    view: usize,
) -> i32 {
    let [own, other] = if view == 0 { [board.white, board.black] } else { [board.black, board.white] };
    let counts =
        [own & !board.kings, own & board.kings, other & !board.kings, other & board.kings].map(u64::count_ones);
    let set = Incremental::set(weights.board, (own | other).count_ones());
    let later = &weights.sets[set];
    // SAFETY: see the module's contract.
    let sums = unsafe {
        update::<V>(weights, before, after, board);
        let [own, other] = [view, 1 - view].map(|view| after.lines.add(view * weights.lines).cast_const());
        V::second_layer(weights, cache, set, [own, other])
    };
    let mut output = later.output_bias;
    for node in 0..SECOND {
        output += (sums.0[node] >> 5).clamp(0, 4096) * later.output_weights[node];
    }
    output + (0..4).map(|piece| counts[piece] as i32 * later.count_weights[piece]).sum::<i32>()
}

/// One kernel's entry points. They are unsafe to call on a CPU without its instructions.
#[derive(Clone, Copy)]
pub(super) struct Routines {
    pub order: Order,
    pub update: unsafe fn(&Weights, Sums, Sums, &Pieces),
    pub evaluate: unsafe fn(&Weights, &mut RegionCache, &[Sums; 2], &Pieces, usize) -> i32,
}

/// The [`Routines`] of one vector type and its CPU features.
macro_rules! routines {
    ($vector:ty $(, $features:literal)?) => {{
        use $crate::kernel::integer::pass::{self, Routines, Sums};
        use $crate::kernel::integer::layout::{Pieces, Weights};
        use $crate::kernel::integer::regions::RegionCache;

        $(#[target_feature(enable = $features)])?
        unsafe fn update(weights: &Weights, before: Sums, after: Sums, board: &Pieces) {
            // SAFETY: the caller keeps the contract of `pass`.
            unsafe { pass::update::<$vector>(weights, before, after, board) }
        }

        $(#[target_feature(enable = $features)])?
        unsafe fn evaluate(weights: &Weights, cache: &mut RegionCache, sums: &[Sums; 2], board: &Pieces, view: usize) -> i32 {
            // SAFETY: as above.
            unsafe { pass::evaluate::<$vector>(weights, cache, sums, board, view) }
        }

        Routines { order: <$vector as pass::Integers>::ORDER, update, evaluate }
    }};
}
pub(super) use routines;
