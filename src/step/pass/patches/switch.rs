//! Sweeping a strip where much moves, and stepping patches where little does.

use super::changes::mask_of;
use super::{Patches, SkippingBuffers};
use crate::base::geometry::overlap;
use crate::step::kernel::{Patch, PatchStep, STEP};
use crate::step::pass::layout::LEAST_SKIPPED;
use crate::step::pass::patches::plane::{KEPT_ROWS, any_row, difference_of, xor};
use crate::step::pass::ports::{PlainRows, StripInput, StripOutput, StripRows};
use crate::step::pass::stages::{Stages, TileBuffers};
use std::ops::Range;

/// Patches give way to sweeping when more than this share of them is stepped. It is where the two cost the same.
const BREAK_EVEN: f64 = 0.29;

/// The same if every generation is measured, which costs patches more than it costs a sweep.
const BREAK_EVEN_COUNTED: f64 = 0.16;

/// Sweeping gives way when a sample is below this much of the break-even share, so that neither is soon undone.
const CAUTION: f64 = 0.8;

/// The patches in a sample, and the fewest rows that it can be taken from.
const SAMPLES: usize = 24;
const LEAST_SAMPLED_ROWS: usize = 3 * STEP;

/// How one strip of one group is being stepped.
#[derive(Default)]
pub(in crate::step::pass) enum Method {
    /// Its window is empty.
    #[default]
    Undecided,
    /// With the row from which it is worth taking another sample.
    Sweeping(i64),
    /// With whether that was chosen from too few rows to judge by.
    Patches(Box<Patches>, bool),
}

impl Method {
    /// Takes the rows that entered the pass as `rows` through a group, in whichever way is cheaper.
    pub fn advance(
        &mut self,
        group: &mut Stages<'_>,
        rows: Range<i64>,
        input: &StripInput<'_, '_>,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
        skipping: &mut SkippingBuffers,
    ) {
        let pass = group.pass;
        let measures = &pass.spec.measures;
        let break_even = if measures.sees_every_row() { BREAK_EVEN_COUNTED } else { BREAK_EVEN };
        let may_skip = pass.layout.may_skip() && group.stages.len() >= LEAST_SKIPPED;
        let is_due = match *self {
            Self::Undecided => may_skip,
            Self::Sweeping(from) => rows.start >= from,
            Self::Patches(_, is_guess) => is_guess,
        };
        let share = if is_due { sample(group, &rows, input, buffers, skipping) } else { None };
        match (share, &mut *self) {
            (Some(share), method) if share > CAUTION * break_even => {
                if let Self::Patches(patches, _) = method {
                    fill_window(patches, group, rows.start, buffers);
                }
                // Chaos is seldom followed at once by calm.
                let pause = if share > 0.9 { 3 * (rows.end - rows.start) } else { 0 };
                *self = Self::Sweeping(rows.end + pause);
            }
            (_, Self::Undecided) if may_skip => {
                *self = Self::Patches(Box::new(Patches::new(group, false)), share.is_none())
            }
            (Some(_), Self::Patches(_, is_guess)) => *is_guess = false,
            (Some(_), Self::Sweeping(_)) => {
                *self = Self::Patches(Box::new(sweep_into_plane(group, rows, input, output, buffers)), false);
                return;
            }
            _ => {}
        }
        let Self::Patches(patches, _) = self else {
            return group.advance(rows.start, rows, group.stages.clone(), input, output, buffers);
        };
        let activity = patches.advance(group, rows.clone(), input, output, buffers, skipping);
        let is_busy = activity.stepped as f64 > break_even * activity.possible as f64;
        if is_busy || patches.has_outgrown(group.strip.shape.words()) {
            fill_window(patches, group, rows.end, buffers);
            // What moves now will be in the group for as many rows as it has stages.
            *self = Self::Sweeping(rows.end + group.stages.len() as i64);
        }
    }
}

