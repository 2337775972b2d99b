//! Correcting the populations, and the numbers of cells that have changed, for a bundle.

use super::measure::SteppedBundle;
use super::step::TierStep;
use super::totals::{Quantity, Tallies, add};
use crate::base::overlap;
use crate::step::kernel::{BundleRows, STEP};
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Counter {
    /// For each word of a bundle, the mask of the cells that are counted.
    own: BundleRows,
    /// For each word, the number of cells that it has before the step, in the phase that was last counted.
    quiet_counts: BundleRows,
    /// For each word, how many more cells it has after the step than `quiet_counts` says.
    more: BundleRows,
}

impl Counter {
    #[inline(always)]
    pub fn add(&mut self, step: &TierStep<'_>, bundle: &SteppedBundle<'_>, tallies: &mut Tallies<'_>) {
        let SteppedBundle { phases, history, .. } = *bundle;
        self.own.0[..phases[0].len()].as_chunks_mut().0.fill(bundle.own);
        for (phase, quiet) in phases.into_iter().enumerate() {
            let background = step.background(phase);
            let now = |generation: usize| [&history[generation].0[..]];
            let sums = self.count(bundle, tallies, phase, [quiet], now, |[cells]| cells ^ background);
            for (tally, more) in tallies.counts[1 - phase..].iter_mut().step_by(2).zip(sums) {
                add(&mut tally.population, more);
            }
            self.correct_totals(tallies, Quantity::Population, bundle, phase);
        }
        if !step.pass.spec.measures.changes {
            return;
        }
        let around = |generation: usize| {
            [generation.checked_sub(1).map_or(phases[0], |before| &history[before].0), &history[generation].0]
        };
        // Of quiet cells, those change that differ between the phases. So both totals are of the last generation.
        for phase in [1, 0] {
            let sums = self.count(bundle, tallies, phase, phases, around, |[before, after]| before ^ after);
            for (tally, more) in tallies.counts[1 - phase..].iter_mut().step_by(2).zip(sums) {
                add(&mut tally.changed, more);
            }
        }
        for phase in [1, 0] {
            self.correct_totals(tallies, Quantity::Changed, bundle, phase);
        }
    }

    /// Returns how many more cells each of the four generations of a phase has than the totals do, and fills `more`.
    ///
    /// `cells` makes the word that is counted from one word of each of some rows. Those are `quiet` for the totals, and
    /// what `now` returns for a generation.
    #[inline(always)]
    fn count<'a, const N: usize>(
        &mut self,
        bundle: &SteppedBundle<'_>,
        tallies: &Tallies<'_>,
        phase: usize,
        quiet: [&'a [u64]; N],
        now: impl Fn(usize) -> [&'a [u64]; N],
        cells: impl Fn([u64; N]) -> u64,
    ) -> [u64; STEP / 2] {
        let Self { own, quiet_counts, more } = self;
        let width = bundle.patches.len();
        let last = STEP - 1 - phase;
        let below_top = STEP * width..bundle.phases[0].len();
        count_each(quiet, &cells, own, below_top.clone(), quiet_counts, |count, kept| *kept = count);
        count_each(now(last), &cells, own, below_top.clone(), more, |count, more| *more = count);
        for (more, quiet) in more.0[below_top.clone()].iter_mut().zip(&quiet_counts.0[below_top]) {
            *more = more.wrapping_sub(*quiet);
        }

        let mut sums = [0; STEP / 2];
        let top = STEP * usize::from(bundle.patches[0].top);
        for generation in (1 - phase..STEP).step_by(2) {
            // Each patch counts as many rows as it makes, lowered like those of the tier. Where the rows that are
            // counted end inside a tier, all its patches have the same rows.
            let first = top + 2 * STEP - 1 - generation;
            let rows = first..first + STEP * usize::from(bundle.patches[0].slabs);
            let rows = overlap(&rows, &tallies.counted(generation));
            if rows.is_empty() || !tallies.wants_population(generation) {
                continue;
            }
            let words = (rows.start - top) * width..(rows.end - top) * width;
            let mut sum = 0;
            if generation == last {
                more.0[words].iter().for_each(|more| add(&mut sum, *more));
            } else {
                let add_more = |count: u64, quiet: &mut u64| add(&mut sum, count.wrapping_sub(*quiet));
                count_each(now(generation), &cells, own, words, quiet_counts, add_more);
            }
            sums[generation / 2] = sum;
        }
        sums
    }

    /// Corrects the totals of one phase by `more`.
    #[inline(always)]
    fn correct_totals(
        &self,
        tallies: &mut Tallies<'_>,
        quantity: Quantity,
        bundle: &SteppedBundle<'_>,
        phase: usize,
    ) {
        let width = bundle.patches.len();
        for (index, patch) in bundle.patches.iter().enumerate() {
            for slab in 1..usize::from(patch.slabs) + 1 {
                let more = &self.more.0[STEP * slab * width..][..STEP * width];
                let in_tier = usize::from(patch.top) + slab;
                tallies.correct(quantity, phase, in_tier, |row| more[row * width + index]);
            }
        }
    }
}

/// Counts the `own` cells in each of `words`, and gives `visit` the count and the same word of `beside`. `cells` makes
/// the word that is counted from one word of each input.
#[inline(always)]
fn count_each<const N: usize>(
    mut inputs: [&[u64]; N],
    cells: &impl Fn([u64; N]) -> u64,
    own: &BundleRows,
    words: Range<usize>,
    beside: &mut BundleRows,
    mut visit: impl FnMut(u64, &mut u64),
) {
    // The loop is vectorised only if every slice is seen to have one length.
    let length = words.len();
    for input in &mut inputs {
        *input = &input[words.start..][..length];
    }
    let own = &own.0[words.start..][..length];
    let beside = &mut beside.0[words.start..][..length];
    for at in 0..length {
        let word = cells(std::array::from_fn(|input| inputs[input][at])) & own[at];
        visit(word.count_ones().into(), &mut beside[at]);
    }
}
