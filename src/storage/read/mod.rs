//! Reading files and pipes.

mod ahead;
mod file;
mod mapped;
mod pipe;

pub(crate) use ahead::{Producer, ReadAhead};
pub(crate) use file::{Chunk, InFile};
pub(crate) use pipe::Pipe;
