//! One step of eight generations, for one tier.

use super::cover::{Cover, OWN_SQUARES};
use super::measure::{MeasureBuffers, Measuring};
use super::seam::Seam;
use crate::base::overlap;
use crate::step::kernel::{
    Brick, BundleRows, LINE_WORDS, Patch, PatchEdges, PatchStep, STEP, TIER_ROWS, TIER_SLABS, aligned,
};
use crate::step::pass::batch::{Slab, bricks};
use crate::step::pass::changes::{ChangeMap, mask_of};
use crate::step::pass::geometry::Pass;
use crate::step::pass::strips::Strip;
use crate::step::pass::tally::GenerationTally;
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(in crate::step::pass) struct PatchBuffers {
    pub(super) cover: Cover,
    /// The rows of all the bundles of a tier. They are read before any is written, since their margins overlap.
    bundles: Vec<u64>,
    history: [BundleRows; STEP],
    measuring: MeasureBuffers,
}

impl PatchBuffers {
    /// Estimates the bytes that a thread needs for strips of `words` words.
    pub fn bytes(words: usize) -> usize {
        size_of::<Self>() + size_of::<u64>() * most_bundle_words(words)
    }
}

/// Returns the words in the rows of the bundles that cover a whole tier of a strip of `words` words.
fn most_bundle_words(words: usize) -> usize {
    (8 * words).div_ceil(OWN_SQUARES).next_multiple_of(LINE_WORDS) * TIER_ROWS
}

/// The bricks of each slab that a step sees, in one phase.
pub(super) type TierBricks<'a> = [&'a mut [Brick]; TIER_SLABS + 2];

pub(super) struct TierStep<'a> {
    pub pass: &'a Pass<'a>,
    pub strip: &'a Strip,
    /// The generation that the step starts from, and the number that the group has left after the step.
    pub generation: usize,
    pub generations_left: usize,
    /// The board's row that is the first that the step sees, and the number of slabs that it makes.
    pub top: i64,
    pub height: usize,
}

