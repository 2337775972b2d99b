//! The measurements of a slab's rows, from which those of its quiet cells follow in every generation.
#![allow(clippy::needless_range_loop, reason = "the compiler vectorises plain loops over the rows of bricks")]

use super::step::TierStep;
use crate::base::Point;
use crate::base::bits::word_of;
use crate::step::kernel::{Brick, STEP};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::{GenerationTally, key_after, key_at, word_fingerprint};

/// The tally of each row of a slab, and of all eight, in the even phase and then in the odd one.
#[derive(Default)]
pub(in crate::step::pass) struct SlabTotals {
    pub(super) rows: [[GenerationTally; STEP]; 2],
    pub(super) sums: [GenerationTally; 2],
}

impl TierStep<'_> {
    /// Returns a word of the background in the even phase, or in the odd one.
    #[inline(always)]
    pub fn background(&self, phase: usize) -> u64 {
        word_of(self.pass.background(self.generation + phase))
    }

    /// Returns the keys that are hashed with the tile's first word, in the rows from the board's row `y` on.
    #[inline(always)]
    pub fn keys<const N: usize>(&self, y: i64) -> [u64; N] {
        let corner = self.pass.spec.measures.fingerprints.unwrap_or_default();
        let left = self.strip.own.start as i64 - self.strip.left_halo as i64;
        let mut keys = [0; N];
        for row in 0..N {
            keys[row] = key_at(corner.plus(Point::new(left, y + row as i64)));
        }
        keys
    }

    /// Measures both phases of the slab that starts at the board's row `y`.
    #[inline(always)]
    pub fn measure_slab(&self, phases: [&[Brick]; 2], y: i64) -> SlabTotals {
        let measures = &self.pass.spec.measures;
        let mut totals = SlabTotals::default();
        let mut changed = [0; STEP];
        if measures.changes {
            changed = self.sum_by_row(|word, row, own| {
                ((phases[0][word][row] ^ phases[1][word][row]) & own).count_ones().into()
            });
        }
        for (phase, bricks) in phases.into_iter().enumerate() {
            let background = self.background(phase);
            let mut populations = [0; STEP];
            if !measures.populations.is_empty() {
                populations = self.sum_by_row(|word, row, own| {
                    ((bricks[word][row] ^ background) & own).count_ones().into()
                });
            }
            let mut fingerprints = [0; STEP];
            if measures.fingerprints_any(y..y + STEP as i64) {
                let keys: Brick = self.keys(y);
                fingerprints = self.sum_by_row(|word, row, own| {
                    word_fingerprint(
                        bricks[word][row] & own | background & !own,
                        key_after(keys[row], word),
                        background,
                    )
                });
            }
            for row in 0..STEP {
                let tally = measures.of_row(y + row as i64, fingerprints[row]);
                totals.rows[phase][row] =
                    GenerationTally { population: populations[row], changed: changed[row], ..tally };
                totals.sums[phase].add(totals.rows[phase][row]);
            }
        }
        totals
    }

    /// Adds up, for each row of a slab, a function of the word, the row and the mask of that word's own columns.
    #[inline(always)]
    fn sum_by_row(&self, measure: impl Fn(usize, usize, u64) -> u64) -> Brick {
        let mut sums = [0u64; STEP];
        for word in self.strip.own_words() {
            let own = mask_of(&self.strip.own_columns(), 64 * word as i64);
            for row in 0..STEP {
                sums[row] = sums[row].wrapping_add(measure(word, row, own));
            }
        }
        sums
    }
}
