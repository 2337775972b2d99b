//! The instruction sets, behind one small trait.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod vector;

pub use dispatch::Kernel;
pub(crate) use vector::{LINE_WORDS, SimdOp, Vector, aligned, exchange, unzip_all, zip_all};
