//! Correcting the populations, and the numbers of cells that have changed, for a bundle.

use super::measure::SteppedBundle;
use super::step::TierStep;
use super::totals::{Quantity, Tallies, add};
use crate::base::overlap;
use crate::step::kernel::{BundleRows, Recount, STEP};

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Counter {
    /// What the totals of each slab of each patch must gain.
    gains: BundleRows,
    room: BundleRows,
}

impl Counter {
    #[inline(always)]
    pub fn add(&mut self, step: &TierStep<'_>, bundle: &SteppedBundle<'_>, tallies: &mut Tallies<'_>) {
        let SteppedBundle { phases, history, .. } = *bundle;
        for (phase, quiet) in phases.into_iter().enumerate() {
            let now = |generation: usize| [&history[generation].0[..]];
            let sums = self.count(step, bundle, tallies, phase, [quiet], now);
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
            let sums = self.count(step, bundle, tallies, phase, phases, around);
            for (tally, more) in tallies.counts[1 - phase..].iter_mut().step_by(2).zip(sums) {
                add(&mut tally.changed, more);
            }
        }
        for phase in [1, 0] {
            self.correct_totals(tallies, Quantity::Changed, bundle, phase);
        }
    }

    /// Returns how many more cells each of the four generations of a phase has than the totals do, and fills `gains`.
    ///
    /// The totals are of the rows `quiet`, and a generation is of those that `now` returns. Of one set of rows, the
    /// cells count that differ from the background, and of two sets those that differ between them.
    #[inline(always)]
    fn count<'a, const N: usize>(
        &mut self,
        step: &TierStep<'_>,
        bundle: &SteppedBundle<'_>,
        tallies: &Tallies<'_>,
        phase: usize,
        quiet: [&'a [u64]; N],
        now: impl Fn(usize) -> [&'a [u64]; N],
    ) -> [u64; STEP / 2] {
        let patch = bundle.patches[0];
        let generations = std::array::from_fn(|index| {
            let generation = 2 * index + 1 - phase;
            // Each patch counts as many rows as it makes, lowered like those of the tier. Where the rows that are
            // counted end inside a tier, all its patches have the same rows.
            let top = STEP * usize::from(patch.top);
            let first = top + 2 * STEP - 1 - generation;
            let rows =
                overlap(&(first..first + STEP * usize::from(patch.slabs)), &tallies.counted(generation));
            let rows =
                if tallies.wants_population(generation) { rows.start - top..rows.end - top } else { 0..0 };
            (now(generation), rows)
        });
        step.pass.spec.resources.kernel.recount(Recount {
            columns: bundle.own,
            is_inverted: N == 1 && step.background(phase) != 0,
            before: quiet,
            generations,
            gains: self.gains.0.as_chunks_mut().0,
            room: &mut self.room,
        })
    }

    /// Corrects the totals of one phase by `gains`.
    #[inline(always)]
    fn correct_totals(
        &self,
        tallies: &mut Tallies<'_>,
        quantity: Quantity,
        bundle: &SteppedBundle<'_>,
        phase: usize,
    ) {
        let slabs = self.gains.0.as_chunks().0.chunks_exact(bundle.patches.len());
        for (slab, gains) in (1..=usize::from(bundle.patches[0].slabs)).zip(slabs) {
            for (patch, gain) in bundle.patches.iter().zip(gains) {
                tallies.correct(quantity, phase, usize::from(patch.top) + slab, *gain);
            }
        }
    }
}
