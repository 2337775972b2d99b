//! Measuring generations in which most cells are not stepped.
//!
//! Quiet cells alternate between two *phases*: the even one, which is that of a slab's cells, and the odd one of the
//! generation before. Each slab has its [`totals`](super::totals) in both. A generation's tally is the sum of its
//! phase's totals, corrected wherever a patch differs from that phase. [`counts`](super::counts) and
//! [`fingerprints`](super::fingerprints) make those corrections.

use super::counts::Counter;
use super::fingerprints::Fingerprinter;
use super::step::{TierBricks, TierStep};
use super::totals::{Quantity, Tallies};
use crate::step::kernel::{BundleRows, LINE_WORDS, Patch, STEP, TIER_ROWS};
use crate::step::pass::batch::{Slab, bricks, odd_parts};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::{GenerationTally, Scope};

/// A thread's working memory.
#[derive(Default)]
pub(super) struct MeasureBuffers {
    /// The rows of a bundle in the odd phase.
    odd: BundleRows,
    /// The plain rows of a slab in each phase.
    room: [Vec<u64>; 2],
    counter: Counter,
    fingerprinter: Fingerprinter,
}

/// The measuring of one step of one tier.
pub(super) struct Measuring<'a> {
    step: &'a TierStep<'a>,
    odd: TierBricks<'a>,
    tallies: Tallies<'a>,
    buffers: &'a mut MeasureBuffers,
}

/// A bundle that has been stepped.
pub(super) struct SteppedBundle<'a> {
    pub patches: &'a [Patch],
    /// The columns of each patch that the strip counts.
    pub own: [u64; LINE_WORDS],
    /// The rows in each phase before the step, and after each of its generations.
    pub phases: [&'a [u64]; 2],
    pub history: &'a [BundleRows; STEP],
}

/// Returns the phase of a generation of a step, where 0 is even. The first generation that a step makes is odd.
#[inline(always)]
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
        let mut tallies = Tallies::new(step, counts);
        let mut even = TierBricks::default();
        let mut odd = TierBricks::default();
        let words = step.strip.shape.words();
        for (index, slab) in slabs.iter_mut().enumerate() {
            even[index] = bricks(slab.cells, words);
            let totals;
            (odd[index], totals) = odd_parts(slab.odd, words);
            if index > 0 {
                if !slab.has_totals {
                    *totals = step.measure_slab(index, [even[index], odd[index]], &mut buffers.room);
                    slab.has_totals = true;
                }
                tallies.totals[index] = Some(totals);
            }
        }
        let measures = &step.pass.spec.measures;
        if !measures.populations.is_empty() {
            tallies.add_quiet(Quantity::Population, 0..TIER_ROWS, |tally| &mut tally.population);
        }
        if measures.changes {
            tallies.add_quiet(Quantity::Changed, 0..TIER_ROWS, |tally| &mut tally.changed);
        }
        for scope in Scope::EACH {
            tallies.add_quiet(Quantity::Fingerprint, step.fingerprinted(scope), |tally| {
                tally.fingerprint_of(scope)
            });
        }
        (even, Self { step, odd, tallies, buffers })
    }

    /// Takes in a bundle that has been stepped from `cells`, and brings the odd phase up to date. `even` must not yet
    /// have been changed under it.
    #[inline(always)]
    pub fn add_bundle(
        &mut self,
        even: &TierBricks<'_>,
        patches: &[Patch],
        cells: &[u64],
        history: &[BundleRows; STEP],
    ) {
        let Self { step, tallies, .. } = self;
        let MeasureBuffers { odd, counter, fingerprinter, .. } = self.buffers;
        let kernel = step.pass.spec.resources.kernel;
        let odd = &mut odd.0[..cells.len()];
        kernel.read_patches(&self.odd, patches, odd);
        let mut own = [0; LINE_WORDS];
        for (own, patch) in own.iter_mut().zip(patches) {
            *own = patch.own() & mask_of(&step.strip.own_columns(), patch.left());
        }
        let bundle = SteppedBundle { patches, own, phases: [cells, odd], history };

        let measures = &step.pass.spec.measures;
        if !measures.populations.is_empty() {
            counter.add(step, &bundle, tallies);
        }
        if measures.fingerprints_any(step.rows()) {
            fingerprinter.add(step, &bundle, [even, &self.odd], tallies);
        }
        kernel.write_patches([odd, &history[STEP - 2].0], patches, &mut self.odd);
    }

    #[inline(always)]
    pub fn finish(mut self) {
        self.buffers.fingerprinter.finish(self.step, &mut self.tallies);
    }
}
