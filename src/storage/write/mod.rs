//! Writing files and pipes.

mod behind;
mod file;

pub(crate) use behind::WriteBehind;
