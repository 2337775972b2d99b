//! One step of eight generations, for one tier.

use super::cover::{Arrangement, Cover, OWN_SQUARES};
use super::measure::{MeasureBuffers, Measuring};
use super::seam::Seam;
use crate::base::{offsets_in, overlap};
use crate::step::kernel::{
    Brick, BundleRows, LINE_WORDS, Patch, PatchEdges, PatchStep, STEP, TIER_ROWS, TIER_SLABS, aligned,
    prefetch,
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
    pub cover: Cover,
    bundles: BundleBuffers,
    measuring: MeasureBuffers,
}

#[derive(Default)]
struct BundleBuffers {
    /// The rows of all the bundles of a tier. They are read before any is written, since their margins overlap.
    cells: Vec<u64>,
    history: [BundleRows; STEP],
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
    /// The slab above those that the step sees, unless it is in the cache. The next step's patches will lie there much
    /// as this one's do.
    pub next_slab: Option<&'a [Brick]>,
}

impl TierStep<'_> {
    /// Steps `slabs`, apart from the first and the last, and replaces `changes` by those of the slabs that it makes.
    /// It adds each generation's measurements to `counts`, and returns the number of words that it stepped.
    pub fn run<'m>(
        &self,
        slabs: &mut [Slab<'_>],
        changes: &mut ChangeMap<'m>,
        seam: &mut Seam<'m>,
        counts: Option<&mut [GenerationTally]>,
        buffers: &mut PatchBuffers,
    ) -> u64 {
        let PatchBuffers { cover, bundles, measuring } = buffers;
        let kernel = self.pass.spec.resources.kernel;
        if self.strip.is_ring {
            changes.join_ends(self.strip.columns / 8);
        }
        cover.place(changes, &seam.changes, self.height, &self.needed_columns(), kernel);
        seam.changes.clear();
        if cover.reaches_below {
            std::mem::swap(changes, &mut seam.changes);
        }
        changes.clear();
        self.mark_touched(slabs, &cover.patches);
        cover.bundle(kernel.words(), self.arrangement());

        let patches = &cover.patches;
        kernel.vectorise(
            #[inline(always)]
            || match counts {
                Some(counts) => {
                    let (mut even, mut measuring) = Measuring::start(self, slabs, counts, measuring);
                    self.step_bundles(patches, &mut even, changes, seam, Some(&mut measuring), bundles);
                    measuring.finish();
                }
                None => {
                    let mut even = TierBricks::default();
                    for (even, slab) in even.iter_mut().zip(slabs) {
                        *even = bricks(slab.cells, self.strip.shape.words());
                    }
                    self.step_bundles(patches, &mut even, changes, seam, None, bundles);
                }
            },
        );
        cover.words_stepped()
    }

    /// Notes the slabs in which a patch writes to columns that a halo shares.
    fn mark_touched(&self, slabs: &mut [Slab<'_>], patches: &[Patch]) {
        let unshared = &self.strip.unshared;
        for patch in patches {
            let left = 8 * usize::from(patch.square);
            if left < unshared.start || left + usize::from(patch.width) > unshared.end {
                let made = &mut slabs[usize::from(patch.top) + 1..][..patch.slabs.into()];
                made.iter_mut().for_each(|slab| slab.is_touched = true);
            }
        }
    }

    fn arrangement(&self) -> Arrangement {
        let is_part = |rows: Range<usize>| (1..self.rows().count()).contains(&rows.len());
        if is_part(self.needed_rows()) || is_part(self.within(&self.pass.rows())) {
            // The rows that are needed, or those that are counted, must end at the same row of every patch.
            Arrangement::Level
        } else if self.pass.spec.measures.fingerprints_any(self.rows()) {
            Arrangement::LeftToRight
        } else {
            Arrangement::Any
        }
    }

    #[inline(always)]
    fn step_bundles(
        &self,
        patches: &[Patch],
        even: &mut TierBricks<'_>,
        changes: &mut ChangeMap<'_>,
        seam: &mut Seam<'_>,
        mut measuring: Option<&mut Measuring<'_>>,
        BundleBuffers { cells, history }: &mut BundleBuffers,
    ) {
        if patches.is_empty() {
            return seam.forget_cells();
        }
        let kernel = self.pass.spec.resources.kernel;
        let all_cells = aligned(cells, most_bundle_words(self.strip.shape.words()));
        seam.exchange(even[0]);
        for (bundle, cells) in with_rows(patches, kernel.words(), all_cells) {
            kernel.read_patches(even, bundle, cells);
        }
        seam.exchange(even[0]);
        seam.save(
            even[self.height],
            patches.iter().filter(|patch| usize::from(patch.top + patch.slabs) == self.height),
        );

        let may_cross_edge = !self.strip.fences.is_empty() || self.needed_rows().len() < self.rows().count();
        for (bundle, cells) in with_rows(patches, kernel.words(), all_cells) {
            if let Some(slab) = self.next_slab {
                for brick in bundle.iter().flat_map(|patch| patch.bricks(slab.len())) {
                    prefetch(slab.as_ptr().wrapping_add(brick));
                }
            }
            let edges = if may_cross_edge { self.edges(bundle) } else { None };
            let step =
                PatchStep { bundle, cells, edges: edges.as_ref(), history, keeps_all: measuring.is_some() };
            for (patch, squares) in bundle.iter().zip(self.pass.rule.step_patches(step)) {
                changes.mark(patch.square.into(), squares << patch.top);
            }
            if let Some(measuring) = &mut measuring {
                measuring.add_bundle(even, bundle, cells, history);
            }
            kernel.write_patches([cells, &history[STEP - 1].0], bundle, even);
        }
    }

    /// Returns the rows that the step sees.
    #[inline(always)]
    pub fn rows(&self) -> Range<i64> {
        self.top..self.top + (STEP * (self.height + 2)) as i64
    }

    /// Returns those of the board's `rows` that the step sees, counted from its top.
    #[inline(always)]
    pub fn within(&self, rows: &Range<i64>) -> Range<usize> {
        offsets_in(rows, &self.rows())
    }

    /// Returns the rows of the tier that the pass's output depends on after the step.
    #[inline(always)]
    fn needed_rows(&self) -> Range<usize> {
        self.within(&self.pass.needed_rows(self.generation + STEP))
    }

    /// Returns the tile's columns that the group's output still depends on after the step. The others may hold
    /// anything, and must not count as moving.
    fn needed_columns(&self) -> Range<i64> {
        let own = self.strip.own_columns();
        let margin = self.generations_left as i64;
        overlap(&(own.start - margin..own.end + margin), &(0..self.strip.columns as i64))
    }

    /// Returns the edges that a bundle crosses, if there are any.
    fn edges(&self, bundle: &[Patch]) -> Option<PatchEdges> {
        let Self { pass, strip, .. } = *self;
        let mut columns = [u64::MAX; LINE_WORDS];
        if !strip.fences.is_empty() {
            for (columns, patch) in columns.iter_mut().zip(bundle) {
                *columns = mask_of(&(0..pass.spec.size.width as i64), strip.left() + patch.left());
            }
        }
        if columns == [u64::MAX; LINE_WORDS] && self.needed_rows().len() == self.rows().count() {
            return None;
        }
        let top = STEP * usize::from(bundle[0].top);
        let in_bundle = |rows: Range<usize>| rows.start.saturating_sub(top)..rows.end.saturating_sub(top);
        let on_board = if pass.spec.edges.wraps_y() { self.rows() } else { 0..pass.height() };
        Some(PatchEdges {
            rows: in_bundle(self.within(&on_board)),
            columns,
            outside: std::array::from_fn(|later| pass.outside(self.generation + later)),
            needed_rows: in_bundle(self.needed_rows()),
        })
    }
}

/// Cuts patches into bundles of `width`, and gives each its own part of `words` for its rows.
#[inline(always)]
fn with_rows<'a>(
    patches: &'a [Patch],
    width: usize,
    mut words: &'a mut [u64],
) -> impl Iterator<Item = (&'a [Patch], &'a mut [u64])> {
    patches.chunks_exact(width).map(move |bundle| {
        let rows = STEP * (usize::from(bundle[0].slabs) + 2);
        (bundle, words.split_off_mut(..rows * width).expect("there is room for every bundle"))
    })
}
