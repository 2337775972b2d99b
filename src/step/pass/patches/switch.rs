//! Choosing between sweeping a strip and stepping patches, and changing the window from one form to the other.

use super::PatchBuffers;
use super::cover::Cover;
use crate::base::overlap;
use crate::step::kernel::STEP;
use crate::step::pass::batch::{Slab, bricks};
use crate::step::pass::changes::ChangeMap;
use crate::step::pass::moving::list_changes;
use crate::step::pass::ports::{Ports, StripOutput};
use crate::step::pass::stages::Group;

/// The factor by which a patch's price rises if every row is measured, which slows patches more than it slows a sweep.
const MEASURING_MARKUP: f64 = 1.5;

/// The share of its time that a change of form must save, so that the change is not soon undone.
const LEAST_GAIN: f64 = 0.1;

/// Chaos is seldom followed at once by calm. So where patches would take this many times as long, a sweep looks for what
/// moves in only one of this many batches, and takes all the cells of the others to be moving.
const CHAOS: f64 = 1.25;
const CHAOS_BATCHES: i64 = 8;

/// How one strip of one group is being stepped.
#[derive(Default)]
pub(in crate::step::pass) struct Stepping {
    /// The form of the window, once rows have arrived.
    form: Option<Form>,
    /// The time that patches would take over the last batch that left the group, where a sweep takes 1.
    last_share: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Sweep,
    Patches,
}

impl Stepping {
    /// Takes a batch through the group, in whichever way is cheaper. `share_of_sweep` is the time that patches would
    /// take over the batch, and is brought up to date.
    pub fn advance<'m>(
        &mut self,
        group: &mut Group<'_, 'm>,
        ports: &mut Ports<'_, 'm>,
        share_of_sweep: &mut Option<f64>,
        buffers: &mut PatchBuffers,
    ) {
        let Group { pass, strip, .. } = *group;
        if !pass.layout.may_skip {
            return sweep(group, ports);
        }
        let may_skip = pass.layout.may_skip_from(group.stages.start);
        if let Some(moving) = pass.spec.moving.as_ref().filter(|_| may_skip && group.stages.start == 0) {
            forget_changes(ports);
            ports.enter_slabs(&mut group.buffers.room, &mut group.buffers.plain);
            moving.mark(pass, strip, ports.top..ports.top + pass.layout.batch_rows as i64, ports.changes);
            *share_of_sweep = weigh(ports, 0, &mut buffers.cover);
        }
        let form = if may_skip { self.cheaper_form(share_of_sweep.take()) } else { Form::Sweep };
        let before = self.form.replace(form);
        match (before, form) {
            (None, Form::Patches) => start_patches(group),
            (Some(Form::Patches), Form::Sweep) => patches_into_sweep(group, ports.top),
            _ => {}
        }
        let batch = ports.top.div_euclid(pass.layout.batch_rows as i64);
        let is_blind = self.last_share > CHAOS && batch % CHAOS_BATCHES != 0;
        match (before, form) {
            (Some(Form::Sweep), Form::Patches) => sweep_into_patches(group, ports),
            (_, Form::Patches) => super::advance(group, ports, buffers),
            (_, Form::Sweep) if is_blind => {
                let changes = std::mem::take(&mut ports.changes);
                sweep(group, ports);
                changes.iter_mut().for_each(|changes| changes.fill(strip.shape.words(), ports.tier_height()));
                ports.changes = changes;
            }
            (_, Form::Sweep) => sweep(group, ports),
        }

        let rows = needed_rows(ports, group.stages.end);
        if !is_blind {
            self.last_share = weigh(ports, group.stages.end, &mut buffers.cover).unwrap_or(self.last_share);
        }
        if group.stages.end < pass.spec.k as usize {
            *share_of_sweep = Some(self.last_share).filter(|_| rows > 0);
            return;
        }
        group.buffers.effort.cover((rows * strip.shape.words()) as u64, self.last_share.min(1.0));
        if pass.layout.most_moving > 0 && rows > 0 {
            list_changes(strip, ports.top - pass.k(), ports.changes, &mut group.buffers.moving);
        }
        if form == Form::Patches {
            ports.store_slabs(&mut group.buffers.room, &mut group.buffers.plain);
        }
    }

    /// Judges by the busier of the rows that are entering the group and those that last left it.
    fn cheaper_form(&self, entering_share: Option<f64>) -> Form {
        let limit = match self.form {
            None => 1.0,
            Some(Form::Sweep) => 1.0 - LEAST_GAIN,
            Some(Form::Patches) => 1.0 + LEAST_GAIN,
        };
        if self.last_share.max(entering_share.unwrap_or(0.0)) < limit { Form::Patches } else { Form::Sweep }
    }
}

/// Returns the number of a batch's rows that the pass's output depends on, at a generation.
fn needed_rows(ports: &Ports<'_, '_>, generation: usize) -> usize {
    let top = ports.top - generation as i64;
    overlap(&(top..top + ports.pass.layout.batch_rows as i64), &ports.pass.needed_rows(generation)).count()
}

/// Returns the time that patches would take over the changes that a batch has at a generation, where a sweep takes 1.
/// There is none if no row is needed.
fn weigh(ports: &Ports<'_, '_>, generation: usize, cover: &mut Cover) -> Option<f64> {
    let Ports { pass, strip, .. } = *ports;
    let kernel = pass.spec.resources.kernel;
    let height = ports.tier_height();
    let mut weight = 0;
    let mut above = &ChangeMap::default();
    for changes in ports.changes.iter() {
        cover.place(changes, std::mem::replace(&mut above, changes), height, &strip.own_columns());
        if cover.patches.len() < kernel.words() {
            cover.spread(kernel.words(), height);
            cover.bundle(kernel.words(), height);
        }
        weight += cover.weight();
    }
    let markup = if pass.spec.measures.sees_every_row() { MEASURING_MARKUP } else { 1.0 };
    let cells = needed_rows(ports, generation) * strip.shape.columns();
    (cells > 0).then(|| markup * kernel.patch_price() * weight as f64 / cells as f64)
}

fn sweep(group: &mut Group<'_, '_>, ports: &mut Ports<'_, '_>) {
    forget_changes(ports);
    group.sweep(0..group.pass.layout.batch_rows as usize, group.stages.clone(), ports);
}

/// Prepares a batch for a sweep, which replaces all its cells.
fn forget_changes(ports: &mut Ports<'_, '_>) {
    ports.changes.iter_mut().for_each(ChangeMap::clear);
    ports.slabs.iter_mut().for_each(forget_cells);
}

fn forget_cells(slab: &mut Slab<'_>) {
    slab.is_touched = true;
    slab.has_totals = false;
}

/// Makes the window ready for patches, with nothing moving in it.
fn start_patches(group: &mut Group<'_, '_>) {
    group.window.slabs.iter_mut().for_each(forget_cells);
    for seam in &mut group.window.seams {
        seam.changes.wipe();
        seam.forget_cells();
    }
}

/// Sweeps a batch, and keeps its last two slabs from before every step, so that patches can go on from there. All
/// their cells are taken to be moving.
fn sweep_into_patches(group: &mut Group<'_, '_>, ports: &mut Ports<'_, '_>) {
    let words = group.strip.shape.words();
    let rows = STEP * ports.slabs.len();
    let last = ports.slabs.len() - 1;
    let output = std::mem::replace(&mut ports.output, StripOutput::Bricks);
    forget_changes(ports);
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
fn patches_into_sweep(group: &mut Group<'_, '_>, end: i64) {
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
