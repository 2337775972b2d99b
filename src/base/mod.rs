//! What every other part shares. It knows nothing of boards, files or flags.

pub(crate) mod bits;
pub(crate) mod crc;
pub(crate) mod error;
pub(crate) mod geometry;
pub(crate) mod meter;
pub(crate) mod rule;
pub(crate) mod sync;
pub(crate) mod team;
pub(crate) mod wording;
pub(crate) mod words;
