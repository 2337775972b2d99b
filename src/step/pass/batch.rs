//! A batch of rows on its way from group to group.
//!
//! Each strip has its own [`Slab`]s, so that threads can work on strips at the same time. A slab is as wide as the
//! strip's tile, and [`halos`](super::halos) fills in the columns that are not the strip's own.

use super::changes::ChangeMap;
use super::halos::{HaloPiece, cut_halos};
use super::patches::SlabTotals;
use super::strips::Strip;
use crate::base::unpoison;
use crate::step::kernel::{Brick, STEP};
use crate::step::rows::RowsMut;
use std::sync::{RwLock, RwLockWriteGuard};

/// Eight rows of a strip. A group that steps patches does not copy a slab: it keeps it, and hands on an older one.
#[derive(Default)]
pub(super) struct Slab<'a> {
    /// The cells, as bricks. After the last group they are plain rows.
    pub cells: &'a mut [u64],
    /// If the pass is measured, the bricks of the generation before, and then the [`SlabTotals`]. Those bricks are
    /// valid only in the strip's own quiet squares. Elsewhere they may hold anything, as long as the totals agree
    /// with them.
    pub odd: &'a mut [u64],
    /// Whether the totals have been worked out. That waits until patches need them.
    pub has_totals: bool,
    /// Whether this group may have changed any column that a halo shares.
    pub is_touched: bool,
}

impl Slab<'_> {
    /// Records that any of the cells may have changed.
    pub fn touch_all(&mut self) {
        self.is_touched = true;
        self.has_totals = false;
    }

    /// Brings the totals into the cache, in a strip of `words` words.
    pub fn fetch_totals(&mut self, words: usize) {
        for rows in odd_parts(self.odd, words).1.as_flattened() {
            std::hint::black_box(rows[0]);
        }
    }
}

/// Returns the bricks of a slab of `words` words. Its memory may be longer.
#[inline(always)]
pub(super) fn bricks(memory: &mut [u64], words: usize) -> &mut [Brick] {
    &mut memory.as_chunks_mut().0[..words]
}

/// Returns the bricks and the totals in the `odd` memory of a slab of `words` words.
#[inline(always)]
pub(super) fn odd_parts(odd: &mut [u64], words: usize) -> (&mut [Brick], &mut SlabTotals) {
    let (bricks, totals) = odd.as_chunks_mut().0.split_at_mut(words);
    (bricks, bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(totals)))
}

/// One strip of a batch.
#[derive(Default)]
pub(super) struct StripBatch<'a> {
    pub slabs: Vec<Slab<'a>>,
    /// The changes in each tier of the slabs, if the pass may skip.
    pub changes: Vec<ChangeMap<'a>>,
    /// The time that patches would take over those changes, where a sweep takes 1, if any of the rows are needed.
    pub share_of_sweep: Option<f64>,
}

pub(super) struct Batch<'a> {
    strips: &'a [Strip],
    halos: Vec<HaloPiece>,
    parts: Vec<RwLock<StripBatch<'a>>>,
}

impl<'a> Batch<'a> {
    pub fn new(strips: &'a [Strip], wraps_x: bool, part: impl FnMut(&Strip) -> StripBatch<'a>) -> Self {
        let parts = strips.iter().map(part).map(RwLock::new).collect();
        Self { strips, halos: cut_halos(strips, wraps_x), parts }
    }

    /// Locks one strip for writing.
    pub fn strip_mut(&self, index: usize) -> RwLockWriteGuard<'_, StripBatch<'a>> {
        unpoison(self.parts[index].write())
    }

    /// Brings every halo up to date, once all the strips have left a group.
    pub fn refill_halos(&self) {
        let mut parts: Vec<_> = (0..self.parts.len()).map(|index| self.strip_mut(index)).collect();
        let is_touched: Vec<bool> =
            parts.iter().map(|part| part.slabs.iter().any(|slab| slab.is_touched)).collect();
        for piece in self.halos.iter().filter(|piece| is_touched[piece.owner] || is_touched[piece.strip]) {
            piece.refill(&mut parts);
        }
    }

    /// Copies whole rows out of the strips after the last group, starting at row `first` of the batch.
    pub fn get(&self, first: usize, mut rows: RowsMut<'_>) {
        for (strip, part) in self.strips.iter().zip(&self.parts) {
            let part = unpoison(part.read());
            let own = strip.own_words();
            for (y, to) in (first..).zip(rows.iter_mut()) {
                let from = &part.slabs[y / STEP].cells[y % STEP * strip.shape.words()..];
                to[strip.own.start / 64..][..own.len()].copy_from_slice(&from[own.clone()]);
            }
        }
    }
}
