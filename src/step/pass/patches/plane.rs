//! The rows that a group holds while it steps patches: a ring of *slabs*, each eight rows of a strip as bricks.

use crate::step::kernel::{Brick, Patch, STEP};
use crate::step::pass::tally::GenerationTally;

/// The bytes of a patch's row that are its own. It has one more on either side.
pub(crate) const OWN_BYTES: usize = 6;

/// The slabs that a patch makes. It has one more above them and one below.
pub(crate) const OWN_SLABS: usize = 6;

/// The rows that a step needs of those before it.
pub(crate) const KEPT_ROWS: usize = 2 * STEP;

/// The patches that cover the width of a strip.
pub(crate) fn patches_across(words: usize) -> usize {
    (8 * words).div_ceil(OWN_BYTES)
}

/// The slabs in the ring of a group that takes some steps.
pub(crate) fn ring_slabs(steps: usize) -> usize {
    steps + OWN_SLABS + 1
}

/// A spare brick in each slab keeps the bricks of a patch out of each other's place in the cache.
pub(crate) fn plane_words(steps: usize, words: usize) -> usize {
    ring_slabs(steps) * (words + 1) * STEP
}

/// The most bytes that a group may keep so as to undo its steps. It goes back to sweeping if it needs more.
pub(crate) fn most_undo_bytes(steps: usize, words: usize) -> usize {
    (steps + OWN_SLABS) * words.max(32) * size_of::<Brick>() / 4
}

/// About all that a group takes beside its window: those, and for each slab its changes and perhaps its totals.
pub(crate) fn bytes_beside_plane(steps: usize, words: usize, is_measured: bool) -> usize {
    let totals = if is_measured { 2 * STEP * size_of::<GenerationTally>() } else { 0 };
    most_undo_bytes(steps, words) + ring_slabs(steps) * (2 * words + totals)
}

/// About all that a thread takes to serve such a group: a row of patches for each phase, and the kept rows of every
/// step while the window changes its form.
pub(crate) fn bytes_of_thread(steps: usize, words: usize, is_measured: bool) -> usize {
    let odd_phase = if is_measured { size_of::<Patch>() } else { 0 };
    let patches = patches_across(words) * (size_of::<(usize, Patch)>() + odd_phase);
    patches + (steps + 1) * KEPT_ROWS * words * size_of::<u64>()
}

pub(crate) struct Plane<'a> {
    bricks: &'a mut [Brick],
    /// Bricks in each slab: a power of two.
    words: usize,
}

/// The places in the ring of the eight slabs of a row of patches.
pub(crate) type Places = [usize; OWN_SLABS + 2];

impl<'a> Plane<'a> {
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

    /// The patch whose own columns start at a byte. After a slab's last column comes its first.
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

    /// Inverts some cells of a brick.
    #[inline(always)]
    pub fn flip(&mut self, place: usize, word: usize, cells: &Brick) {
        let brick = &mut self.slab_mut(place)[word];
        *brick = xor(brick, cells);
    }
}

#[inline(always)]
pub(crate) fn xor(a: &Brick, b: &Brick) -> Brick {
    let mut sum = *a;
    for row in 0..STEP {
        sum[row] ^= b[row];
    }
    sum
}

/// The cells that are set in any row.
#[inline(always)]
pub(crate) fn any_row(brick: &Brick) -> u64 {
    let mut any = 0;
    for row in brick {
        any |= row;
    }
    any
}

/// Splits a brick of a patch whose own columns start at a byte into its parts in that byte's word, and in the next.
#[inline(always)]
pub(crate) fn split(brick: &Brick, byte: usize) -> [Brick; 2] {
    let shift = 8 * (byte % 8);
    let mut parts = [*brick; 2];
    for row in 0..STEP {
        parts[0][row] = brick[row] >> 8 << shift;
        parts[1][row] = brick[row] >> 9 >> (63 - shift);
    }
    parts
}

/// The cells that differ between two patches, in some columns.
#[inline(always)]
pub(crate) fn difference_of(a: &Patch, b: &Patch, columns: u64) -> Patch {
    let mut difference = *a;
    for row in 0..64 {
        difference.0[row] = (a.0[row] ^ b.0[row]) & columns;
    }
    difference
}
