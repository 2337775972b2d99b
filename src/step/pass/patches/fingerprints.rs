//! Correcting fingerprints for the words of a bundle that are not as their phase would have them.
//!
//! Hashing is dear, so it is done only in the rows that have such a word. A fingerprint is of a whole word, which two
//! patches may share, so the changes to a word wait until the patches have moved past it.
#![allow(clippy::needless_range_loop, reason = "the compiler vectorises plain loops over generations")]

use super::measure::{SteppedBundle, phase_of};
use super::step::{TierBricks, TierStep};
use super::totals::{Quantity, Tallies, add, running};
use crate::base::bits::{ones, word_of};
use crate::base::overlap;
use crate::step::kernel::{BundleRows, STEP, TIER_ROWS, key_after, word_fingerprint};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::Scope;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Fingerprinter {
    /// The cells of a bundle that differ from their phase in any generation.
    changed: BundleRows,
    /// The last two words that patches have changed, by the parity of their numbers.
    pending: [PendingWord; 2],
}

/// The rows of a tier in which one word has changed, and whose fingerprints have not yet been corrected.
struct PendingWord {
    word: usize,
    /// A bit for each such row.
    rows: u128,
    /// For each row, the word in both phases before the step.
    phases: [[u64; 2]; TIER_ROWS],
    /// For each row, the cells that differ from their phase in each generation. They are zero unless the row waits.
    changes: [[u64; STEP]; TIER_ROWS],
}

impl Default for PendingWord {
    fn default() -> Self {
        Self { word: 0, rows: 0, phases: [[0; _]; _], changes: [[0; _]; _] }
    }
}

