//! Slabs entering a plane and leaving it.

use super::Patches;
use super::changes::mask_of;
use super::gauge::Gauge;
use crate::base::geometry::overlap;
use crate::step::kernel::STEP;
use crate::step::pass::batch::Knowledge;
use crate::step::pass::patches::plane::any_row;
use crate::step::pass::ports::{PlainRows, StripInput, StripOutput};
use crate::step::pass::spec::Pass;
use crate::step::pass::stages::{Stages, TileBuffers};

impl Patches {
    /// Puts in the plane the slab that entered the pass at row `top`.
    pub(super) fn take_in(
        &mut self,
        group: &mut Stages<'_>,
        batch_top: i64,
        top: i64,
        input: &StripInput<'_, '_>,
        buffers: &mut TileBuffers,
        rows: &mut [u64],
    ) {
        let Stages { pass, strip, .. } = *group;
        let words = strip.shape.words();
        let first = (top - batch_top) as usize;
        let y = top - group.stages.start as i64;
        let place = self.place(y);
        if is_needed(pass, y, group.stages.start) {
            let rows = input.rows(first..first + STEP, rows, &mut buffers.plain);
            pass.spec.resources.kernel.to_bricks(rows, self.plane(group.window, words).slab_mut(place));
        }

        let known = input.knowledge().map(|known| (known, first / STEP));
        self.note_changes(group, y, known);

        let (_, Some(mut odd)) = self.planes(group.window, words) else { return };
        match known {
            Some((known, slab)) => odd.slab_mut(place).copy_from_slice(&known.odd[slab * words..][..words]),
            None => odd.slab_mut(place).fill([0; STEP]),
        }
        self.measure_slab(group, y);
        if group.stages.start == 0 && pass.spec.measures.sees_any(y..y + STEP as i64) {
            let totals = Gauge::new(pass, strip, 0).slab(self.plane(group.window, words).slab(place), y);
            pass.own_rows(0, &(top..top + STEP as i64))
                .for_each(|row| buffers.counts[0].add(totals[(row - top) as usize]));
        }
    }

    /// Says where the slab that has entered at row `y` may be moving, given its number in what is known.
    fn note_changes(&mut self, group: &mut Stages<'_>, y: i64, known: Option<(&Knowledge<'_>, usize)>) {
        let Stages { pass, strip, .. } = *group;
        let kernel = pass.spec.resources.kernel;
        let place = self.place(y);
        let plane = self.plane(group.window, strip.shape.words());
        let slab = plane.slab(place);
        if !is_needed(pass, y, group.stages.start) {
            self.changes.row_mut(place).fill(0);
        } else if self.is_empty_quiet {
            self.changes.row_mut(place).fill(0);
            kernel.vectorise(
                #[inline(always)]
                || {
                    slab.iter()
                        .enumerate()
                        .for_each(|(word, brick)| self.changes.mark(place, 8 * word, any_row(brick)))
                },
            );
        } else {
            // Nothing is known of the halo.
            let own = strip.own_columns();
            let changes = self.changes.row_mut(place);
            let row_words = changes.len();
            for (word, changed) in changes.iter_mut().enumerate() {
                let own = mask_of(&(own.start / 8..own.end / 8), 64 * word as i64);
                *changed =
                    known.map_or(u64::MAX, |(known, slab)| known.changes[slab * row_words + word] | !own);
            }
        }
    }

    /// Works out the totals of the slab that starts at row `y`.
    pub(super) fn measure_slab(&mut self, group: &mut Stages<'_>, y: i64) {
        let words = group.strip.shape.words();
        let place = self.place(y);
        let (even, Some(odd)) = self.planes(group.window, words) else { return };
        let totals = &mut self.totals;
        if !group.pass.spec.measures.sees_any(y..y + STEP as i64) {
            totals[place] = Default::default();
            return;
        }
        let gauges = Gauge::of_phases(group.pass, group.strip);
        totals[place] = group.pass.spec.resources.kernel.vectorise(
            #[inline(always)]
            || {
                let slabs = [even.slab(place), odd.slab(place)];
                let mut totals = [gauges[0].slab(slabs[0], y), gauges[1].slab(slabs[1], y)];
                if gauges[0].measures.changes {
                    let changes = gauges[0].changes(slabs);
                    totals
                        .iter_mut()
                        .flat_map(|rows| rows.iter_mut().zip(changes))
                        .for_each(|(row, changed)| row.changed = changed);
                }
                totals
            },
        );
    }

    /// Takes from the plane the slab that leaves as the one at row `top` enters.
    pub(super) fn give_out(
        &mut self,
        group: &mut Stages<'_>,
        batch_top: i64,
        top: i64,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
        rows: &mut [u64],
    ) {
        let words = group.strip.shape.words();
        let first = (top - batch_top) as usize;
        let tail = group.stages.start + STEP * self.steps..group.stages.end;
        let place = self.place(top - tail.start as i64);
        let kernel = group.pass.spec.resources.kernel;
        let (plane, odd_plane) = self.planes(group.window, words);
        if !tail.is_empty() {
            kernel.to_rows(plane.slab(place), rows);
            return group.advance(
                batch_top,
                top..top + STEP as i64,
                tail,
                &PlainRows { words: rows, first },
                output,
                buffers,
            );
        }
        if is_needed(group.pass, top - tail.end as i64, tail.end) {
            output.put_rows(first..first + STEP, rows, &mut buffers.plain, |rows| {
                kernel.to_rows(plane.slab(place), rows)
            });
        }
        if let Some(Knowledge { changes, odd }) = output.knowledge() {
            changes.extend_from_slice(self.changes.row(place));
            if let Some(plane) = odd_plane {
                odd[first / STEP * words..][..words].copy_from_slice(plane.slab(place));
            }
        }
    }
}

/// Whether the output depends on the slab that starts at row `y`, at a generation. If not, it may hold anything.
fn is_needed(pass: &Pass<'_>, y: i64, generation: usize) -> bool {
    !overlap(&(y..y + STEP as i64), &pass.needed_rows(generation)).is_empty()
}
