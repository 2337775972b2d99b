//! Reading files.

mod ahead;
mod file;
mod mapped;
mod sigbus;

pub(crate) use ahead::{Producer, ReadAhead};
pub(crate) use file::{Chunk, Fetching, InFile};
