//! Measuring generations in which most cells are not stepped.
//!
//! Quiet cells alternate between two *phases*: the even one, which is that of a slab's cells, and the odd one of the
//! generation before. Each slab has its [`totals`](super::totals) in both. A generation's tally is the sum of its
//! phase's totals, corrected wherever a patch differs from that phase. This file corrects the counts of cells, and
//! [`fingerprints`](super::fingerprints) the rest.

use super::fingerprints::Fingerprinter;
use super::step::{TierBricks, TierStep};
use super::totals::{Field, Tallies};
use crate::base::overlap;
use crate::step::kernel::{BundleRows, LINE_WORDS, Patch, STEP};
use crate::step::pass::batch::{Slab, bricks};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::GenerationTally;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct MeasureBuffers {
    /// The rows of a bundle in the odd phase.
    odd: BundleRows,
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
    /// The columns of each patch that the strip counts. The list is repeated until it fills a cache line.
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
            odd[index] = bricks(slab.odd, words);
            if index > 0 {
                if slab.totals.is_none() {
                    let y = step.top + (STEP * index) as i64;
                    slab.totals = Some(Box::new(step.measure_slab([even[index], odd[index]], y)));
                }
                tallies.totals[index] = slab.totals.as_deref_mut();
            }
        }
        tallies.add_quiet();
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
        let MeasureBuffers { odd, counter, fingerprinter } = self.buffers;
        let kernel = step.pass.spec.resources.kernel;
        let odd = &mut odd.0[..cells.len()];
        kernel.read_patches(&self.odd, patches, odd);
        let mut own = [0; LINE_WORDS];
        for (own, patch) in own.iter_mut().zip(patches.iter().cycle()) {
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

/// The means to count cells in the rows of a bundle.
#[derive(Default)]
struct Counter {
    /// For each word, the mask of the cells that are counted.
    own: BundleRows,
    /// For each word, what the totals have counted there in one phase.
    quiet: BundleRows,
}

impl Counter {
    /// Corrects the populations, and the numbers of cells that have changed.
    #[inline(always)]
    fn add(&mut self, step: &TierStep<'_>, bundle: &SteppedBundle<'_>, tallies: &mut Tallies<'_>) {
        let SteppedBundle { patches, phases, history, .. } = *bundle;
        let measures = &step.pass.spec.measures;
        let is_counted = |generation: &usize| measures.counts(step.generation + generation + 1);
        self.own.0[..phases[0].len()].as_chunks_mut().0.fill(bundle.own);
        for phase in 0..2 {
            let background = step.background(phase);
            let alive = |[cells]: [u64; 1]| cells ^ background;
            self.set_quiet([phases[phase]], alive);
            for generation in (1 - phase..STEP).step_by(2).filter(is_counted) {
                self.correct_count(
                    tallies,
                    |tally| &mut tally.population,
                    generation,
                    patches,
                    [&history[generation].0],
                    alive,
                );
            }
            let last = &history[STEP - 1 - phase].0;
            self.correct_totals(tallies, |tally| &mut tally.population, phase, patches, [last], alive);
        }
        if measures.changes {
            let changed = |[before, after]: [u64; 2]| before ^ after;
            let around = |generation: usize| {
                [
                    generation.checked_sub(1).map_or(phases[0], |before| &history[before].0),
                    &history[generation].0,
                ]
            };
            // Of quiet cells, those change that differ between the phases.
            self.set_quiet(phases, changed);
            for generation in (0..STEP).filter(is_counted) {
                self.correct_count(
                    tallies,
                    |tally| &mut tally.changed,
                    generation,
                    patches,
                    around(generation),
                    changed,
                );
            }
            for phase in 0..2 {
                self.correct_totals(
                    tallies,
                    |tally| &mut tally.changed,
                    phase,
                    patches,
                    around(STEP - 1),
                    changed,
                );
            }
        }
    }

    /// Fills `quiet`. Here and below, `cells` makes the word that is counted from one word of each of the `inputs`.
    #[inline(always)]
    fn set_quiet<const N: usize>(&mut self, inputs: [&[u64]; N], cells: impl Fn([u64; N]) -> u64) {
        let words = inputs[0].len();
        let inputs = inputs.map(|input| &input[..words]);
        let own = &self.own.0[..words];
        for (at, quiet) in self.quiet.0[..words].iter_mut().enumerate() {
            *quiet = (cells(std::array::from_fn(|input| inputs[input][at])) & own[at]).count_ones().into();
        }
    }

    /// Corrects one generation's count.
    #[inline(always)]
    fn correct_count<const N: usize>(
        &self,
        tallies: &mut Tallies<'_>,
        field: impl Field,
        generation: usize,
        patches: &[Patch],
        inputs: [&[u64]; N],
        cells: impl Fn([u64; N]) -> u64,
    ) {
        // Where the rows that are counted end inside a tier, all its patches have the same rows.
        let top = STEP * usize::from(patches[0].top);
        let first = top + 2 * STEP - 1 - generation;
        let rows =
            overlap(&(first..first + STEP * usize::from(patches[0].slabs)), &tallies.counted(generation));
        let words = (rows.start - top) * patches.len()..(rows.end - top) * patches.len();
        if words.is_empty() {
            return;
        }
        let inputs = inputs.map(|input| &input[words.clone()]);
        let [own, quiet] = [&self.own.0[words.clone()], &self.quiet.0[words.clone()]];
        let mut more = 0u64;
        for at in 0..words.len() {
            let count = (cells(std::array::from_fn(|input| inputs[input][at])) & own[at]).count_ones();
            more = more.wrapping_add(count.into()).wrapping_sub(quiet[at]);
        }
        tallies.correct_count(field, generation, more);
    }

    /// Corrects the totals of one phase.
    #[inline(always)]
    fn correct_totals<const N: usize>(
        &self,
        tallies: &mut Tallies<'_>,
        field: impl Field,
        phase: usize,
        patches: &[Patch],
        inputs: [&[u64]; N],
        cells: impl Fn([u64; N]) -> u64,
    ) {
        for (index, patch) in patches.iter().enumerate() {
            let own = self.own.0[index];
            for slab in 1..if own == 0 { 0 } else { usize::from(patch.slabs) + 1 } {
                let more = std::array::from_fn(|row| {
                    let at = (STEP * slab + row) * patches.len() + index;
                    let count = (cells(std::array::from_fn(|input| inputs[input][at])) & own).count_ones();
                    u64::from(count).wrapping_sub(self.quiet.0[at])
                });
                tallies.correct_slab(field, phase, usize::from(patch.top) + slab, more);
            }
        }
    }
}
