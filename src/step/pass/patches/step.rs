//! One step of eight generations, for one row of patches.

use super::changes::{ChangedSquares, mask_of, next_disturbed};
use super::measure::Measuring;
use crate::base::bits::{low_bits, word_of};
use crate::base::overlap;
use crate::step::kernel::{Brick, Patch, PatchStep, STEP};
use crate::step::pass::geometry::Pass;
use crate::step::pass::patches::ring::{
    OWN_BYTES, Places, SlabRing, any_row, difference_of, patches_across, split,
};
use crate::step::pass::strips::Strip;
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub struct PatchBuffers {
    pub(super) history: [Patch; STEP],
    /// The patches of a row that have been stepped: each one's first own byte, and the XOR that advances the even
    /// phase.
    stepped: Vec<(usize, Patch)>,
    /// The XOR that advances the odd phase under each of those patches, if the pass is measured.
    stepped_odd: Vec<Patch>,
    /// The squares that have changed in any slab that a row of patches sees.
    pub(super) moving: Vec<u64>,
}

/// The XOR that a step applied to its last slab, by word. Applying it again restores that slab for the next row of
/// patches.
pub(super) type Undo = Vec<(usize, Brick)>;

/// Gives back the memory that a busier slab needed.
#[inline(always)]
pub(super) fn trim(undo: &mut Undo) {
    if undo.capacity() > undo.len() + undo.len() / 4 + 4 {
        undo.shrink_to(undo.len() + 2);
    }
}

pub(super) struct RowOfPatches<'a> {
    pub pass: &'a Pass<'a>,
    pub strip: &'a Strip,
    /// The generation that the step starts from, and the number that the group has left after the step.
    pub generation: usize,
    pub generations_left: usize,
    pub places: &'a Places,
    /// The board's row that is a patch's first, and the number of slabs that the step makes.
    pub top: i64,
    pub slabs: usize,
}

impl RowOfPatches<'_> {
    /// Returns the tile's columns that the group's output still depends on after the step. The others may hold
    /// anything, and must not count as moving.
    #[inline(always)]
    fn needed_columns(&self) -> Range<i64> {
        let own = self.strip.own_columns();
        let margin = self.generations_left as i64;
        overlap(&(own.start - margin..own.end + margin), &(0..self.strip.columns as i64))
    }

    /// Returns a mask of the patch's cells that are on the board, or `None` if all are.
    #[inline(always)]
    fn inside(&self, left: i64) -> Option<Patch> {
        let spec = self.pass.spec;
        let first = self.strip.left_halo as i64 - self.strip.own.start as i64;
        let columns = if spec.edges.wraps_x() {
            u64::MAX
        } else {
            mask_of(&(first..first + spec.size.width as i64), left)
        };
        let rows = if spec.edges.wraps_y() { u64::MAX } else { mask_of(&(0..self.pass.height()), self.top) };
        (columns & rows != u64::MAX)
            .then(|| Patch(std::array::from_fn(|row| columns & word_of(rows >> row & 1 == 1))))
    }

    /// Steps a patch over each run of squares that `buffers.moving` disturbs, and returns the number of patches. The
    /// ring is only read.
    #[inline(always)]
    pub fn step(
        &self,
        ring: &SlabRing<'_>,
        changes: &mut ChangedSquares,
        mut measuring: Option<&mut Measuring<'_>>,
        buffers: &mut PatchBuffers,
    ) -> usize {
        let PatchBuffers { history, stepped, stepped_odd, moving } = buffers;
        stepped.clear();
        stepped_odd.clear();
        // Growing as they fill would take more than the layout allows for.
        let most = patches_across(self.strip.shape.words());
        stepped.reserve_exact(most);
        stepped_odd.reserve_exact(if measuring.is_some() { most } else { 0 });
        let columns = self.needed_columns();
        let rows = mask_of(&self.pass.needed_rows(self.generation + STEP), self.top);
        let bytes = 8 * self.strip.shape.words();
        let end = (columns.end as usize).div_ceil(8);
        let mut byte = columns.start as usize / 8;
        let mut cells = Patch::EMPTY;
        while byte < end {
            byte = next_disturbed(moving, byte, bytes);
            if byte >= end {
                break;
            }
            let left = 8 * byte as i64 - 8;
            let own = low_bits(8 * OWN_BYTES.min(end - byte)) << 8;
            ring.load(self.places, byte, &mut cells);
            let inside = self.inside(left);
            let edges = inside.as_ref().map(|inside| {
                (inside, std::array::from_fn(|step| self.pass.outside(self.generation + step)))
            });
            self.pass.rule.step_patch(PatchStep {
                cells: &cells,
                edges,
                history,
                keeps_all: measuring.is_some(),
            });

            let mut changed =
                difference_of(&history[STEP - 1], &history[STEP - 3], own & mask_of(&columns, left));
            if rows != u64::MAX {
                (0..64).for_each(|row| changed.0[row] &= word_of(rows >> row & 1 == 1));
            }
            for slab in 1..=self.slabs {
                changes.mark(self.places[slab], byte, any_row(&changed.bricks()[slab]) >> 8);
            }
            if let Some(measuring) = &mut measuring {
                stepped_odd.push(measuring.add_patch(ring, byte, own, &cells, history));
            }
            stepped.push((byte, difference_of(&history[STEP - 1], &cells, own)));
            byte += OWN_BYTES;
        }
        if let Some(measuring) = measuring {
            measuring.flush_below(ring, usize::MAX);
        }
        stepped.len()
    }

    /// Puts the patches that were stepped into the rings.
    #[inline(always)]
    pub fn store(
        &self,
        ring: &mut SlabRing<'_>,
        odd: Option<&mut SlabRing<'_>>,
        undo: &mut Undo,
        buffers: &PatchBuffers,
    ) {
        for (byte, inverted) in &buffers.stepped {
            self.invert(ring, *byte, inverted);
            let parts = split(&inverted.bricks()[self.slabs], *byte);
            undo.extend((byte / 8..).zip(parts).filter(|(_, part)| any_row(part) != 0));
        }
        let Some(odd) = odd else { return };
        for ((byte, _), inverted) in buffers.stepped.iter().zip(&buffers.stepped_odd) {
            self.invert(odd, *byte, inverted);
        }
    }

    #[inline(always)]
    fn invert(&self, ring: &mut SlabRing<'_>, byte: usize, cells: &Patch) {
        // Nothing is inverted past the last word.
        let next = (byte / 8 + 1) & (self.strip.shape.words() - 1);
        for slab in 1..=self.slabs {
            let [low, high] = split(&cells.bricks()[slab], byte);
            ring.flip(self.places[slab], byte / 8, &low);
            ring.flip(self.places[slab], next, &high);
        }
    }
}
