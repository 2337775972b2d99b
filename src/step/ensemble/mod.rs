//! The engine for small bounded boards, which lie wholly in the cache. It needs no window and no halo of k cells, and it
//! steps many boards at once. Nothing here knows of threads.
//!
//! | Work | File |
//! |---|---|
//! | Advancing boards by a number of generations, without stepping whole cycles | [`advance`](mod@advance) |
//! | Following each board until it repeats, while others take the places of those that do | [`lives`], [`repeats`] |
//! | Standing in for a pass over one board | [`pass`] |
//!
//! All three step the kernel's [`SlicedBoards`](super::kernel::SlicedBoards).

mod advance;
mod lives;
mod pass;
mod repeats;
#[cfg(test)]
mod tests;

pub(crate) use advance::advance_boards;
pub(crate) use lives::{Follower, Following};
pub(crate) use pass::{run_small_pass, small_period};

use crate::base::{Edges, Size};

/// The most words in a small board. Beyond about 320×320 cells a pass wastes little on halos, and gains by skipping.
const MOST_WORDS: u64 = 1600;

/// The fewest rows that a board is counted as having. A flatter board costs nearly as much, because of its halos.
const LEAST_ROWS: u64 = 32;

/// The memory that is enough for any small boards on one thread, apart from what is remembered of their generations.
pub(crate) const SMALL_BYTES: u64 = 4 << 20;

/// Returns whether this engine can take a board.
pub(crate) fn is_small(size: Size, edges: Edges) -> bool {
    let words = size.width.div_ceil(64).saturating_mul(size.height.max(LEAST_ROWS));
    edges != Edges::Grow && !size.is_empty() && words <= MOST_WORDS
}
