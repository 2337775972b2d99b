//! Writing files and pipes.

mod behind;
mod direct;
mod file;

pub(crate) use behind::WriteBehind;
