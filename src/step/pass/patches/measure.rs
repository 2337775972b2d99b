//! Measuring generations in which most cells are not stepped.
//!
//! Quiet cells alternate between two *phases*: the even one, which is that of a slab's cells, and the odd one of the
//! generation before. Each slab has its [`totals`](super::totals) in both. A generation's tally is the sum of its
//! phase's totals, corrected wherever a patch differs from that phase.
//!
//! A batch counts the rows that a sweep would, so that either can follow the other. In the j-th generation of a step
//! those lie 8 − j rows lower than the slabs that the step makes, and so do the rows that are counted in each patch.

use super::fingerprint::PendingWords;
use super::step::{TierBricks, TierStep};
use super::totals::SlabTotals;
use crate::base::overlap;
use crate::step::kernel::{BundleRows, LINE_WORDS, Patch, STEP, TIER_SLABS};
use crate::step::pass::batch::{Slab, bricks};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::GenerationTally;
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct MeasureBuffers {
    /// The rows of a bundle in the odd phase.
    odd: BundleRows,
    /// For each row of a bundle: the mask of the cells that are counted, a count in each phase, and how much more it is
    /// in some generation.
    own: BundleRows,
    quiet: [BundleRows; 2],
    more: BundleRows,
    pending: PendingWords,
}

/// The measuring of one step of one tier.
pub(super) struct Measuring<'a> {
    step: &'a TierStep<'a>,
    odd: TierBricks<'a>,
    tallies: Tallies<'a>,
    /// The rows of the tier that are fingerprinted.
    fingerprinted: Range<usize>,
    buffers: &'a mut MeasureBuffers,
}

/// The tallies that a step corrects.
pub(super) struct Tallies<'a> {
    totals: [Option<&'a mut SlabTotals>; TIER_SLABS + 2],
    /// For each generation of the step, the rows of the tier that are counted, and the batch's tally.
    counted: [Range<usize>; STEP],
    counts: &'a mut [GenerationTally],
}

/// Returns the phase of a generation of a step, where 0 is even. The first generation that a step makes is odd.
pub(super) fn phase_of(generation: usize) -> usize {
    1 - generation % 2
}

impl<'a> Measuring<'a> {
    /// Adds to `counts` what each generation would have if every cell were quiet. It also returns the even phase of
    /// the slabs.
    #[inline(always)]
    pub fn start(
        step: &'a TierStep<'a>,
        slabs: &'a mut [Slab<'_>],
        counts: &'a mut [GenerationTally],
        buffers: &'a mut MeasureBuffers,
    ) -> (TierBricks<'a>, Self) {
        let measures = &step.pass.spec.measures;
        let entered = step.top + (step.generation + 2 * STEP) as i64;
        let entered = entered..entered + (STEP * step.height) as i64;
        let counted = |later: usize| step.within(&step.pass.own_rows(step.generation + later + 1, &entered));
        let mut tallies =
            Tallies { totals: Default::default(), counted: std::array::from_fn(counted), counts };
        let mut even = TierBricks::default();
        let mut odd = TierBricks::default();
        let words = step.strip.shape.words();
        for (index, slab) in slabs.iter_mut().enumerate() {
            even[index] = bricks(slab.cells, words);
            odd[index] = bricks(slab.odd, words);
            if index > 0 && slab.totals.is_none() {
                let y = step.top + (STEP * index) as i64;
                slab.totals = Some(Box::new(step.measure_slab([even[index], odd[index]], y)));
            }
            tallies.totals[index] = slab.totals.as_deref_mut().filter(|_| index > 0);
        }
        tallies.add_quiet();
        let fingerprinted = step.within(&measures.fingerprinted(measures.scope, step.rows()));
        (even, Self { step, odd, tallies, fingerprinted, buffers })
    }

    /// Corrects the tallies for a bundle that has been stepped from `cells`, and brings the odd phase up to date.
    /// `even` must not yet have been changed under it.
    #[inline(always)]
    pub fn add_bundle(
        &mut self,
        even: &TierBricks<'_>,
        bundle: &[Patch],
        cells: &[u64],
        history: &[BundleRows; STEP],
    ) {
        let Self { step, tallies, .. } = self;
        let MeasureBuffers { odd, own: own_rows, quiet, more, pending } = self.buffers;
        let measures = &step.pass.spec.measures;
        let kernel = step.pass.spec.resources.kernel;
        let odd = &mut odd.0[..cells.len()];
        kernel.read_patches(&self.odd, bundle, odd);
        let own: [u64; LINE_WORDS] = std::array::from_fn(|i| {
            let patch = bundle[i & (bundle.len() - 1)];
            patch.own() & mask_of(&step.strip.own_columns(), patch.left())
        });
        let rows = |generation: usize| &history[generation].0[..cells.len()];
        // The last two generations give the new totals, whether they are counted or not.
        let generations =
            (0..STEP).filter(|later| *later >= STEP - 2 || measures.counts(step.generation + later + 1));

        if !measures.populations.is_empty() {
            own_rows.0[..cells.len()].as_chunks_mut().0.fill(own);
            let counter = Counter { own: &own_rows.0[..cells.len()], first: STEP * bundle.len() };
            let backgrounds = [0, 1].map(|phase| step.background(phase));
            for (phase, rows) in [cells, odd].into_iter().enumerate() {
                counter.count(&mut quiet[phase], [rows, rows], |[cells, _]| (cells ^ backgrounds[phase], 0));
            }
            for generation in generations.clone() {
                let phase = phase_of(generation);
                counter.count(more, [rows(generation), &quiet[phase].0], |[cells, less]| {
                    (cells ^ backgrounds[phase], less)
                });
                tallies.correct(|tally| &mut tally.population, generation, bundle, &more.0);
            }
        }
        if measures.changes {
            let counter = Counter { own: &own_rows.0[..cells.len()], first: STEP * bundle.len() };
            // Of quiet cells, those change that differ between the phases.
            counter.count(&mut quiet[0], [cells, odd], |[even, odd]| (even ^ odd, 0));
            for generation in generations {
                let before = generation.checked_sub(1).map_or(cells, rows);
                counter.count(more, [rows(generation), before, &quiet[0].0], |[now, before, less]| {
                    (now ^ before, less)
                });
                tallies.correct_count(|tally| &mut tally.changed, generation, bundle, &more.0);
            }
            for phase in 0..2 {
                tallies.correct_totals(|tally| &mut tally.changed, phase, bundle, &more.0);
            }
        }
        for (index, patch) in bundle.iter().enumerate() {
            let top = STEP * usize::from(patch.top);
            if !overlap(&(top + STEP..top + cells.len() / bundle.len()), &self.fingerprinted).is_empty() {
                let word = |rows: &[u64], row: usize| rows[row * bundle.len() + index];
                let change = |generation: usize, row: usize| {
                    word(&history[generation].0, row) ^ word([cells, odd][phase_of(generation)], row)
                };
                pending.add_patch(step, tallies, [even, &self.odd], *patch, own[index], change);
            }
        }
        kernel.write_patches([odd, rows(STEP - 2)], bundle, &mut self.odd);
    }

    #[inline(always)]
    pub fn finish(mut self) {
        self.buffers.pending.flush(self.step, &mut self.tallies);
    }
}

