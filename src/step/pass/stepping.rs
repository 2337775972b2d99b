//! Choosing, for each batch, between sweeping a strip and stepping patches.
//!
//! Either way, a group hands on a map of what has changed. So the time that patches would take is known before they are
//! stepped, and each strip of each group takes whichever way is cheaper as its rows go by.

use super::changes::ChangeMap;
use super::moving::list_changes;
use super::patches::{self, Cover, PatchBuffers};
use super::ports::Ports;
use super::stages::Group;
use crate::base::overlap;

/// The factor by which a patch's price rises if every row is measured, which slows patches more than it slows a sweep.
const MEASURING_MARKUP: f64 = 1.5;

/// The share of its time that a change of form must save, so that the change is not soon undone.
const LEAST_GAIN: f64 = 0.1;

/// Chaos is seldom followed at once by calm. So where patches would take this many times as long as a sweep, a group
/// looks for changes in only one batch in this many rows, and takes all the cells of the others to be moving.
const CHAOS: f64 = 1.25;
const CHAOS_ROWS: i64 = 2048;

/// How one strip of one group is being stepped.
#[derive(Default)]
pub(super) struct Stepping {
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
    /// Takes a batch through the group. `share_of_sweep` is the time that patches would take over the batch, and is
    /// brought up to date.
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
        let form = match (group.stages.start, &pass.spec.moving) {
            (1.., _) => self.cheaper_form(share_of_sweep.take()),
            (0, Some(moving)) if pass.layout.may_skip_from(0) => {
                ports.enter_slabs(&mut group.buffers.room, &mut group.buffers.plain);
                moving.mark(pass, strip, ports.rows(0), ports.changes);
                self.cheaper_form(weigh(ports, 0, &mut buffers.cover))
            }
            (0, _) => Form::Sweep,
        };
        self.step(form, group, ports, buffers);

        let rows = needed_rows(ports, group.stages.end);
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

    /// Steps the batch, leaves the window in `form`, and weighs what has changed.
    fn step<'m>(
        &mut self,
        form: Form,
        group: &mut Group<'_, 'm>,
        ports: &mut Ports<'_, 'm>,
        buffers: &mut PatchBuffers,
    ) {
        let must_look =
            self.last_share < CHAOS || ports.top.rem_euclid(CHAOS_ROWS) < ports.rows(0).count() as i64;
        match (self.form.replace(form), form) {
            (None, Form::Patches) => {
                patches::start_patches(group);
                patches::advance(group, ports, buffers);
            }
            (Some(Form::Patches), Form::Patches) => patches::advance(group, ports, buffers),
            (Some(Form::Sweep), Form::Patches) => patches::sweep_into_patches(group, ports),
            (Some(Form::Patches), Form::Sweep) => {
                patches::patches_into_sweep(group, ports.top);
                sweep(group, ports);
            }
            (_, Form::Sweep) if !must_look => {
                return sweep_blind(group, ports);
            }
            (_, Form::Sweep) => sweep(group, ports),
        }
        self.last_share = weigh(ports, group.stages.end, &mut buffers.cover).unwrap_or(self.last_share);
    }
}

fn sweep(group: &mut Group<'_, '_>, ports: &mut Ports<'_, '_>) {
    ports.start_afresh();
    group.sweep(0..group.pass.layout.batch_rows as usize, group.stages.clone(), ports);
}

/// Sweeps a batch without looking for changes, and marks every square as changed.
fn sweep_blind(group: &mut Group<'_, '_>, ports: &mut Ports<'_, '_>) {
    let tiers = std::mem::take(&mut ports.changes);
    sweep(group, ports);
    tiers.iter_mut().for_each(|changes| changes.fill(ports.strip.shape.words(), ports.tier_height()));
    ports.changes = tiers;
}

/// Returns the number of a batch's rows that the pass's output depends on, at a generation.
fn needed_rows(ports: &Ports<'_, '_>, generation: usize) -> usize {
    overlap(&ports.rows(generation), &ports.pass.needed_rows(generation)).count()
}

/// Returns the time that patches would take over the changes that a batch has at a generation, where a sweep takes 1.
/// There is none if no row is needed.
fn weigh(ports: &Ports<'_, '_>, generation: usize, cover: &mut Cover) -> Option<f64> {
    let Ports { pass, strip, .. } = *ports;
    let kernel = pass.spec.resources.kernel;
    let mut weight = 0;
    let mut above = &ChangeMap::default();
    for changes in ports.changes.iter() {
        cover.place(changes, above, ports.tier_height(), &strip.own_columns(), kernel);
        weight += cover.weight(kernel.words());
        above = changes;
    }
    let markup = if pass.spec.measures.sees_every_row() { MEASURING_MARKUP } else { 1.0 };
    let cells = needed_rows(ports, generation) * strip.shape.columns();
    (cells > 0).then(|| markup * kernel.patch_price() * weight as f64 / cells as f64)
}
