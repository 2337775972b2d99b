//! Measuring the population and the fingerprint of the words in a ring.
#![allow(
    clippy::needless_range_loop,
    reason = "the compiler vectorises plain loops over the rows of patches"
)]

use super::changes::mask_of;
use crate::base::Point;
use crate::base::bits::word_of;
use crate::step::kernel::{Brick, Patch, STEP};
use crate::step::pass::geometry::Pass;
use crate::step::pass::strips::Strip;
use crate::step::pass::tally::{GenerationTally, Measures, key_after, key_at, word_fingerprint};

/// The means to measure the words of one strip against one background.
#[derive(Clone, Copy)]
pub(super) struct Gauge<'a> {
    pub strip: &'a Strip,
    pub background: u64,
    /// The place of the tile's first column in the board's first row, if fingerprints are wanted.
    corner: Option<Point>,
    pub measures: &'a Measures,
}

impl<'a> Gauge<'a> {
    pub fn new(pass: &Pass<'a>, strip: &'a Strip, generation: usize) -> Self {
        let left = Point::new(strip.own.start as i64 - strip.left_halo as i64, 0);
        let corner = pass.spec.measures.fingerprints.map(|corner| corner.plus(left));
        Self {
            strip,
            background: word_of(pass.background(generation)),
            corner,
            measures: &pass.spec.measures,
        }
    }

    /// Returns the gauges of the even and the odd phase. Only generation 0 can have another background.
    pub fn of_phases(pass: &Pass<'a>, strip: &'a Strip) -> [Self; 2] {
        [2, 1].map(|generation| Self::new(pass, strip, generation))
    }

    /// Returns the keys that are hashed with the tile's first word, in `N` rows from `top` on.
    #[inline(always)]
    pub fn keys<const N: usize>(&self, top: i64) -> [u64; N] {
        let corner = self.corner.unwrap_or_default();
        let mut keys = [0; N];
        for (row, key) in keys.iter_mut().enumerate() {
            *key = key_at(corner.plus(Point::new(0, top + row as i64)));
        }
        keys
    }

    /// Returns the fingerprint of the cells of a word that are within the mask `own`.
    #[inline(always)]
    pub fn fingerprint(&self, cells: u64, own: u64, key: u64) -> u64 {
        word_fingerprint(cells & own | self.background & !own, key, self.background)
    }

    /// Counts the cells in each row of a slab that differ between its two phases.
    #[inline(always)]
    pub fn changes(&self, [even, odd]: [&[Brick]; 2]) -> Brick {
        let mut changed = [0; STEP];
        for (word, (even, odd)) in (0..).zip(even.iter().zip(odd)) {
            let own = mask_of(&self.strip.own_columns(), 64 * word);
            for row in 0..STEP {
                changed[row] += u64::from(((even[row] ^ odd[row]) & own).count_ones());
            }
        }
        changed
    }

    /// Measures each row of a slab that starts at row `top`. It takes eight bricks at a time, as one long loop, which
    /// the compiler can vectorise.
    #[inline(always)]
    pub fn slab(&self, slab: &[Brick], top: i64) -> [GenerationTally; STEP] {
        let is_fingerprinted = self.measures.fingerprints_any(top..top + STEP as i64);
        let row_keys: Brick = self.keys(top);
        let mut keys = Patch(std::array::from_fn(|i| key_after(row_keys[i % STEP], i / STEP)));
        let mut populations = Patch::EMPTY;
        let mut fingerprints = Patch::EMPTY;
        let columns = self.strip.own_columns();
        for (first, bricks) in (0..).step_by(STEP).zip(slab.chunks(STEP)) {
            let mut own = Patch([u64::MAX; 64]);
            if columns.start > 64 * first || columns.end < 64 * (first + STEP as i64) {
                (first..)
                    .zip(own.bricks_mut())
                    .for_each(|(word, own)| own.fill(mask_of(&columns, 64 * word)));
            }
            let cells = bricks.as_flattened();
            for i in 0..cells.len().min(64) {
                populations.0[i] += u64::from(((cells[i] ^ self.background) & own.0[i]).count_ones());
            }
            if is_fingerprinted {
                for i in 0..cells.len().min(64) {
                    fingerprints.0[i] =
                        fingerprints.0[i].wrapping_add(self.fingerprint(cells[i], own.0[i], keys.0[i]));
                    keys.0[i] = key_after(keys.0[i], STEP);
                }
            }
        }
        let sum = |parts: &Patch, row: usize| {
            parts.bricks().iter().fold(0u64, |sum, brick| sum.wrapping_add(brick[row]))
        };
        std::array::from_fn(|row| {
            self.measures.of_row(top + row as i64, sum(&populations, row), sum(&fingerprints, row))
        })
    }
}