impl TierStep<'_> {
    /// Steps `slabs`, apart from the first and the last, and replaces `changes` by those of the slabs that it makes.
    /// It adds each generation's measurements to `counts`, and returns the number of words that it stepped.
    pub fn run(
        &self,
        slabs: &mut [Slab<'_>],
        changes: &mut ChangeMap,
        seam: &mut Seam<'_>,
        counts: Option<&mut [GenerationTally]>,
        buffers: &mut PatchBuffers,
    ) -> u64 {
        self.place_patches(changes, seam, &mut buffers.cover);
        std::mem::swap(changes, &mut seam.changes);
        changes.clear();
        self.mark_touched(slabs, &buffers.cover.patches);
        let kernel = self.pass.spec.resources.kernel;
        let Some(counts) = counts else {
            let mut even = TierBricks::default();
            even.iter_mut()
                .zip(slabs)
                .for_each(|(even, slab)| *even = bricks(slab.cells, self.strip.shape.words()));
            return kernel.vectorise(
                #[inline(always)]
                || {
                    self.step_patches(
                        &mut even,
                        changes,
                        seam,
                        None,
                        &mut buffers.cover,
                        &mut buffers.bundles,
                        &mut buffers.history,
                    )
                },
            );
        };
        kernel.vectorise(
            #[inline(always)]
            || {
                let (mut even, mut measuring) = Measuring::start(self, slabs, counts, &mut buffers.measuring);
                let stepped = self.step_patches(
                    &mut even,
                    changes,
                    seam,
                    Some(&mut measuring),
                    &mut buffers.cover,
                    &mut buffers.bundles,
                    &mut buffers.history,
                );
                measuring.finish();
                stepped
            },
        )
    }

    #[inline(always)]
    fn place_patches(&self, changes: &mut ChangeMap, seam: &Seam<'_>, cover: &mut Cover) {
        if self.strip.is_ring {
            changes.join_ends(self.strip.columns / 8);
        }
        cover.place(changes, Some(&seam.changes), self.height, &self.needed_columns());
        if self.is_at_end() {
            // The rows at which the patches end are then the same for all.
            for patch in &mut cover.patches {
                *patch = Patch { top: 0, slabs: self.height as u16, ..*patch };
            }
        }
    }

    /// Notes the slabs in which a patch writes to columns that a halo shares.
    #[inline(always)]
    fn mark_touched(&self, slabs: &mut [Slab<'_>], patches: &[Patch]) {
        let unshared = &self.strip.unshared;
        for patch in patches {
            let left = 8 * usize::from(patch.square);
            if left < unshared.start || left + 8 * OWN_SQUARES > unshared.end {
                let made = &mut slabs[usize::from(patch.top) + 1..][..patch.slabs.into()];
                made.iter_mut().for_each(|slab| slab.is_touched = true);
            }
        }
    }

    #[inline(always)]
    fn step_patches(
        &self,
        even: &mut TierBricks<'_>,
        changes: &mut ChangeMap,
        seam: &mut Seam<'_>,
        mut measuring: Option<&mut Measuring<'_>>,
        cover: &mut Cover,
        bundles: &mut Vec<u64>,
        history: &mut [BundleRows; STEP],
    ) -> u64 {
        let kernel = self.pass.spec.resources.kernel;
        let words = self.strip.shape.words();
        if cover.patches.is_empty() {
            seam.forget_cells();
            return 0;
        }
        let stepped = cover
            .patches
            .iter()
            .map(|patch| STEP * (STEP * usize::from(patch.slabs) + STEP - 1))
            .sum::<usize>();
        // Fingerprints must be taken from left to right.
        if cover.patches.len() > kernel.words()
            && !measuring.as_ref().is_some_and(|measuring| measuring.has_fingerprints())
        {
            cover.sort();
        }
        cover.bundle(kernel.words(), self.height);

        let bundle_words = |bundle: &[Patch]| STEP * (usize::from(bundle[0].slabs) + 2) * kernel.words();
        let all_rows = aligned(bundles, most_bundle_words(words));
        let mut rest = &mut *all_rows;
        seam.exchange(even[0]);
        for bundle in cover.patches.chunks_exact(kernel.words()) {
            let rows = rest.split_off_mut(..bundle_words(bundle)).expect("there is room for every bundle");
            kernel.read_patches(even, bundle, rows);
        }
        seam.exchange(even[0]);
        let is_lowest =
            |patch: &&Patch| usize::from(patch.top + patch.slabs) == self.height && patch.width > 0;
        seam.save(even[self.height], cover.patches.iter().filter(is_lowest));

        let mut rest = all_rows;
        let mut edges = self.edges();
        for bundle in cover.patches.chunks_exact(kernel.words()) {
            let cells = rest.split_off_mut(..bundle_words(bundle)).expect("there is room for every bundle");
            let edges = edges.as_mut().and_then(|edges| self.fit_edges(edges, bundle).then_some(&*edges));
            let keeps_all = measuring.is_some();
            let changed = self.pass.rule.step_patches(PatchStep { bundle, cells, edges, history, keeps_all });
            for (patch, squares) in bundle.iter().zip(changed) {
                changes.mark(patch.square.into(), squares << patch.top);
            }
            if let Some(measuring) = &mut measuring {
                measuring.add_bundle(even, bundle, cells, history);
            }
            kernel.write_patches([cells, &history[STEP - 1].0], bundle, even);
        }
        stepped as u64
    }

    /// Returns the rows that the step sees.
    #[inline(always)]
    pub fn rows(&self) -> Range<i64> {
        self.top..self.top + (STEP * (self.height + 2)) as i64
    }

    /// Returns those of the board's `rows` that the step sees, counted from its top.
    #[inline(always)]
    pub fn within(&self, rows: &Range<i64>) -> Range<usize> {
        let seen = overlap(rows, &self.rows());
        if seen.is_empty() { 0..0 } else { (seen.start - self.top) as usize..(seen.end - self.top) as usize }
    }

    /// Returns whether the board, the rows that are needed or the rows that are counted start or end in the tier.
    #[inline(always)]
    fn is_at_end(&self) -> bool {
        let seen = self.rows();
        let is_cut =
            |rows: Range<i64>| [rows.start, rows.end].iter().any(|y| seen.start < *y && *y < seen.end);
        is_cut(self.pass.needed_rows(self.generation + STEP)) || is_cut(self.pass.rows())
    }

    /// Returns the tile's columns that the group's output still depends on after the step. The others may hold
    /// anything, and must not count as moving.
    #[inline(always)]
    fn needed_columns(&self) -> Range<i64> {
        let own = self.strip.own_columns();
        let margin = self.generations_left as i64;
        overlap(&(own.start - margin..own.end + margin), &(0..self.strip.columns as i64))
    }

    /// Returns the edges that a bundle may cross, if there are any. Their columns are left to [`Self::fit_edges`].
    #[inline(always)]
    fn edges(&self) -> Option<PatchEdges> {
        let pass = self.pass;
        let needed_rows = self.within(&pass.needed_rows(self.generation + STEP));
        if needed_rows.len() == self.rows().count() && self.strip.fences.is_empty() {
            return None;
        }
        Some(PatchEdges {
            rows: if pass.spec.edges.wraps_y() { 0..TIER_ROWS } else { self.within(&(0..pass.height())) },
            columns: [u64::MAX; _],
            outside: std::array::from_fn(|later| pass.outside(self.generation + later)),
            needed_rows,
        })
    }

    /// Sets the columns of `edges` for a bundle, and returns whether it crosses any edge.
    #[inline(always)]
    fn fit_edges(&self, edges: &mut PatchEdges, bundle: &[Patch]) -> bool {
        let mut is_crossed = edges.needed_rows.len() < self.rows().count();
        if !self.strip.fences.is_empty() {
            let first = self.strip.left_halo as i64 - self.strip.own.start as i64;
            let board = first..first + self.pass.spec.size.width as i64;
            for (columns, patch) in edges.columns.iter_mut().zip(bundle) {
                *columns = mask_of(&board, patch.left());
                is_crossed |= *columns != u64::MAX;
            }
        }
        is_crossed
    }
}
