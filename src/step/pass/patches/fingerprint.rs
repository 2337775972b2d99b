//! Correcting fingerprints for patches. A fingerprint is of a whole word, which two patches may share, so the changes
//! to a word wait here until the patches have moved past it.
#![allow(clippy::needless_range_loop, reason = "the compiler vectorises plain loops over rows")]

use super::measure::{Tallies, phase_of};
use super::step::{TierBricks, TierStep};
use crate::step::kernel::{Patch, STEP, TIER_ROWS};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::{Scope, key_after, word_fingerprint};

/// The last two words that patches have made, by the parity of their numbers.
#[derive(Default)]
pub(super) struct PendingWords([PendingWord; 2]);

/// One word of each row of a tier.
struct PendingWord {
    /// The word's number, and the slabs that patches have made in it. It is `None` if nothing waits.
    place: Option<(usize, Patch)>,
    /// The word in each phase, before the step.
    phases: [[u64; TIER_ROWS]; 2],
    /// The cells that differ from their phase in each generation. All are zero when nothing waits.
    changes: [[u64; TIER_ROWS]; STEP],
}

impl Default for PendingWord {
    fn default() -> Self {
        Self { place: None, phases: [[0; _]; _], changes: [[0; _]; _] }
    }
}

impl PendingWords {
    /// Takes in a patch, of which `change` gives the cells that differ from their phase, by generation and by row.
    /// Patches must come from left to right, before they are written to `phases`.
    #[inline(always)]
    pub fn add_patch(
        &mut self,
        step: &TierStep<'_>,
        tallies: &mut Tallies<'_>,
        phases: [&TierBricks<'_>; 2],
        patch: Patch,
        own: u64,
        change: impl Fn(usize, usize) -> u64,
    ) {
        let square = usize::from(patch.square);
        let shift = 8 * (square % 8) as u32;
        // The patch's own columns start in one word, and may end in the next.
        let in_first = u64::MAX.unbounded_shr(shift.saturating_sub(8));
        for (word, own) in (square / 8..).zip([own & in_first, own & !in_first]) {
            if own == 0 {
                continue;
            }
            let waiting = &mut self.0[word % 2];
            let covered = match waiting.place {
                Some((pending, covered)) if pending == word => covered,
                _ => {
                    waiting.flush(step, tallies);
                    for (rows, slabs) in waiting.phases.iter_mut().zip(phases) {
                        for (rows, slab) in
                            rows.as_chunks_mut().0.iter_mut().zip(&slabs[..step.height + 2]).skip(1)
                        {
                            *rows = slab[word];
                        }
                    }
                    patch
                }
            };
            let top = covered.top.min(patch.top);
            let slabs = (covered.top + covered.slabs).max(patch.top + patch.slabs) - top;
            waiting.place = Some((word, Patch { top, slabs, ..patch }));
            for (generation, changes) in waiting.changes.iter_mut().enumerate() {
                let changes = &mut changes[STEP * usize::from(patch.top)..];
                for row in STEP..STEP * (usize::from(patch.slabs) + 2) - 1 - generation {
                    changes[row] |= (change(generation, row) & own).rotate_left(shift + 56);
                }
            }
        }
    }

    #[inline(always)]
    pub fn flush(&mut self, step: &TierStep<'_>, tallies: &mut Tallies<'_>) {
        for word in &mut self.0 {
            word.flush(step, tallies);
        }
    }
}

impl PendingWord {
    /// Corrects the tallies for the word that waits, if there is one.
    #[inline(always)]
    fn flush(&mut self, step: &TierStep<'_>, tallies: &mut Tallies<'_>) {
        let Some((word, patch)) = self.place.take() else { return };
        let measures = &step.pass.spec.measures;
        let top = STEP * usize::from(patch.top);
        let rows = top + STEP..top + STEP * (usize::from(patch.slabs) + 2);
        let scopes =
            Scope::EACH.map(|scope| (scope, step.within(&measures.fingerprinted(scope, step.rows()))));
        let own = mask_of(&step.strip.own_columns(), 64 * word as i64);
        let keys: [u64; TIER_ROWS] = step.keys(step.top);
        for (phase, cells) in self.phases.iter().enumerate() {
            let background = step.background(phase);
            let hash = |cells: u64, row: usize| {
                word_fingerprint(cells & own | background & !own, key_after(keys[row], word), background)
            };
            let mut quiet = [0; TIER_ROWS];
            for row in rows.clone() {
                quiet[row] = hash(cells[row], row);
            }
            for generation in (0..STEP).filter(|generation| phase_of(*generation) == phase) {
                let changes = &mut self.changes[generation];
                let mut more = [0; TIER_ROWS];
                for row in rows.clone() {
                    more[row] =
                        hash(cells[row] ^ std::mem::take(&mut changes[row]), row).wrapping_sub(quiet[row]);
                }
                for (scope, rows) in scopes.iter().rev().filter(|(_, rows)| !rows.is_empty()) {
                    if *scope != Scope::All {
                        more[..rows.start].fill(0);
                        more[rows.end..].fill(0);
                    }
                    tallies.correct(|tally| tally.fingerprint_of(*scope), generation, &[patch], &more[top..]);
                }
            }
        }
    }
}
