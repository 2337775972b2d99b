//! Choosing between sweeping a strip and stepping patches, and changing the window from one form to the other.

use super::changes::mask_of;
use super::ring::OWN_WORDS;
use super::{PatchMemory, Patches};
use crate::base::overlap;
use crate::step::kernel::{Patch, PatchStep, STEP};
use crate::step::pass::layout::LEAST_SKIPPED;
use crate::step::pass::patches::ring::{KEPT_ROWS, any_row, difference_of, xor};
use crate::step::pass::ports::{StripInput, StripOutput};
use crate::step::pass::spec::PassSpec;
use crate::step::pass::stages::Group;

/// The factor by which a patch's price rises if every row is measured, which slows patches more than it slows a sweep.
const MEASURING_MARKUP: f64 = 1.8;

/// Sweeping gives way only if a sample says that patches would take less than this share of its time, so that the
/// change is not soon undone.
const CAUTION: f64 = 0.8;

/// The number of patches in a sample, and the fewest rows that one can be taken from.
const SAMPLES: usize = 24;
const LEAST_SAMPLED_ROWS: usize = 3 * STEP;

/// How one strip of one group is being stepped.
#[derive(Default)]
pub(in crate::step::pass) enum Stepping {
    /// No rows have arrived, and the window is empty.
    #[default]
    Undecided,
    /// Every cell is stepped. The next sample is taken at the row `until`.
    Sweeping { until: i64 },
    /// Only what moves is stepped. That is provisional if it was chosen from too few rows to judge by.
    Patches { state: Box<Patches>, is_provisional: bool },
}

impl Stepping {
    /// Takes the batch through the group, in whichever way is cheaper.
    pub fn advance(
        &mut self,
        group: &mut Group<'_>,
        input: &StripInput<'_, '_>,
        output: &mut StripOutput<'_, '_>,
        skipping: &mut PatchMemory,
    ) {
        let rows = group.batch.clone();
        let stages = group.stages.clone();
        if !group.pass.layout.may_skip || stages.len() < LEAST_SKIPPED {
            return group.sweep(rows, stages, input, output);
        }
        let price = patch_price(group.pass.spec);
        let share = if self.needs_sample(rows.start) { sample(group, input, skipping) } else { None };
        match (share, &mut *self) {
            (Some(share), _) if share * price > CAUTION => {
                // Chaos is seldom followed at once by calm.
                let pause = if share > 0.9 { 3 * (rows.end - rows.start) } else { 0 };
                self.start_sweeping(group, rows.start, rows.end + pause);
            }
            (_, Self::Undecided) => {
                *self = Self::Patches {
                    state: Box::new(Patches::new(group, false)),
                    is_provisional: share.is_none(),
                };
            }
            (Some(_), Self::Patches { is_provisional, .. }) => *is_provisional = false,
            (Some(_), Self::Sweeping { .. }) => {
                let state = Box::new(sweep_into_ring(group, input, output));
                *self = Self::Patches { state, is_provisional: false };
                return;
            }
            (None, _) => {}
        }

        let Self::Patches { state, .. } = self else {
            let before = group.buffers.effort.words_stepped;
            group.sweep(rows, stages, input, output);
            let effort = &mut group.buffers.effort;
            return effort.cover(effort.words_stepped - before, 1.0);
        };
        let count = state.advance(group, input, output, skipping);
        let share_of_sweep = price * count.stepped as f64 / count.possible.max(1) as f64;
        group.buffers.effort.cover((count.possible * OWN_WORDS * STEP) as u64, share_of_sweep);
        if share_of_sweep > 1.0 || state.has_outgrown(group.strip.shape.words()) {
            // What moves now will be in the group for as many rows as it has stages.
            self.start_sweeping(group, rows.end, rows.end + stages.len() as i64);
        }
    }

    fn needs_sample(&self, row: i64) -> bool {
        match *self {
            Self::Undecided => true,
            Self::Sweeping { until } => row >= until,
            Self::Patches { is_provisional, .. } => is_provisional,
        }
    }

    /// Sweeps from the row `from`, and takes no sample before the row `until`.
    fn start_sweeping(&mut self, group: &mut Group<'_>, from: i64, until: i64) {
        if let Self::Patches { state, .. } = self {
            fill_window(state, group, from);
        }
        *self = Self::Sweeping { until };
    }
}

/// Returns the price of a patch in a pass. Patches and sweeping cost the same when patches cover 1 / price of a strip.
fn patch_price(spec: &PassSpec) -> f64 {
    let markup = if spec.measures.sees_every_row() { MEASURING_MARKUP } else { 1.0 };
    markup * spec.resources.kernel.patch_price()
}

