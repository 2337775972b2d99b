//! Running a layer in which little happens, by stepping only the rectangles, or *parcels*, that are near a change.
//!
//! A cell has *changed* if it differs from what it was two generations ago. A parcel with no change in it or beside it is
//! about to be what it was a generation ago, which is still in the other of two layers.
//!
//! The border is not stepped, and so goes on with its first two generations. Still lifes and blinkers that the layer's edge
//! has cut would otherwise explode.

use super::analysis::Analyser;
use super::layer::Layer;
use std::array::from_fn;
use std::hint::black_box;

/// The words in a row of a parcel, with the one on each side that it reads.
const LANES: usize = 8;
const PARCEL_WORDS: usize = LANES - 2;
const PARCEL_ROWS: usize = 16;

/// The rows of the border, at the top and at the bottom. At each side it is a word.
const BORDER_ROWS: usize = 4;

#[derive(Default)]
pub(super) struct Parcels {
    /// The present generation, and the one before it.
    phases: [Layer; 2],
    /// Every cell that has been alive.
    pub trail: Layer,
    /// Whether each parcel is to be stepped next, row by row.
    awake: Vec<bool>,
}

impl Parcels {
    /// Starts again, at the generation after `first`, which must be at least three words wide.
    pub fn start_after(&mut self, first: &Layer, analyser: &Analyser) {
        let Self { phases: [now, last], trail, awake } = self;
        now.reset_like(first);
        last.copy(first);
        trail.copy(first);
        analyser.compiled.step_rows(&first.words, &mut now.words, first.stride);
        trail.words.iter_mut().zip(&now.words).for_each(|(trail, cells)| *trail |= cells);
        let (rows, columns) = parcels_in(first);
        *awake = vec![true; rows * columns];
    }

    pub fn now(&self) -> &Layer {
        &self.phases[0]
    }

    pub fn last(&self) -> &Layer {
        &self.phases[1]
    }

    pub fn step(&mut self, analyser: &Analyser) {
        self.phases.swap(0, 1);
        let (rows, columns) = parcels_in(&self.trail);
        let awake = std::mem::replace(&mut self.awake, vec![false; rows * columns]);
        let mut scratch = [[[0; LANES]; PARCEL_ROWS + 2]; 2];
        analyser.kernel.vectorise(
            #[inline(always)]
            || {
                for parcel in (0..awake.len()).filter(|parcel| awake[*parcel]) {
                    self.step_parcel((parcel / columns, parcel % columns), analyser, &mut scratch);
                }
            },
        );
    }

    /// Steps one parcel, and wakes those that its changes reach.
    #[inline(always)]
    fn step_parcel(
        &mut self,
        (row, column): (usize, usize),
        analyser: &Analyser,
        [before, after]: &mut [[[u64; LANES]; PARCEL_ROWS + 2]; 2],
    ) {
        let Self { phases: [next, last], trail, awake } = self;
        let (top, left) = (BORDER_ROWS + row * PARCEL_ROWS, column * PARCEL_WORDS);
        let height = PARCEL_ROWS.min(last.height() - BORDER_ROWS - top);
        let width = PARCEL_WORDS.min(last.stride - 2 - left);
        // If the compiler sees that some lanes are never the parcel's own, it works on the others one by one.
        let own: [u64; LANES] = black_box(from_fn(|lane| if (1..=width).contains(&lane) { !0 } else { 0 }));
        for (y, words) in (top - 1..).zip(&mut before[..height + 2]) {
            *words = *last.chunk_mut(left, y);
        }
        analyser.compiled.step_rows(before.as_flattened(), after.as_flattened_mut(), LANES);
        let mut any = [0; LANES];
        for (y, words) in (top..).zip(&mut after[1..=height]) {
            let old: [u64; LANES] = *next.chunk_mut(left, y);
            let changes: [u64; LANES] = from_fn(|lane| (old[lane] ^ words[lane]) & own[lane]);
            *next.chunk_mut::<LANES>(left, y) = from_fn(|lane| old[lane] ^ changes[lane]);
            let trail = trail.chunk_mut::<LANES>(left, y);
            *trail = from_fn(|lane| trail[lane] | changes[lane]);
            any = from_fn(|lane| any[lane] | changes[lane]);
            *words = changes;
        }
        if any == [0; LANES] {
            return;
        }
        let (rows, columns) = parcels_in(last);
        let reached = |at: usize, before: bool, after: bool, end: usize| {
            at.saturating_sub(before.into())..end.min(at + 1 + usize::from(after))
        };
        let across = reached(column, any[1] & 1 != 0, any[width] >> 63 != 0, columns);
        for row in reached(row, after[1] != [0; LANES], after[height] != [0; LANES], rows) {
            awake[row * columns..][across.clone()].fill(true);
        }
    }
}

/// Returns the numbers of rows and of columns of parcels in a layer.
fn parcels_in(layer: &Layer) -> (usize, usize) {
    ((layer.height() - 2 * BORDER_ROWS).div_ceil(PARCEL_ROWS), (layer.stride - 2).div_ceil(PARCEL_WORDS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Point, Rule};
    use crate::step::kernel::Kernel;

    #[test]
    fn parcels_that_sleep_and_wake_give_what_stepping_the_whole_layer_gives() {
        let mut rng = fastrand::Rng::with_seed(1);
        let analyser = Analyser::new(&Rule::LIFE, Kernel::best(), 1);
        for stride in [5, 8, 11, 17] {
            let mut first = Layer::default();
            first.reset(stride, 300 + stride);
            for _ in 0..stride {
                let corner = Point::new(rng.i64(128..64 * stride as i64 - 144), rng.i64(70..220));
                (0..100).for_each(|_| first.flip(corner.plus(Point::new(rng.i64(0..16), rng.i64(0..16)))));
            }
            let mut parcels = Parcels::default();
            parcels.start_after(&first, &analyser);
            let mut plain = first.words.clone();
            let mut trail = first.words.clone();
            for generation in 1..100 {
                let mut next = vec![0; trail.len()];
                analyser.compiled.step_rows(&plain, &mut next, stride);
                trail.iter_mut().zip(&next).for_each(|(trail, cells)| *trail |= cells);
                assert!(parcels.now().words == next && parcels.trail.words == trail, "{stride} {generation}");
                plain = next;
                parcels.step(&analyser);
            }
        }
    }
}
