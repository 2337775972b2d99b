//! Writing files and pipes.

mod atomic;
mod behind;
mod direct;
mod file;

pub use atomic::AtomicFile;
pub(crate) use behind::WriteBehind;
