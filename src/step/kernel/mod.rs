//! One generation of one tile or of some small boards, written once over a small vector trait, and the choice of
//! instruction set. Nothing here knows of files or threads.

mod bricks;
mod circuit;
mod fingerprint;
mod flat;
mod limit;
mod pack;
mod patch;
mod philox;
mod prefetch;
mod recount;
mod simd;
mod sliced;
mod square;
mod tile;

pub(crate) use bricks::{Brick, Patch};
pub(crate) use circuit::CompiledRule;
pub(crate) use fingerprint::{fingerprint, key_after, key_at, word_fingerprint};
pub(crate) use patch::{BundleRows, PatchEdges, PatchStep, STEP, TIER_ROWS, TIER_SLABS};
pub(crate) use philox::{Random, RandomBoards};
pub(crate) use prefetch::prefetch;
pub(crate) use recount::Recount;
pub use simd::Kernel;
pub(crate) use simd::{LINE_WORDS, aligned};
pub(crate) use sliced::{ByBoard, Packing, SlicedBoards};
pub(crate) use tile::{Fence, Selection, Shape, Tile};
