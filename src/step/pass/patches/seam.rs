//! What one step remembers of the tier above the one that it is making.

use super::MOST_WORDS;
use crate::base::bits;
use crate::step::kernel::{Brick, Patch, prefetch};
use crate::step::pass::changes::ChangeMap;

pub(in crate::step::pass) struct Seam<'a> {
    /// The old bricks of the last slab that the step made, one after another, as far as it may have changed them.
    pub memory: &'a mut [u64],
    /// A bit for each word of that slab, set if its brick is in `memory`.
    saved: [u64; MOST_WORDS / 64],
    /// The changes that the tier above had when it came to this step.
    pub changes: ChangeMap<'a>,
}

impl<'a> Seam<'a> {
    pub fn new(memory: &'a mut [u64]) -> Self {
        Self { memory, saved: [0; _], changes: ChangeMap::default() }
    }

    /// Asks for the memory that the step will read first, given the last slab.
    #[inline(always)]
    pub fn prefetch(&mut self, slab: &[Brick]) {
        self.changes.columns()[self.changes.marked()].chunks(64).for_each(|line| prefetch(line.as_ptr()));
        self.each_brick(|word, old| {
            prefetch(old);
            prefetch(&slab[word]);
        });
    }

    /// Records that the last slab has not been changed.
    #[inline(always)]
    pub fn forget_cells(&mut self) {
        self.saved = [0; _];
    }

    /// Keeps the bricks of a slab that `patches` are about to change.
    #[inline(always)]
    pub fn save<'p>(&mut self, slab: &[Brick], patches: impl Iterator<Item = &'p Patch>) {
        self.forget_cells();
        for patch in patches.filter(|patch| patch.width > 0) {
            let first = usize::from(patch.square);
            let last = first + usize::from(patch.width - 1) / 8;
            for word in [first / 8, last / 8] {
                self.saved[word / 64] |= 1 << (word % 64);
            }
        }
        self.each_brick(|word, old| *old = slab[word]);
    }

    /// Keeps every brick of a slab.
    pub fn save_all(&mut self, slab: &[Brick]) {
        self.forget_cells();
        bits::fill(&mut self.saved, 0..slab.len(), true);
        self.each_brick(|word, old| *old = slab[word]);
    }

    /// Gives the slab its old cells. A second call gives it back the new ones.
    #[inline(always)]
    pub fn exchange(&mut self, slab: &mut [Brick]) {
        self.each_brick(|word, old| (*old, slab[word]) = (slab[word], *old));
    }

    #[inline(always)]
    fn each_brick(&mut self, mut visit: impl FnMut(usize, &mut Brick)) {
        let bricks = self.memory.as_chunks_mut().0;
        let mut next = 0;
        for (part, words) in self.saved.into_iter().enumerate() {
            for word in bits::ones(words) {
                visit(64 * part + word, &mut bricks[next]);
                next += 1;
            }
        }
    }
}