/// The share of a tile's width that patches would cover, by a sample of the rows that are entering.
fn sample(
    group: &Stages<'_>,
    rows: &Range<i64>,
    input: &impl StripRows,
    buffers: &mut TileBuffers,
    skipping: &mut SkippingBuffers,
) -> Option<f64> {
    let Stages { pass, strip, .. } = *group;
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
    input.each_row(first..first + height, &mut buffers.plain, |y, row| {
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

/// Sweeps a batch, and keeps its last rows after every eighth stage, from which patches can go on.
fn sweep_into_plane(
    group: &mut Stages<'_>,
    rows: Range<i64>,
    input: &impl StripRows,
    output: &mut StripOutput<'_, '_>,
    buffers: &mut TileBuffers,
) -> Patches {
    let mut patches = Patches::new(group, true);
    let words = group.strip.shape.words();
    let stages = group.stages.clone();
    let last = rows.end - KEPT_ROWS as i64..rows.end;
    let first = (last.start - rows.start) as usize;
    group.advance(rows.start, rows.start..last.start, stages.clone(), input, output, buffers);

    let mut kept = vec![vec![0; KEPT_ROWS * words]; patches.steps + 1];
    input.each_row(first..first + KEPT_ROWS, &mut buffers.plain, |y, row| {
        kept[0][(y - first) * words..][..words].copy_from_slice(row)
    });
    for step in 0..patches.steps {
        let (before, after) = kept.split_at_mut(step + 1);
        let start = stages.start + STEP * step;
        let to = &mut StripOutput::Plain { words: &mut after[0], first };
        group.advance(
            rows.start,
            last.clone(),
            start..start + STEP,
            &PlainRows { words: &before[step], first },
            to,
            buffers,
        );
    }
    let tail = stages.start + STEP * patches.steps..stages.end;
    let leaving = PlainRows { words: &kept[patches.steps], first };
    if tail.is_empty() {
        (first..)
            .zip(leaving.words.chunks_exact(words))
            .for_each(|(y, row)| output.put(y, &mut buffers.plain, |to| to.copy_from_slice(row)));
    } else {
        group.advance(rows.start, last, tail, &leaving, output, buffers);
    }

    let kernel = group.pass.spec.resources.kernel;
    let mut above = vec![[0; STEP]; words];
    for (step, cells) in kept.iter().enumerate().rev() {
        let y = rows.end - (stages.start + STEP * (step + 1)) as i64;
        let (upper, lower) = cells.split_at(STEP * words);
        let mut plane = patches.plane(group.window, words);
        kernel.to_bricks(lower, plane.slab_mut(patches.place(y)));
        if step < patches.steps {
            kernel.to_bricks(upper, &mut above);
            let inverted =
                above.iter().zip(plane.slab(patches.place(y - STEP as i64))).map(|(old, new)| xor(old, new));
            patches.undo[step] = inverted.enumerate().filter(|(_, cells)| any_row(cells) != 0).collect();
        }
        patches.measure_slab(group, y);
    }
    patches
}

/// Fills the window of a sweep from a plane that has taken in the rows above `end`.
fn fill_window(patches: &Patches, group: &mut Stages<'_>, end: i64, buffers: &mut TileBuffers) {
    let words = group.strip.shape.words();
    let kernel = group.pass.spec.resources.kernel;
    let first_stage = group.stages.start;
    // The window will take the plane's memory.
    let mut kept = vec![vec![0; KEPT_ROWS * words]; patches.steps];
    let mut plane = patches.plane(group.window, words);
    for (step, cells) in kept.iter_mut().enumerate().rev() {
        let y = end - (first_stage + STEP * (step + 1)) as i64;
        let above = patches.place(y - STEP as i64);
        let (upper, lower) = cells.split_at_mut(STEP * words);
        patches.undo[step].iter().for_each(|(word, cells)| plane.flip(above, *word, cells));
        kernel.to_rows(plane.slab(above), upper);
        kernel.to_rows(plane.slab(patches.place(y)), lower);
    }
    let rows = end - KEPT_ROWS as i64..end;
    for (start, words) in (first_stage..).step_by(STEP).zip(&kept) {
        group.advance(
            rows.start,
            rows.clone(),
            start..start + STEP,
            &PlainRows { words, first: 0 },
            &mut StripOutput::Nowhere,
            buffers,
        );
    }
}
