//! Which instruction sets the processor has, and entering one.
#![allow(unsafe_code)]

#[cfg(target_arch = "aarch64")]
use super::neon;
use super::portable;
use super::vector::{SimdOp, Vector};
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512};
use crate::base::Error;
use std::fmt;
use std::str::FromStr;

/// An instruction set that this processor has: `avx512`, `avx2`, `neon` or `portable`. All give the same
/// cells.
///
/// ```
/// let kernel: rowlife::Kernel = "portable".parse()?;
/// assert!(rowlife::Kernel::available().contains(&kernel));
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Isa);

/// An instruction set, numbered by the words in its vectors. A value exists only if the processor supports that set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512 = 8,
    #[cfg(target_arch = "x86_64")]
    Avx2 = 4,
    #[cfg(target_arch = "aarch64")]
    Neon = 2,
    Portable = 1,
}

impl Kernel {
    pub(crate) const PORTABLE: Self = Self(Isa::Portable);

    /// Returns the kernels that this processor can run, fastest first.
    pub fn available() -> Vec<Kernel> {
        Self::supported().collect()
    }

    /// Returns the fastest kernel that this processor can run.
    pub fn best() -> Kernel {
        Self::supported().next().unwrap_or(Self::PORTABLE)
    }

    fn supported() -> impl Iterator<Item = Kernel> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            avx512::is_supported().then_some(Isa::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::is_supported().then_some(Isa::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::is_supported().then_some(Isa::Neon),
            Some(Isa::Portable),
        ];
        candidates.into_iter().flatten().map(Kernel)
    }

    /// Returns the name that `--kernel` takes.
    pub fn name(self) -> &'static str {
        self.0.into()
    }

    /// Returns the updates a second that one core of a recent server reaches with Life, roughly.
    pub(crate) fn typical_rate(self) -> f64 {
        if self.words() == 8 { 3e11 } else { 3e10 * self.words() as f64 }
    }

    /// Returns the time that a row of a patch takes, divided by the time that sweeping its own 48 cells would take.
    /// Wide vectors speed up a sweep more than they do the bookkeeping around a patch.
    pub(crate) fn patch_price(self) -> f64 {
        if self.words() == 8 { 2.4 } else { 1.6 }
    }

    /// Returns the number of words in one vector.
    #[inline]
    pub(crate) fn words(self) -> usize {
        self.0 as usize
    }

    /// Runs `op` on this kernel's vectors. Only this file enters an instruction set.
    #[inline]
    pub(in crate::step::kernel) fn run<O: SimdOp>(self, op: O) -> O::Output {
        match self.0 {
            // SAFETY: an `Isa` is only made by `supported`, which asks the processor.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => unsafe { avx512::run(op) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => unsafe { avx2::run(op) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Isa::Neon => unsafe { neon::run(op) },
            Isa::Portable => portable::run(op),
        }
    }

    /// Runs an `op` that counts many bits, with an instruction for that if the processor has one.
    #[inline]
    pub(in crate::step::kernel) fn run_counting_bits<O: SimdOp>(self, op: O) -> O::Output {
        #[cfg(target_arch = "x86_64")]
        if self.0 == Isa::Avx512 && avx512::counts_bits() {
            // SAFETY: the processor has been asked for both.
            return unsafe { avx512::run_counting_bits(op) };
        }
        self.run(op)
    }

    /// Lets the compiler vectorise plain loops with this instruction set. Mark `work`, and what it
    /// calls, `inline(always)`.
    pub(crate) fn vectorise<T>(self, work: impl FnOnce() -> T) -> T {
        struct Plain<F>(F);
        impl<T, F: FnOnce() -> T> SimdOp for Plain<F> {
            type Output = T;
            #[inline(always)]
            fn run<V: Vector>(self) -> T {
                (self.0)()
            }
        }
        self.run(Plain(work))
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::supported().find(|kernel| kernel.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::supported().map(Kernel::name).collect();
            Error::usage(format!("this processor has no kernel `{name}`; it can run {}", names.join(", ")))
        })
    }
}
