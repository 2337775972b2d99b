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

use super::MOST_WORDS;
use crate::step::kernel::{Kernel, Patch, STEP, TIER_SLABS};
use crate::step::pass::changes::{ChangeMap, eight, span};
use std::ops::Range;

/// The columns of squares that a patch makes. It reads one more on either side.
pub(super) const OWN_SQUARES: usize = 6;

/// The time that a patch takes beyond that of its own rows, in rows. Seven of them are the margins that are stepped.
const EXTRA_ROWS: usize = 10;

/// The patches of one tier.
#[derive(Default)]
pub(in crate::step::pass) struct Cover {
    pub(super) patches: Vec<Patch>,
    /// Whether any of the changes is in the last two slabs, and so disturbs the tier below.
    pub(super) reaches_below: bool,
    /// The number of slabs that the step makes.
    height: u16,
    by_height: [Vec<Patch>; TIER_SLABS],
}

/// What must hold of the patches in a tier's bundles.
#[derive(Clone, Copy)]
pub(super) enum Arrangement {
    Any,
    LeftToRight,
    /// They go from left to right, and all have the same rows.
    Level,
}

impl Cover {
    /// Places the patches for a step that makes `height` slabs, within the tile's `columns`.
    ///
    /// The slabs of `changes` are one lower than those that the step makes. The two slabs above them are the last two
    /// of `above`.
    pub fn place(
        &mut self,
        changes: &ChangeMap<'_>,
        above: &ChangeMap<'_>,
        height: usize,
        columns: &Range<i64>,
        kernel: Kernel,
    ) {
        self.patches.clear();
        self.height = height as u16;
        let marked = span(changes.marked(), above.marked());
        // An empty map is not read, since it is far from the cache.
        let (above, last_two) = if above.is_empty() { (changes, 0) } else { (above, 0b11 << (height - 2)) };
        let [here, above] = [changes.columns(), above.columns()];
        let marks_above = |first: usize| eight(above, first) & (0x0101_0101_0101_0101 * u64::from(last_two));

        // With a bit for each column that has a mark, one test nearly always finds the next.
        let mut has_mark = [0; 8 * MOST_WORDS / 64 + 2];
        let words = marked.start / 64..marked.end.div_ceil(64);
        let [here_on, above_on] = [here, above].map(|columns| &columns[64 * words.start..]);
        kernel.pack_any(here_on, (above_on, last_two), &mut has_mark[words]);
        let has_mark: &[u8] = bytemuck::cast_slice(&has_mark);

        // A map's columns are numbered from 1, so those that a patch sees start at the number of its first own square.
        let mut uncovered = columns.start as usize / 8;
        let mut column = uncovered.max(marked.start);
        let mut all_seen = 0;
        while column < marked.end {
            let marks = eight(has_mark, column / 8) >> (column % 8);
            if marks == 0 {
                column += 64 - column % 8;
                continue;
            }
            let square = (column + marks.trailing_zeros() as usize).saturating_sub(2).max(uncovered);
            let width = (columns.end as usize).saturating_sub(8 * square).min(8 * OWN_SQUARES);
            if width == 0 {
                break;
            }
            // There is a bit for each slab that the step sees, and then one for each that it must make.
            let seen = any_byte(eight(here, square)) << 2 | any_byte(marks_above(square)) >> (height - 2);
            let disturbed = (seen | seen >> 1 | seen >> 2) & ((1 << height) - 1);
            let [top, bottom] = [disturbed.trailing_zeros() as u16, disturbed.ilog2() as u16];
            self.patches.push(Patch {
                square: square as u16,
                width: width as u16,
                top,
                slabs: bottom + 1 - top,
            });
            all_seen |= seen;
            uncovered = square + OWN_SQUARES;
            column = uncovered;
        }
        self.reaches_below = all_seen >> height != 0;
    }

    /// Arranges the patches in bundles of `width`. The last bundle is filled up with patches that make nothing, and
    /// each patch grows as tall as the tallest in its bundle.
    pub(super) fn bundle(&mut self, width: usize, arrangement: Arrangement) {
        match arrangement {
            _ if self.patches.is_empty() => return,
            Arrangement::Level => self.level(),
            _ if self.patches.len() < width => self.spread(width),
            Arrangement::LeftToRight => {}
            Arrangement::Any => self.sort(),
        }
        let filler = Patch { width: 0, ..self.patches[self.patches.len() - 1] };
        self.patches.resize(self.patches.len().next_multiple_of(width), filler);
        for bundle in self.patches.chunks_exact_mut(width) {
            let slabs = bundle.iter().fold(0, |tallest, patch| patch.slabs.max(tallest));
            for patch in bundle {
                *patch = Patch { top: patch.top.min(self.height - slabs), slabs, ..*patch };
            }
        }
    }

