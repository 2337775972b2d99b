//! Running a few cells alone.

use super::bitmap::Bitmap;
use crate::base::Region;
use crate::step::kernel::{BitmapRows, CompiledRule, Kernel, STEP};

/// A rule, and how long to wait for a repeat.
pub(super) struct Evolver {
    pub rule: CompiledRule,
    pub kernel: Kernel,
    pub horizon: u64,
}

/// The next few generations of a bitmap.
pub(super) struct Future([BitmapRows; STEP]);

impl Future {
    pub const EMPTY: Self = Self([BitmapRows([0; 64]); STEP]);

    /// Computes the next [`STEP`] generations of `cells`. Once a live cell touches the border, later
    /// generations are invalid.
    #[inline(always)]
    pub fn work_out(&mut self, rule: &CompiledRule, cells: &Bitmap) {
        rule.step_bitmap(&cells.0, &mut self.0);
    }

    /// Returns the cells after `generations`, which is from 1 to [`STEP`].
    #[inline(always)]
    pub fn after(&self, generations: usize) -> Bitmap {
        Bitmap(self.0[generations - 1].0)
    }

    /// Returns whether the cells in `among` end as they were two generations before.
    #[inline(always)]
    pub fn ends_quiet(&self, among: &Bitmap) -> bool {
        !(self.after(STEP) ^ self.after(STEP - 2)).meets(among)
    }
}

/// Returns the generation after `cells`, which must be clear of the border.
#[inline(always)]
pub(super) fn next_generation(rule: &CompiledRule, cells: &Bitmap) -> Bitmap {
    let mut next = [BitmapRows([0; 64])];
    rule.step_bitmap(&cells.0, &mut next);
    Bitmap(next[0].0)
}

impl Evolver {
    /// Returns the number of generations after which the centred `cells` are back, perhaps moved.
    pub fn period(&self, cells: &Bitmap) -> Option<u64> {
        self.kernel.vectorise(
            #[inline(always)]
            || self.search(cells),
        )
    }

    #[inline(always)]
    fn search(&self, cells: &Bitmap) -> Option<u64> {
        let first = cells.bounds();
        let mut future = Future::EMPTY;
        let mut now = *cells;
        let mut generation = 0;
        while generation < self.horizon {
            future.work_out(&self.rule, &now);
            for step in 1..=STEP {
                now = future.after(step);
                generation += 1;
                let bounds = now.bounds();
                if bounds.size == first.size && now.moved_by(first.corner().minus(bounds.corner())) == *cells
                {
                    return Some(generation);
                }
                if is_at_edge(bounds) {
                    now = now.centred()?.0;
                    break;
                }
                if step == STEP && now == future.after(STEP - 2) {
                    return None;
                }
            }
        }
        None
    }
}

#[inline(always)]
fn is_at_edge(bounds: Region) -> bool {
    !bounds.size.is_empty()
        && (bounds.x.min(bounds.y) == 0 || bounds.columns().end.max(bounds.rows().end) == 64)
}
