//! How much stepping a pass does, and what that shows of its board.
//!
//! A board's *activity* is the time that one generation takes, where sweeping every cell takes 1. A fresh soup has an
//! activity of 1, and ash of under 0.01. A pass measures it for the board that it makes, and every choice that depends
//! on how much moves is made from it: k, the depth of a group, the number of threads, and the rows that are watched.

use crate::step::kernel::Kernel;
use serde::{Deserialize, Serialize};

/// The deepest pass that only sweeps. It spends so much of its time on moving rows that bands serve it better.
pub(crate) const DEEPEST_SWEPT: u64 = 64;

/// The time that a pass takes to find out what moves, in sweeps. Its first group sweeps from two to nine generations.
pub(crate) const FINDING_SWEEPS: f64 = 8.0;

/// The activity below which a board is calm. A soup reaches it at about generation 7000.
pub(crate) const CALM_ACTIVITY: f64 = 0.05;

/// The activity above which there is next to nothing to skip. A sample of a fresh soup may be just under 1.
pub(super) const BUSY_ACTIVITY: f64 = 0.95;

/// The activity of a board on which nothing moves, since its slabs are still handed from group to group.
const IDLE_ACTIVITY: f64 = 0.002;

/// The share of Life's ash that patches cover, with their margins. It is nearly all pulsars.
const ASH_COVER: f64 = 0.0026;

/// Returns the activity of Life's ash on a large board.
pub(crate) fn ash_activity(kernel: Kernel) -> f64 {
    IDLE_ACTIVITY + ASH_COVER * kernel.patch_price()
}

/// The stepping that part of a pass has done, in words of 64 cells times generations. Efforts add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Effort {
    /// All the words that were stepped, halos and padding included.
    pub words_stepped: u64,
    /// The words of the result whose changes are known.
    words_covered: u64,
    /// The time that one generation of `words_covered` would take, as the number of words that a sweep steps in that
    /// time.
    cost: u64,
}

impl Effort {
    pub fn add(&mut self, other: Self) {
        self.words_stepped += other.words_stepped;
        self.words_covered += other.words_covered;
        self.cost += other.cost;
    }

    /// Records that stepping `words` of the result would take `share` of the time that sweeping them does.
    pub(super) fn cover(&mut self, words: u64, share: f64) {
        self.words_covered += words;
        self.cost += (share * words as f64) as u64;
    }

    /// Returns the mean activity during a pass that stepped patches, apart from the sweeps that found what moves.
    /// `generations` and `sweeps` count the rows of any halo too, as shares of the board.
    pub fn mean_activity(self, generations: f64, sweeps: f64, kernel: Kernel) -> f64 {
        let stepped = self.words_stepped as f64 / self.words_covered.max(1) as f64;
        (IDLE_ACTIVITY + kernel.patch_price() * (stepped - sweeps).max(0.0) / generations).min(1.0)
    }

    /// Returns the board's activity, unless the pass could not skip and so cannot tell.
    pub fn activity(self) -> Option<f64> {
        (self.words_covered > 0)
            .then(|| (IDLE_ACTIVITY + self.cost as f64 / self.words_covered as f64).min(1.0))
    }
}