/// The means to count cells in the rows of a bundle.
struct Counter<'a> {
    /// A mask for each word, and the first word that is counted.
    own: &'a [u64],
    first: usize,
}

impl Counter<'_> {
    /// Fills `counts`. Given a word of each of `inputs`, `word` returns the cells to count and a number to subtract.
    #[inline(always)]
    fn count<const N: usize>(
        &self,
        counts: &mut BundleRows,
        inputs: [&[u64]; N],
        word: impl Fn([u64; N]) -> (u64, u64),
    ) {
        let own = &self.own[self.first..];
        let counts = &mut counts.0[self.first..][..own.len()];
        let inputs = inputs.map(|input| &input[self.first..][..own.len()]);
        for i in 0..own.len() {
            let (cells, less) = word(std::array::from_fn(|input| inputs[input][i]));
            counts[i] = u64::from((cells & own[i]).count_ones()).wrapping_sub(less);
        }
    }
}

/// One of the numbers in a tally.
pub(super) trait Field: Fn(&mut GenerationTally) -> &mut u64 + Copy {}
impl<F: Fn(&mut GenerationTally) -> &mut u64 + Copy> Field for F {}

impl Tallies<'_> {
    /// Adds to each generation's tally the totals of its phase, in the rows that are counted.
    #[inline(always)]
    fn add_quiet(&mut self) {
        for (generation, (rows, count)) in self.counted.iter().zip(&mut *self.counts).enumerate() {
            let phase = phase_of(generation);
            let mut sum = *count;
            for slab in rows.start / STEP..rows.end.div_ceil(STEP) {
                let totals = self.totals[slab].as_ref().expect("the top margin is never counted");
                let part = rows.start.max(STEP * slab) - STEP * slab..(rows.end - STEP * slab).min(STEP);
                if part.len() == STEP {
                    sum.add(totals.sums[phase]);
                } else {
                    totals.rows[phase][part].iter().for_each(|row| sum.add(*row));
                }
            }
            *count = sum;
        }
    }

    /// Corrects one field for a bundle, each of whose rows has `more` in a generation than in its phase.
    #[inline(always)]
    pub fn correct(&mut self, field: impl Field, generation: usize, bundle: &[Patch], more: &[u64]) {
        self.correct_count(field, generation, bundle, more);
        if generation >= STEP - 2 {
            self.correct_totals(field, phase_of(generation), bundle, more);
        }
    }

    #[inline(always)]
    fn correct_count(&mut self, field: impl Field, generation: usize, bundle: &[Patch], more: &[u64]) {
        let first = 2 * STEP - 1 - generation;
        let Patch { top, slabs, .. } = bundle[0];
        let [start, end] = [self.counted[generation].start, self.counted[generation].end].map(|row| {
            row.saturating_sub(STEP * usize::from(top)).clamp(first, first + STEP * usize::from(slabs))
        });
        let count = field(&mut self.counts[generation]);
        *count = more[start * bundle.len()..end * bundle.len()]
            .iter()
            .fold(*count, |sum, more| sum.wrapping_add(*more));
    }

    #[inline(always)]
    fn correct_totals(&mut self, field: impl Field, phase: usize, bundle: &[Patch], more: &[u64]) {
        for (index, patch) in bundle.iter().enumerate() {
            let slabs = if patch.width > 0 { usize::from(patch.slabs) } else { 0 };
            for slab in 1..slabs + 1 {
                let totals = self.totals[usize::from(patch.top) + slab]
                    .as_mut()
                    .expect("the top margin is never made");
                let more = &more[STEP * slab * bundle.len()..][..STEP * bundle.len()];
                let mut sum = *field(&mut totals.sums[phase]);
                for (row, total) in totals.rows[phase].iter_mut().enumerate() {
                    let more = more[row * bundle.len() + index];
                    *field(total) = field(total).wrapping_add(more);
                    sum = sum.wrapping_add(more);
                }
                *field(&mut totals.sums[phase]) = sum;
            }
        }
    }
}
