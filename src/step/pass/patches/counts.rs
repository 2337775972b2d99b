//! Correcting the populations, and the numbers of cells that have changed, for a bundle.

use super::measure::SteppedBundle;
use super::step::TierStep;
use super::totals::{Quantity, Tallies, add};
use crate::base::bits::word_of;
use crate::base::overlap;
use crate::step::kernel::{BundleRows, STEP};

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Counter {
    /// For each word of a bundle, the mask of the cells that are counted.
    own: BundleRows,
    /// For each word, how many more cells it has after the step than before, in the phase that was last counted.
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
        let width = bundle.patches.len();
        let generation = |index: usize| 2 * index + 1 - phase;
        // Each patch counts as many rows as it makes, lowered like those of the tier. Where the rows that are counted
        // end inside a tier, all its patches have the same rows.
        let top = STEP * usize::from(bundle.patches[0].top);
        let mut counted = [(0, 0); STEP / 2];
        for (index, words) in counted.iter_mut().enumerate() {
            let first = top + 2 * STEP - 1 - generation(index);
            let rows = first..first + STEP * usize::from(bundle.patches[0].slabs);
            let rows = overlap(&rows, &tallies.counted(generation(index)));
            *words = ((rows.start - top - STEP) * width, rows.len() * width);
        }

        // The loop is vectorised only if every slice is seen to have one length.
        let words = STEP * width..bundle.phases[0].len();
        let length = words.len();
        let mut inputs =
            [quiet, now(generation(0)), now(generation(1)), now(generation(2)), now(generation(3))];
        for rows in inputs.as_flattened_mut() {
            *rows = &rows[words.start..][..length];
        }
        let own = &self.own.0[words.start..][..length];
        let last_more = &mut self.more.0[words.start..][..length];
        let mut sums = [0u64; STEP / 2];
        for at in 0..length {
            let count = |rows: [&[u64]; N]| {
                u64::from((cells(std::array::from_fn(|input| rows[input][at])) & own[at]).count_ones())
            };
            let quiet = count(inputs[0]);
            let mut more = 0;
            for index in 0..STEP / 2 {
                let (first, words) = counted[index];
                more = count(inputs[index + 1]).wrapping_sub(quiet);
                sums[index] = sums[index].wrapping_add(more & word_of(at.wrapping_sub(first) < words));
            }
            last_more[at] = more;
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
                let totals = tallies.rows_mut(quantity, phase, usize::from(patch.top) + slab);
                for (row, total) in totals.iter_mut().enumerate() {
                    add(total, more[row * width + index]);
                }
            }
        }
    }
}
