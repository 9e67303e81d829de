//! The network's arithmetic, on whichever vector instructions the CPU has.
//!
//! All kernels compute the same operations in the same order, and so give the same bits. In a layered network:
//!
//! - The first layer is a sum of 32-bit integers in units of 2⁻¹⁸, which is exact however it is updated.
//! - Each later node keeps four `f32` sums. Input `i` goes into sum `i % 4` by a fused multiply-add, the bias starts
//!   sum 0, and the node's value is `(s0 + s1) + (s2 + s3)`.
//! - tanh is a rational function, within 2·10⁻⁶ of the true one.
//! - The output is truncated to units of 2⁻¹⁸, and the piece difference's term is added as an integer.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dense;
mod forward;
mod integer;
mod layers;
mod memory;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod vectorised;

use std::fmt;

pub(crate) use dense::{Dense, RowBuffer};
pub(crate) use integer::{IntegerLayers, Pieces};
pub(crate) use layers::{BATCH, Layers, PLIES};
pub(crate) use memory::{SharedLine, SharedLines, prefetch};
pub use vectorised::Vectorised;

/// An implementation of the network's arithmetic that this CPU can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

/// Only [`Kernel::available`] makes these, after it has asked the CPU. The `unsafe` calls rely on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Portable,
    /// The portable code, compiled with the instruction that spares it a library call for each multiply-add.
    #[cfg(target_arch = "x86_64")]
    PortableFma,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

/// `BLONDIE_KERNEL` names a kernel that this CPU does not have.
#[derive(Debug, thiserror::Error)]
#[error("BLONDIE_KERNEL is {name:?}, but this CPU has only: {available}")]
pub struct KernelError {
    name: String,
    available: String,
}

impl Kernel {
    /// The kernels that this CPU can run, slowest first. Two may share a name.
    pub fn available() -> Vec<Self> {
        let mut found = vec![Instructions::Portable];
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("fma") {
            found.push(Instructions::PortableFma);
            if is_x86_feature_detected!("avx2") {
                found.push(Instructions::Avx2);
                found.extend(is_x86_feature_detected!("avx512f").then_some(Instructions::Avx512));
            }
        }
        #[cfg(target_arch = "aarch64")]
        found.extend(std::arch::is_aarch64_feature_detected!("neon").then_some(Instructions::Neon));
        found.into_iter().map(Self).collect()
    }

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self(Instructions::Portable))
    }

    /// The kernel that the variable `BLONDIE_KERNEL` names, or else the best.
    pub fn from_env() -> Result<Self, KernelError> {
        let name = std::env::var("BLONDIE_KERNEL").unwrap_or_default().trim().to_ascii_lowercase();
        let wanted =
            |kernel: &Self| matches!(&*name, "" | "auto") || kernel.name() == name.replace("portable", "scalar");
        Self::available().into_iter().rfind(wanted).ok_or_else(|| {
            let mut names: Vec<_> = Self::available().into_iter().map(Self::name).collect();
            names.dedup();
            KernelError { name, available: names.join(", ") }
        })
    }

    /// `scalar`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        self.routines().name
    }

    /// For benchmarks: evaluates full batches with no search, and gives the multiply-adds of their dense layers.
    pub fn exercise(self, genome: &crate::network::Genome) -> u64 {
        const BATCHES: usize = 20_000;
        let mut layers = Layers::new(self, genome.architecture());
        layers.load(genome);
        let changes: [Change; BATCH] =
            std::array::from_fn(|leaf| Change { placed: [leaf as u8, 50], lifted: [100, 120], ..Change::NONE });
        (0..BATCHES).for_each(|_| layers.evaluate(0, &changes, std::hint::black_box(&mut [0; BATCH])));
        (BATCHES * BATCH * layers.widths.windows(2).map(|pair| pair[0] * pair[1]).sum::<usize>()) as u64
    }

    /// For benchmarks: does nothing but independent multiply-adds, and gives how many.
    pub fn saturate(self) -> u64 {
        // SAFETY: a `Kernel` exists only for instructions that the CPU has.
        unsafe { (self.routines().saturate)() }
    }

    fn routines(self) -> Routines {
        match self.0 {
            Instructions::Portable => portable::ROUTINES,
            #[cfg(target_arch = "x86_64")]
            Instructions::PortableFma => portable::with_fma::ROUTINES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => avx2::ROUTINES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => avx512::ROUTINES,
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => neon::ROUTINES,
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What a move does to the first layer's sums, as rows of [`Layers`]. A blank row is cheaper than a branch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    /// To add: the piece where it arrives, and that of a reply.
    pub placed: [u8; 2],
    /// To subtract: the piece where it was, and a victim or the piece of a reply.
    pub lifted: [u8; 2],
    /// The victims' side's part of their rows.
    pub side: u8,
    pub further_victims: u64,
    pub kings: u64,
}

impl Change {
    /// A row's index is four times the square's, plus these for a king and for an opponent's piece.
    pub const KING: u8 = 1;
    pub const OPPONENT: u8 = 2;
    /// No board has a square at bit 63, so the last rows are zero.
    pub const NONE: Self = Self { placed: [u8::MAX; 2], lifted: [u8::MAX; 2], side: 0, further_victims: 0, kings: 0 };

    /// The row of the first of `victims`, or a blank one if there is none.
    #[inline(always)]
    pub fn victim_row(victims: u64, side: u8, kings: u64) -> u8 {
        let square = (victims | 1 << 63).trailing_zeros() as u8;
        4 * square + side + (kings >> square & 1) as u8 * Self::KING
    }
}

/// One kernel's entry points. They are unsafe to call on a CPU without its instructions.
#[derive(Clone, Copy)]
struct Routines {
    name: &'static str,
    lanes: usize,
    descend: unsafe fn(&mut Layers, usize, &Change),
    evaluate: unsafe fn(&mut Layers, usize, &[Change], &mut [i32]),
    multiply: unsafe fn(&mut Dense, &mut RowBuffer, &mut RowBuffer),
    saturate: unsafe fn() -> u64,
}

/// Defines `ROUTINES`: the generic code in [`forward`], compiled for one vector type and its CPU features.
macro_rules! routines {
    ($name:literal, $vector:ty $(, $features:literal)?) => {
        pub(in crate::kernel) const ROUTINES: $crate::kernel::Routines = {
            use $crate::kernel::{Change, Dense, Layers, Routines, RowBuffer, dense, forward};

            $(#[target_feature(enable = $features)])?
            unsafe fn descend(layers: &mut Layers, ply: usize, change: &Change) {
                // SAFETY: the caller has checked that the CPU has the vector type's instructions.
                unsafe { forward::descend::<$vector>(layers, ply, change) }
            }

            $(#[target_feature(enable = $features)])?
            unsafe fn evaluate(layers: &mut Layers, ply: usize, changes: &[Change], scores: &mut [i32]) {
                // SAFETY: as above.
                unsafe { forward::evaluate::<$vector>(layers, ply, changes, scores) }
            }

            $(#[target_feature(enable = $features)])?
            unsafe fn multiply(matrix: &mut Dense, inputs: &mut RowBuffer, outputs: &mut RowBuffer) {
                // SAFETY: as above.
                unsafe { dense::multiply::<$vector>(matrix, inputs, outputs) }
            }

            $(#[target_feature(enable = $features)])?
            unsafe fn saturate() -> u64 {
                // SAFETY: as above.
                unsafe { forward::saturate::<$vector>() }
            }

            Routines { name: $name, lanes: <$vector as forward::Vector>::LANES, descend, evaluate, multiply, saturate }
        };
    };
}
use routines;
