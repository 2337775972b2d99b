//! Taking a strip through a group by stepping only the patches in which something moves.
//!
//! Call a cell *quiet* if it has the state that it had two generations ago. If every cell within distance 8 is quiet,
//! the cell will have its present state eight generations from now, under any rule, so it need not be stepped. A
//! group therefore goes in *steps* of eight generations, and marks in a [change map](super::changes) the squares of
//! 8×8 cells that are not quiet. The next step covers those squares and their neighbours with *patches*, and touches
//! nothing else.
//!
//! The rows stay where they are, in *slabs* of eight rows. A *tier* of up to eight slabs enters at a time, and each
//! step works one slab higher than the step before, so the window is a staircase in time. The numbers are the steps
//! that a slab has taken:
//!
//! ```text
//!            steps before   step 0    step 1    step 2    steps after
//! slab n-4        3                             seen           3
//! slab n-3        2                   seen      made           3        leaves
//! slab n-2        1         seen      made      made           3        leaves
//! slab n-1        0         made      made      seen           2
//! slab n        enters      made      seen                     1
//! slab n+1      enters      seen                               0
//! ```
//!
//! The top slab that a step sees has taken that step already, so a [`seam`] keeps its old cells.
//!
//! - [`cover`] places the patches of a tier, and [`step`] steps them, a *bundle* at a time.
//! - [`measure`] counts their generations, from the [`totals`] of each slab and the patches' own [`counts`] and
//!   [`fingerprints`].
//! - [`convert`] changes the window from the form that a sweep keeps, and back.

mod convert;
mod counts;
mod cover;
mod fingerprints;
mod measure;
mod seam;
mod step;
mod totals;

pub(super) use convert::{patches_into_sweep, start_patches, sweep_into_patches};
pub(super) use cover::Cover;
pub(super) use seam::Seam;
pub(super) use step::PatchBuffers;
pub(super) use totals::SlabTotals;

use super::batch::bricks;
use super::ports::Ports;
use super::stages::Group;
use super::window::Window;
use crate::step::kernel::STEP;
use step::TierStep;

/// The most words in a row of a strip.
const MOST_WORDS: usize = 256;

/// Takes the slabs of a batch through the group, and replaces them by those that leave it.
pub(super) fn advance<'m>(group: &mut Group<'_, 'm>, ports: &mut Ports<'_, 'm>, buffers: &mut PatchBuffers) {
    let Group { pass, strip, .. } = *group;
    let Window { slabs, seams } = &mut *group.window;
    slabs.extend(ports.slabs.iter_mut().map(|slab| {
        slab.is_touched = false;
        std::mem::take(slab)
    }));
    if pass.spec.measures.sees_every_row() {
        // Each step needs the totals of one more slab. Fetched together, they wait for main memory only once.
        slabs.iter_mut().for_each(|slab| slab.fetch_totals(strip.shape.words()));
    }

    let steps = seams.len();
    let height = ports.tier_height();
    let is_measured = pass.spec.measures.sees_stages();
    for step in 0..steps {
        let generation = group.stages.start + STEP * step;
        // The window is far larger than the cache, so each step asks for the part that the next will add.
        let (above, slabs) = slabs.split_at_mut(steps - 1 - step);
        let next_slab = above.last_mut().map(|slab| &*bricks(slab.cells, strip.shape.words()));
        if let Some(slab) = next_slab {
            seams[step + 1].prefetch(slab);
        }
        let seam = &mut seams[step];
        for (tier, changes) in ports.changes.iter_mut().enumerate() {
            let top = ports.top + (STEP * height * tier) as i64 - (generation + 2 * STEP) as i64;
            let seen = top..top + (STEP * (height + 2)) as i64;
            let is_measured = is_measured && pass.measures_any(&seen);
            if changes.is_empty() && seam.changes.is_empty() && !is_measured {
                seam.forget_cells();
                continue;
            }
            let tier_step = TierStep {
                pass,
                strip,
                generation,
                generations_left: group.stages.end - generation - STEP,
                top,
                height,
                next_slab: next_slab.filter(|_| tier == 0),
            };
            let slabs = &mut slabs[height * tier..][..height + 2];
            let counts = is_measured.then(|| &mut group.buffers.counts[STEP * step + 1..][..STEP]);
            group.buffers.effort.words_stepped += tier_step.run(slabs, changes, seam, counts, buffers);
        }
    }

    // The last step will see the last slab that leaves again, with the next batch.
    let leaving = ports.slabs.len();
    let [spare, last] = slabs.get_disjoint_mut([0, leaving]).expect("a batch has slabs");
    spare.cells.copy_from_slice(last.cells);
    ports.slabs.iter_mut().zip(slabs.drain(1..=leaving)).for_each(|(place, slab)| *place = slab);
}
