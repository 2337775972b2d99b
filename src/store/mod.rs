//! Turns cells into bytes, and bytes into cells. It knows nothing of runs.

pub(crate) mod board;
pub mod codec;
pub(crate) mod format;
pub(crate) mod storage;
