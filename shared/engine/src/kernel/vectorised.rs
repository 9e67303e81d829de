//! Plain Rust, compiled once for each kernel's vector instructions.

#[cfg(target_arch = "x86_64")]
use super::Instructions;
use super::Kernel;

/// Work whose loops the compiler can turn into vector instructions. The compiler never reorders floating-point sums,
/// so the result has the same bits on every kernel.
pub trait Vectorised {
    /// Does the work. This and all that it calls must be `#[inline(always)]`, or they get no wider instructions.
    fn run(self);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2(work: impl Vectorised) {
    work.run();
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn with_avx512(work: impl Vectorised) {
    work.run();
}

impl Kernel {
    /// The kernel that the environment names, or else the best. Whoever has started the work has reported a wrong name.
    pub fn usual() -> Self {
        Self::from_env().unwrap_or_else(|_| Self::best())
    }

    /// Does some work with this kernel's instructions.
    pub fn run(self, work: impl Vectorised) {
        match self.0 {
            // SAFETY: a `Kernel` exists only for instructions that the CPU has.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { with_avx512(work) },
            _ => work.run(),
        }
    }
}
