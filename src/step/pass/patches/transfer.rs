//! Slabs entering a ring and leaving it.

use super::Patches;
use super::changes::mask_of;
use super::gauge::Gauge;
use crate::base::overlap;
use crate::step::kernel::STEP;
use crate::step::pass::batch::ChangeMap;
use crate::step::pass::geometry::Pass;
use crate::step::pass::patches::ring::any_row;
use crate::step::pass::ports::{StripInput, StripOutput};
use crate::step::pass::stages::Group;

impl Patches {
    /// Puts in the ring the slab that entered the pass at row `top`.
    pub(super) fn take_in(
        &mut self,
        group: &mut Group<'_>,
        top: i64,
        input: &StripInput<'_, '_>,
        rows: &mut [u64],
    ) {
        let Group { pass, strip, .. } = *group;
        let words = strip.shape.words();
        let first = (top - group.batch.start) as usize;
        let y = top - group.stages.start as i64;
        let place = self.place(y);
        if is_needed(pass, y, group.stages.start) {
            let rows = input.rows(first..first + STEP, rows, &mut group.buffers.plain);
            pass.spec.resources.kernel.to_bricks(rows, self.ring(group.window, words).slab_mut(place));
        }

        let map = input.change_map().map(|map| (map, first / STEP));
        self.note_changes(group, y, map);

        let (_, Some(mut odd)) = self.rings(group.window, words) else { return };
        match map {
            Some((map, slab)) => odd.slab_mut(place).copy_from_slice(&map.odd[slab * words..][..words]),
            None => odd.slab_mut(place).fill([0; STEP]),
        }
        self.measure_slab(group, y);
        if group.stages.start == 0 && pass.spec.measures.sees_any(y..y + STEP as i64) {
            let totals = Gauge::new(pass, strip, 0).slab(self.ring(group.window, words).slab(place), y);
            pass.own_rows(0, &(top..top + STEP as i64))
                .for_each(|row| group.buffers.counts[0].add(totals[(row - top) as usize]));
        }
    }

    /// Marks where the slab that has entered at row `y` may be moving. `map` is the change map of the group before,
    /// with the slab's number in it.
    fn note_changes(&mut self, group: &mut Group<'_>, y: i64, map: Option<(&ChangeMap<'_>, usize)>) {
        let Group { pass, strip, .. } = *group;
        let kernel = pass.spec.resources.kernel;
        let place = self.place(y);
        let ring = self.ring(group.window, strip.shape.words());
        let slab = ring.slab(place);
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
                *changed = map.map_or(u64::MAX, |(map, slab)| map.changes[slab * row_words + word] | !own);
            }
        }
    }

    /// Works out the totals of the slab that starts at row `y`.
    pub(super) fn measure_slab(&mut self, group: &mut Group<'_>, y: i64) {
        let words = group.strip.shape.words();
        let place = self.place(y);
        let (even, Some(odd)) = self.rings(group.window, words) else { return };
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

    /// Takes from the ring the slab that leaves as the one at row `top` enters.
    pub(super) fn give_out(
        &mut self,
        group: &mut Group<'_>,
        top: i64,
        output: &mut StripOutput<'_, '_>,
        rows: &mut [u64],
    ) {
        let words = group.strip.shape.words();
        let first = (top - group.batch.start) as usize;
        let tail = group.stages.start + STEP * self.steps..group.stages.end;
        let place = self.place(top - tail.start as i64);
        let kernel = group.pass.spec.resources.kernel;
        let (ring, odd_ring) = self.rings(group.window, words);
        if !tail.is_empty() {
            kernel.to_rows(ring.slab(place), rows);
            return group.sweep(
                top..top + STEP as i64,
                tail,
                &StripInput::Plain { words: rows, first },
                output,
            );
        }
        if is_needed(group.pass, top - tail.end as i64, tail.end) {
            output.put_rows(first..first + STEP, rows, &mut group.buffers.plain, |rows| {
                kernel.to_rows(ring.slab(place), rows)
            });
        }
        if let Some(ChangeMap { changes, odd }) = output.change_map() {
            changes.extend_from_slice(self.changes.row(place));
            if let Some(ring) = odd_ring {
                odd[first / STEP * words..][..words].copy_from_slice(ring.slab(place));
            }
        }
    }
}

/// Returns whether the output depends on the slab that starts at row `y` at `generation`. If not, the slab may hold
/// anything.
fn is_needed(pass: &Pass<'_>, y: i64, generation: usize) -> bool {
    !overlap(&(y..y + STEP as i64), &pass.needed_rows(generation)).is_empty()
}
