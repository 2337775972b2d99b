//! Changing a group's window from the form that a sweep keeps to the one that patches keep, and back.
//!
//! A sweep keeps two rows of every generation. Patches keep sixteen rows of every eighth, from which a sweep of eight
//! stages can make its own.

use crate::step::kernel::STEP;
use crate::step::pass::batch::{Slab, bricks};
use crate::step::pass::ports::{Ports, StripOutput};
use crate::step::pass::stages::Group;

/// Makes the window ready for patches, with nothing moving in it.
pub(in crate::step::pass) fn start_patches(group: &mut Group<'_, '_>) {
    group.window.slabs.iter_mut().for_each(Slab::touch_all);
    for seam in &mut group.window.seams {
        seam.changes.wipe();
        seam.forget_cells();
    }
}

/// Sweeps a batch, and keeps its last two slabs from before every step, so that patches can go on from there. All
/// their cells are taken to be moving.
pub(in crate::step::pass) fn sweep_into_patches(group: &mut Group<'_, '_>, ports: &mut Ports<'_, '_>) {
    let words = group.strip.shape.words();
    let rows = STEP * ports.slabs.len();
    let last = ports.slabs.len() - 1;
    let output = std::mem::replace(&mut ports.output, StripOutput::Bricks);
    ports.start_afresh();
    group.sweep(0..rows - 2 * STEP, group.stages.clone(), ports);

    start_patches(group);
    let steps = group.window.seams.len();
    for (step, start) in group.stages.clone().step_by(STEP).enumerate() {
        let [upper, lower] = [last - 1, last].map(|slab| bricks(ports.slabs[slab].cells, words).to_vec());
        group.sweep(rows - 2 * STEP..rows, start..start + STEP, ports);
        bricks(group.window.slabs[steps - step].cells, words).copy_from_slice(&lower);
        group.window.seams[step].save_all(&upper);
        group.window.seams[step].changes.fill(words, ports.tier_height());
    }
    group.window.slabs[0].cells.copy_from_slice(ports.slabs[last].cells);
    ports.output = output;
}

/// Fills the window of a sweep from that of patches which have taken in the rows above `end`.
pub(in crate::step::pass) fn patches_into_sweep(group: &mut Group<'_, '_>, end: i64) {
    let Group { pass, strip, .. } = *group;
    let words = strip.shape.words();
    let steps = group.window.seams.len();
    for (step, start) in group.stages.clone().step_by(STEP).enumerate() {
        let mut cells = [steps - step - 1, steps - step].map(|slab| group.window.slabs[slab].cells.to_vec());
        group.window.seams[step].exchange(bricks(&mut cells[0], words));
        let slabs = &mut cells.each_mut().map(|cells| Slab { cells, ..Slab::default() });
        let top = end - 2 * STEP as i64;
        let mut ports =
            Ports { pass, strip, top, entering: None, slabs, changes: &mut [], output: StripOutput::Nowhere };
        group.sweep(0..2 * STEP, start..start + STEP, &mut ports);
    }
}
