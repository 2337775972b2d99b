//! One generation of one tile, written once over a small vector trait, and the choice of instruction
//! set. Nothing here knows of files or threads.

mod circuit;
mod flat;
mod limit;
mod pack;
mod patch;
mod philox;
mod simd;
mod square;
mod tile;

pub(crate) use circuit::CompiledRule;
pub(crate) use patch::{Brick, Patch, PatchStep, STEP};
pub(crate) use philox::Random;
pub use simd::Kernel;
pub(crate) use tile::{Fence, LINE_WORDS, Selection, Shape, Tile};