    /// Puts the tallest patches first, so that those in a bundle are alike.
    fn sort(&mut self) {
        for patch in self.patches.drain(..) {
            self.by_height[TIER_SLABS - usize::from(patch.slabs)].push(patch);
        }
        for patches in self.by_height.iter_mut().filter(|patches| !patches.is_empty()) {
            self.patches.append(patches);
        }
    }

    fn level(&mut self) {
        let top = self.patches.iter().map(|patch| patch.top).min().unwrap_or(0);
        let end = self.patches.iter().map(|patch| patch.top + patch.slabs).max().unwrap_or(0);
        for patch in &mut self.patches {
            *patch = Patch { top, slabs: end - top, ..*patch };
        }
    }

    /// Cuts a few patches into the shortest pieces that one bundle of `width` can hold. Their order is kept.
    fn spread(&mut self, width: usize) {
        let fits = |slabs: u16| {
            let mut counts = self.patches.iter().map(|patch| patch.slabs.div_ceil(slabs));
            usize::from(counts.clone().sum::<u16>()) <= width
                && counts.all(|count| count * slabs <= self.height)
        };
        let Some(slabs) = (1..self.height).find(|slabs| fits(*slabs)) else { return };
        let pieces = &mut self.by_height[0];
        for patch in self.patches.drain(..) {
            let count = patch.slabs.div_ceil(slabs);
            let top = patch.top.min(self.height - count * slabs);
            pieces.extend((0..count).map(|piece| Patch { top: top + piece * slabs, slabs, ..patch }));
        }
        std::mem::swap(&mut self.patches, pieces);
    }

    /// Returns the words that a step computes for the patches, in all its generations.
    pub(super) fn words_stepped(&self) -> u64 {
        let rows = |patch: &Patch| STEP * usize::from(patch.slabs) + STEP - 1;
        (STEP * self.patches.iter().filter(|patch| patch.width > 0).map(rows).sum::<usize>()) as u64
    }

    /// Returns the cells that the patches make in bundles of `width`, with more for their margins and their
    /// bookkeeping.
    pub fn weight(&mut self, width: usize) -> usize {
        // Many patches fill their bundles well enough.
        if self.patches.len() < width {
            self.bundle(width, Arrangement::Any);
        }
        let rows = |patch: &Patch| STEP * usize::from(patch.slabs) + EXTRA_ROWS;
        8 * OWN_SQUARES * self.patches.iter().map(rows).sum::<usize>()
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the first square, the top and the height of each patch that covers some marks, in bundles of four.
    fn patches(marks: &[(usize, u64)]) -> Vec<[u16; 3]> {
        let mut memory = vec![0; ChangeMap::words(16)];
        let mut changes = ChangeMap::new(&mut memory);
        marks.iter().for_each(|(square, slabs)| changes.mark(1 + square, *slabs));
        let mut cover = Cover::default();
        cover.place(&changes, &ChangeMap::default(), TIER_SLABS, &(0..1024), Kernel::best());
        cover.bundle(4, Arrangement::Any);
        let made = cover.patches.iter().filter(|patch| patch.width > 0);
        made.map(|patch| [patch.square, patch.top, patch.slabs]).collect()
    }

    #[test]
    fn patches_are_as_short_as_their_changes_allow_and_the_tall_ones_share_a_bundle() {
        let tall = [10, 30, 50, 70].map(|square| (square, 0b10010));
        let expected = [[9, 1, 6], [29, 1, 6], [49, 1, 6], [69, 1, 6], [19, 2, 3]];
        assert_eq!(patches(&[&tall[..], &[(20, 0b100)]].concat()), expected);
    }

    #[test]
    fn a_lone_patch_is_spread_over_the_words_of_a_vector() {
        assert_eq!(patches(&[(5, 0b110)]), [[4, 1, 1], [4, 2, 1], [4, 3, 1], [4, 4, 1]]);
    }
}