/// Estimates the share of a tile's width that patches would cover, by stepping a sample of the rows that are
/// entering. It returns `None` if they are too few.
fn sample(group: &mut Group<'_>, input: &StripInput<'_, '_>, skipping: &mut PatchMemory) -> Option<f64> {
    let Group { pass, strip, .. } = *group;
    let rows = group.batch.clone();
    let top = rows.start - group.stages.start as i64;
    let needed = overlap(&(top..top + (rows.end - rows.start)), &pass.needed_rows(group.stages.start));
    let height = needed.clone().count().min(64);
    if height < LEAST_SAMPLED_ROWS {
        return None;
    }
    let own = strip.own_words();
    let words: Vec<usize> = own.clone().step_by(own.len().div_ceil(SAMPLES)).collect();
    let mut patches = vec![Patch::EMPTY; words.len()];
    let first = (needed.start - top) as usize;
    input.each_row(first..first + height, &mut group.buffers.plain, |y, row| {
        patches.iter_mut().zip(&words).for_each(|(patch, word)| patch.0[y - first] = row[*word]);
    });
    let history = &mut skipping.patches.history;
    let mut moving = 0;
    for (cells, word) in patches.iter().zip(&words) {
        pass.rule.step_patch(PatchStep { cells, edges: None, history, keeps_all: false });
        let own = mask_of(&strip.own_columns(), 64 * *word as i64);
        let changed = difference_of(&history[STEP - 1], &history[STEP - 3], own << STEP & own >> STEP);
        if changed.0[STEP..height - STEP].iter().any(|row| *row != 0) {
            moving += 1;
        }
    }
    Some(f64::from(moving) / words.len() as f64 * own.len() as f64 / strip.shape.words() as f64)
}

/// Sweeps a batch, and keeps its last rows after every eighth stage in a ring, from which patches can go on.
fn sweep_into_ring(
    group: &mut Group<'_>,
    input: &StripInput<'_, '_>,
    output: &mut StripOutput<'_, '_>,
) -> Patches {
    let rows = group.batch.clone();
    let mut patches = Patches::new(group, true);
    let words = group.strip.shape.words();
    let stages = group.stages.clone();
    let last = rows.end - KEPT_ROWS as i64..rows.end;
    let first = (last.start - rows.start) as usize;
    group.sweep(rows.start..last.start, stages.clone(), input, output);

    let mut kept = vec![vec![0; KEPT_ROWS * words]; patches.steps + 1];
    input.each_row(first..first + KEPT_ROWS, &mut group.buffers.plain, |y, row| {
        kept[0][(y - first) * words..][..words].copy_from_slice(row)
    });
    for step in 0..patches.steps {
        let (before, after) = kept.split_at_mut(step + 1);
        let start = stages.start + STEP * step;
        let to = &mut StripOutput::Plain { words: &mut after[0], first };
        group.sweep(
            last.clone(),
            start..start + STEP,
            &StripInput::Plain { words: &before[step], first },
            to,
        );
    }
    let tail = stages.start + STEP * patches.steps..stages.end;
    let leaving = &kept[patches.steps];
    if tail.is_empty() {
        (first..)
            .zip(leaving.chunks_exact(words))
            .for_each(|(y, row)| output.put(y, &mut group.buffers.plain, |to| to.copy_from_slice(row)));
    } else {
        group.sweep(last, tail, &StripInput::Plain { words: leaving, first }, output);
    }

    let kernel = group.pass.spec.resources.kernel;
    let mut above = vec![[0; STEP]; words];
    for (step, cells) in kept.iter().enumerate().rev() {
        let y = rows.end - (stages.start + STEP * (step + 1)) as i64;
        let (upper, lower) = cells.split_at(STEP * words);
        let mut ring = patches.ring(group.window, words);
        kernel.to_bricks(lower, ring.slab_mut(patches.place(y)));
        if step < patches.steps {
            kernel.to_bricks(upper, &mut above);
            let inverted =
                above.iter().zip(ring.slab(patches.place(y - STEP as i64))).map(|(old, new)| xor(old, new));
            patches.undo[step] = inverted.enumerate().filter(|(_, cells)| any_row(cells) != 0).collect();
        }
        patches.measure_slab(group, y);
    }
    patches
}

/// Fills the window of a sweep from a ring that has taken in the rows above `end`.
fn fill_window(patches: &Patches, group: &mut Group<'_>, end: i64) {
    let words = group.strip.shape.words();
    let kernel = group.pass.spec.resources.kernel;
    let first_stage = group.stages.start;
    // The window will take the ring's memory.
    let mut kept = vec![vec![0; KEPT_ROWS * words]; patches.steps];
    let mut ring = patches.ring(group.window, words);
    for (step, cells) in kept.iter_mut().enumerate().rev() {
        let y = end - (first_stage + STEP * (step + 1)) as i64;
        let above = patches.place(y - STEP as i64);
        let (upper, lower) = cells.split_at_mut(STEP * words);
        patches.undo[step].iter().for_each(|(word, cells)| ring.flip(above, *word, cells));
        kernel.to_rows(ring.slab(above), upper);
        kernel.to_rows(ring.slab(patches.place(y)), lower);
    }
    // The rows are swept as a batch of their own.
    let rows = end - KEPT_ROWS as i64..end;
    let batch = std::mem::replace(&mut group.batch, rows.clone());
    for (start, words) in (first_stage..).step_by(STEP).zip(&kept) {
        let input = StripInput::Plain { words, first: 0 };
        group.sweep(rows.clone(), start..start + STEP, &input, &mut StripOutput::Nowhere);
    }
    group.batch = batch;
}
