//! What every other part shares. It knows nothing of boards, files or flags.

pub(crate) mod bits;
pub(crate) mod crc;
pub(crate) mod error;
pub(crate) mod escape;
pub(crate) mod geometry;
pub(crate) mod message;
pub(crate) mod meter;
pub(crate) mod rule;
pub(crate) mod serial;
pub(crate) mod threads;
