//! What every other part shares. It knows nothing of boards, files or flags.

pub(crate) mod bits;
mod crc;
mod error;
mod escape;
mod geometry;
mod message;
mod meter;
mod pace;
mod rule;
mod serial;
mod threads;

pub(crate) use {crc::*, escape::*, meter::*, pace::*, serial::*, threads::*};
pub use {error::*, geometry::*, message::*, rule::*};