impl Fingerprinter {
    /// Takes in a bundle. Patches must come from left to right, before they are written to the `slabs` of each phase.
    #[inline(always)]
    pub fn add(
        &mut self,
        step: &TierStep<'_>,
        bundle: &SteppedBundle<'_>,
        slabs: [&TierBricks<'_>; 2],
        tallies: &mut Tallies<'_>,
    ) {
        let SteppedBundle { patches, own, phases, history } = *bundle;
        let width = patches.len();
        let height = phases[0].len() / width;
        let fingerprinted = step.fingerprinted(step.pass.spec.measures.scope);
        let tier_rows = step.rows().count();
        self.find_changes(bundle);
        for (index, patch) in patches.iter().enumerate() {
            let top = STEP * usize::from(patch.top);
            // Inside the tier, a bottom margin is quiet or is another patch's own.
            let end = if top + height < tier_rows { top + height - STEP } else { top + height };
            let rows = overlap(&(top + STEP..end), &fingerprinted);
            // The patch's own columns start in one word, and may end in the next.
            let first_word = usize::from(patch.square) / 8;
            let in_first = mask_of(&(0..64), patch.left() - 64 * first_word as i64);
            for (word, own) in [(first_word, own[index] & in_first), (first_word + 1, own[index] & !in_first)]
            {
                // Listing the rows first takes no branch for each.
                let mut changed_rows = [0; TIER_ROWS];
                let mut count = 0;
                for row in if own == 0 { 0..0 } else { rows.clone() } {
                    changed_rows[count] = row as u8;
                    count += usize::from(self.changed.0[(row - top) * width + index] & own != 0);
                }
                let pending = &mut self.pending[word % 2];
                if count > 0 && pending.word != word {
                    pending.flush(step, tallies);
                    pending.word = word;
                }
                for row in changed_rows[..count].iter().map(|row| usize::from(*row)) {
                    if pending.rows >> row & 1 == 0 {
                        pending.rows |= 1 << row;
                        for phase in 0..2 {
                            pending.phases[row][phase] = slabs[phase][row / STEP][word][row % STEP];
                        }
                    }
                    let at = (row - top) * width + index;
                    let quiet = [phases[0][at], phases[1][at]];
                    for generation in 0..STEP {
                        let is_valid = row - top + generation + 1 < height;
                        let changes = (history[generation].0[at] ^ quiet[phase_of(generation)])
                            & own
                            & word_of(is_valid);
                        pending.changes[row][generation] |= changes.rotate_left(patch.left() as u32);
                    }
                }
            }
        }
    }

    /// Corrects the tallies for the words that still wait.
    #[inline(always)]
    pub fn finish(&mut self, step: &TierStep<'_>, tallies: &mut Tallies<'_>) {
        for pending in &mut self.pending {
            pending.flush(step, tallies);
        }
    }

    /// Fills `changed`. It leaves out the top margin, and the rows of the bottom one that a generation has spoiled.
    #[inline(always)]
    fn find_changes(&mut self, bundle: &SteppedBundle<'_>) {
        let width = bundle.patches.len();
        let words = bundle.phases[0].len();
        self.changed.0[..words].fill(0);
        for (generation, now) in bundle.history.iter().enumerate() {
            let valid = STEP * width..words - (generation + 1) * width;
            let quiet = &bundle.phases[phase_of(generation)][valid.clone()];
            for ((changed, now), quiet) in
                self.changed.0[valid.clone()].iter_mut().zip(&now.0[valid]).zip(quiet)
            {
                *changed |= now ^ quiet;
            }
        }
    }
}

impl PendingWord {
    /// Corrects the tallies for every row that waits.
    #[inline(always)]
    fn flush(&mut self, step: &TierStep<'_>, tallies: &mut Tallies<'_>) {
        if self.rows == 0 {
            return;
        }
        let own = mask_of(&step.strip.own_columns(), 64 * self.word as i64);
        let backgrounds = [step.background(0), step.background(1)];
        let scopes = Scope::EACH.map(|scope| step.fingerprinted(scope));
        let mut sums = [[0; STEP]; Scope::EACH.len()];
        while self.rows != 0 {
            let slab = self.rows.trailing_zeros() as usize / STEP;
            let rows = (self.rows >> (STEP * slab)) as u8;
            self.rows ^= u128::from(rows) << (STEP * slab);
            let mut more_in_totals = [[0; STEP]; 2];
            for row in ones(rows.into()).map(|row| STEP * slab + row) {
                let more = self.take_row(row, key_after(step.key(row), self.word), own, backgrounds);
                let counted = tallies.generations_of(row);
                for (sums, _) in sums.iter_mut().zip(&scopes).filter(|(_, rows)| rows.contains(&row)) {
                    for generation in 0..STEP {
                        add(&mut sums[generation], more[generation] & word_of(counted.contains(&generation)));
                    }
                }
                for phase in 0..2 {
                    more_in_totals[phase][row % STEP] = more[STEP - 1 - phase];
                }
            }
            if tallies.made.contains(&(STEP * slab)) {
                for phase in 0..2 {
                    tallies.correct(Quantity::Fingerprint, phase, slab, running(more_in_totals[phase]));
                }
            }
        }
        for (scope, sums) in Scope::EACH.into_iter().zip(sums) {
            for generation in 0..STEP {
                add(tallies.counts[generation].fingerprint_of(scope), sums[generation]);
            }
        }
    }

    /// Returns what one row's changes add to the fingerprint of each generation, and forgets them. Only the `own` cells
    /// of the word count, and it is hashed with `key`.
    #[inline(always)]
    fn take_row(&mut self, row: usize, key: u64, own: u64, backgrounds: [u64; 2]) -> [u64; STEP] {
        let hash = |cells: u64, phase: usize| {
            word_fingerprint(cells & own | backgrounds[phase] & !own, key, backgrounds[phase])
        };
        let phases = self.phases[row];
        let quiet = [hash(phases[0], 0), hash(phases[1], 1)];
        let mut more = std::mem::take(&mut self.changes[row]);
        for generation in 0..STEP {
            let phase = phase_of(generation);
            more[generation] = hash(phases[phase] ^ more[generation], phase).wrapping_sub(quiet[phase]);
        }
        more
    }
}
