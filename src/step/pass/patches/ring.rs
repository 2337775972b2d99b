//! The rows that a group holds while it steps patches.
//!
//! A *slab* is eight rows of a strip, and a *brick* is one word of each of those rows, which fills a cache line. The
//! slabs are kept in a ring, so that a new one takes the place of the oldest.

use crate::step::kernel::{Brick, Patch, STEP};
use crate::step::pass::tally::GenerationTally;

/// The bytes of each row that a patch makes. It reads one more on either side.
pub const OWN_BYTES: usize = 6;

/// The slabs that a patch makes. It reads one more above them and one below.
pub const OWN_SLABS: usize = 6;

/// The words of cells that a patch makes.
pub const OWN_WORDS: usize = OWN_BYTES * OWN_SLABS;

/// The number of earlier rows that a step needs.
pub const KEPT_ROWS: usize = 2 * STEP;

/// Returns the number of patches that cover a strip of `words` words.
pub fn patches_across(words: usize) -> usize {
    (8 * words).div_ceil(OWN_BYTES)
}

/// Returns the number of slabs in the ring of a group that takes `steps` steps.
pub fn ring_slabs(steps: usize) -> usize {
    steps + OWN_SLABS + 1
}

/// Returns the words in a ring. A spare brick in each slab keeps the bricks of a patch out of each other's place in
/// the cache.
pub fn ring_words(steps: usize, words: usize) -> usize {
    ring_slabs(steps) * (words + 1) * STEP
}

/// Returns the most bytes that a group may keep for undoing its steps. It goes back to sweeping if it needs more.
pub fn most_undo_bytes(steps: usize, words: usize) -> usize {
    (steps + OWN_SLABS) * words.max(32) * size_of::<Brick>() / 4
}

/// Estimates the bytes that a group needs outside its window: for undoing steps, and for each slab's changes and
/// totals.
pub fn bytes_beside_ring(steps: usize, words: usize, is_measured: bool) -> usize {
    let totals = if is_measured { 2 * STEP * size_of::<GenerationTally>() } else { 0 };
    most_undo_bytes(steps, words) + ring_slabs(steps) * (2 * words + totals)
}

/// Estimates the bytes that a thread needs to step patches: a row of them for each phase, and the kept rows of every
/// step while the window changes its form.
pub fn bytes_of_thread(steps: usize, words: usize, is_measured: bool) -> usize {
    let odd_phase = if is_measured { size_of::<Patch>() } else { 0 };
    let patches = patches_across(words) * (size_of::<(usize, Patch)>() + odd_phase);
    patches + (steps + 1) * KEPT_ROWS * words * size_of::<u64>()
}

pub struct SlabRing<'a> {
    bricks: &'a mut [Brick],
    /// The number of bricks in each slab, which is a power of two.
    words: usize,
}

/// The places in the ring of the eight slabs of a row of patches.
pub type Places = [usize; OWN_SLABS + 2];

impl<'a> SlabRing<'a> {
    pub fn new(memory: &'a mut [u64], words: usize) -> Self {
        Self { bricks: memory.as_chunks_mut().0, words }
    }

    #[inline(always)]
    pub fn slab(&self, place: usize) -> &[Brick] {
        &self.bricks[place * (self.words + 1)..][..self.words]
    }

    #[inline(always)]
    pub fn slab_mut(&mut self, place: usize) -> &mut [Brick] {
        &mut self.bricks[place * (self.words + 1)..][..self.words]
    }

    /// Loads the patch whose own columns start at `byte`. After a slab's last column comes its first.
    #[inline(always)]
    pub fn load(&self, places: &Places, byte: usize, patch: &mut Patch) {
        let left = byte + 8 * self.words - 1;
        let words = [left / 8, left / 8 + 1].map(|word| word & (self.words - 1));
        let shift = 8 * (left % 8);
        for (brick, place) in patch.bricks_mut().iter_mut().zip(places) {
            let slab = self.slab(*place);
            let [low, high] = [slab[words[0]], slab[words[1]]];
            for row in 0..STEP {
                brick[row] = low[row] >> shift | high[row] << 1 << (63 - shift);
            }
        }
    }

    /// Inverts the cells of a brick that are set in `cells`.
    #[inline(always)]
    pub fn flip(&mut self, place: usize, word: usize, cells: &Brick) {
        let brick = &mut self.slab_mut(place)[word];
        *brick = xor(brick, cells);
    }
}

#[inline(always)]
pub fn xor(a: &Brick, b: &Brick) -> Brick {
    let mut sum = *a;
    for row in 0..STEP {
        sum[row] ^= b[row];
    }
    sum
}

/// Returns the columns that are set in any row of a brick.
#[inline(always)]
pub fn any_row(brick: &Brick) -> u64 {
    let mut any = 0;
    for row in brick {
        any |= row;
    }
    any
}

/// Splits a brick of a patch whose own columns start at `byte` into its part in that byte's word, and its part in the
/// next.
#[inline(always)]
pub fn split(brick: &Brick, byte: usize) -> [Brick; 2] {
    let shift = 8 * (byte % 8);
    let mut parts = [*brick; 2];
    for row in 0..STEP {
        parts[0][row] = brick[row] >> 8 << shift;
        parts[1][row] = brick[row] >> 9 >> (63 - shift);
    }
    parts
}

/// Returns the cells that differ between two patches, within the mask `columns`.
#[inline(always)]
pub fn difference_of(a: &Patch, b: &Patch, columns: u64) -> Patch {
    let mut difference = *a;
    for row in 0..64 {
        difference.0[row] = (a.0[row] ^ b.0[row]) & columns;
    }
    difference
}
