//! Placing patches over the squares of a tier that have changed, and their neighbours.
//!
//! Going from left to right, each patch starts at the first square that needs one. It is 48 columns wide, and only as
//! tall as those columns need. Patches are then sorted by height and cut into bundles.
//!
//! ```text
//! · · · · · · · · · · · · · · · ·
//! · o o o - - - · · · · · · · · ·     # changed
//! · o # o o - - · · o o o - - - ·     o beside a change
//! · o # # o - - · · o # o - - - ·     - in a patch all the same
//! · o o o o - - · · o o o - - - ·
//! ```

use crate::step::kernel::{Patch, STEP, TIER_SLABS};
use crate::step::pass::changes::{ChangeMap, eight, span};
use std::ops::Range;

/// The columns of squares that a patch makes. It reads one more on either side.
pub(super) const OWN_SQUARES: usize = 6;

/// The time that a patch takes beyond that of its own rows, in rows. Seven of them are the margins that are stepped.
const EXTRA_ROWS: usize = 10;

/// The patches of one tier.
#[derive(Default)]
pub(super) struct Cover {
    pub patches: Vec<Patch>,
    /// Whether any of the changes is in the last two slabs, and so disturbs the tier below.
    pub reaches_below: bool,
    by_height: [Vec<Patch>; TIER_SLABS],
}

impl Cover {
    /// Places the patches for a step that makes `height` slabs, within the tile's `columns`.
    ///
    /// The slabs of `changes` are one lower than those that the step makes. The two slabs above them are the last two
    /// of `above`.
    #[inline(always)]
    pub fn place(
        &mut self,
        changes: &ChangeMap<'_>,
        above: &ChangeMap<'_>,
        height: usize,
        columns: &Range<i64>,
    ) {
        self.patches.clear();
        let last_two = 0x0101_0101_0101_0101 * (3 << (height - 2));
        let columns_here = changes.columns();
        // An empty map is not read, since it is far from the cache.
        let (columns_above, last_two) =
            if above.is_empty() { (columns_here, 0) } else { (above.columns(), last_two) };
        let marks_above = |first: usize| eight(columns_above, first) & last_two;
        let marked = span(changes.marked(), above.marked());
        let mut all_seen = 0;
        let end = (columns.end as usize).div_ceil(8);
        // In a map, the column that has the number of a square is the one to the left of that square.
        let mut uncovered = columns.start as usize / 8;
        let mut column = uncovered.max(marked.start);
        while column < marked.end {
            let marks = eight(columns_here, column) | marks_above(column);
            if marks == 0 {
                column += 8;
                continue;
            }
            let square = (column + marks.trailing_zeros() as usize / 8).saturating_sub(2).max(uncovered);
            if square >= end {
                break;
            }
            let seen =
                any_byte(eight(columns_here, square)) << 2 | any_byte(marks_above(square)) >> (height - 2);
            let disturbed = (seen | seen >> 1 | seen >> 2) & ((1 << height) - 1);
            all_seen |= seen;
            let top = disturbed.trailing_zeros();
            self.patches.push(Patch {
                width: (columns.end as usize - 8 * square).min(8 * OWN_SQUARES) as u16,
                square: square as u16,
                top: top as u16,
                slabs: (disturbed.ilog2() + 1 - top) as u16,
            });
            uncovered = square + OWN_SQUARES;
            column = uncovered;
        }
        self.reaches_below = all_seen >> height != 0;
    }

    /// Puts the tallest patches first, so that those in a bundle are alike.
    #[inline(always)]
    pub fn sort(&mut self) {
        for patch in self.patches.drain(..) {
            self.by_height[TIER_SLABS - usize::from(patch.slabs)].push(patch);
        }
        for patches in self.by_height.iter_mut().filter(|patches| !patches.is_empty()) {
            self.patches.append(patches);
        }
    }

    /// Gives every patch the same rows.
    pub fn level(&mut self) {
        let top = self.patches.iter().map(|patch| patch.top).min().unwrap_or(0);
        let end = self.patches.iter().map(|patch| patch.top + patch.slabs).max().unwrap_or(0);
        for patch in &mut self.patches {
            *patch = Patch { top, slabs: end - top, ..*patch };
        }
    }

    /// Cuts the patches into shorter ones, if they are too few to fill a bundle of `width`. Their order is kept, and
    /// they stay within a tier of `height` slabs.
    #[inline(always)]
    pub fn spread(&mut self, width: usize, height: usize) {
        let fits = |slabs: u16| {
            let mut counts = self.patches.iter().map(|patch| patch.slabs.div_ceil(slabs));
            usize::from(counts.clone().sum::<u16>()) <= width
                && counts.all(|count| usize::from(count * slabs) <= height)
        };
        let Some(slabs) = (1..5).find(|slabs| fits(*slabs)) else { return };
        let pieces = &mut self.by_height[0];
        for patch in self.patches.drain(..) {
            let count = patch.slabs.div_ceil(slabs);
            let top = patch.top.min(height as u16 - count * slabs);
            pieces.extend((0..count).map(|piece| Patch { top: top + piece * slabs, slabs, ..patch }));
        }
        std::mem::swap(&mut self.patches, pieces);
    }

    /// Makes bundles of `width` patches, within a tier of `height` slabs. The last bundle is filled up with patches
    /// that make nothing, and each patch grows as tall as the tallest in its bundle.
    #[inline(always)]
    pub fn bundle(&mut self, width: usize, height: usize) {
        let Some(&last) = self.patches.last() else { return };
        self.patches.resize(self.patches.len().next_multiple_of(width), Patch { width: 0, ..last });
        for bundle in self.patches.chunks_exact_mut(width) {
            let slabs = bundle.iter().fold(0, |tallest, patch| patch.slabs.max(tallest));
            for patch in bundle {
                *patch = Patch { top: patch.top.min(height as u16 - slabs), slabs, ..*patch };
            }
        }
    }

    /// Returns the words that a step computes for the patches, in all its generations.
    pub fn words_stepped(&self) -> u64 {
        let rows = |patch: &Patch| STEP * usize::from(patch.slabs) + STEP - 1;
        (STEP * self.patches.iter().filter(|patch| patch.width > 0).map(rows).sum::<usize>()) as u64
    }

    /// Returns the cells that the patches make, with more for their margins and their bookkeeping.
    pub fn weight(&self) -> usize {
        self.patches
            .iter()
            .map(|patch| 8 * OWN_SQUARES * (STEP * usize::from(patch.slabs) + EXTRA_ROWS))
            .sum()
    }
}

/// Returns the OR of the bytes of a word.
#[inline(always)]
fn any_byte(mut word: u64) -> u64 {
    for bits in [32, 16, 8] {
        word |= word >> bits;
    }
    word & 0xFF
}
