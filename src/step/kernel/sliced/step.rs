//! Generations of sliced boards. Each fills the halos, which is all that edges need, and then steps every column.
#![allow(unsafe_code)]

use super::packing::Packing;
use super::{Sheet, SlicedBoards};
use crate::base::Edges;
use crate::base::bits::{low_bits, word_of};
use crate::step::kernel::circuit::{Circuit, CircuitOp, Column, Neighbours};
use crate::step::kernel::simd::{LINE_WORDS, Vector};

impl SlicedBoards {
    /// Advances every board by `generations`.
    pub fn step(&mut self, generations: u64) {
        let Self { packing, rule, edges, cells, before, .. } = self;
        rule.run(SlicedStep { packing: *packing, edges: *edges, cells, before, generations });
    }
}

struct SlicedStep<'a> {
    packing: Packing,
    edges: Edges,
    cells: &'a mut Sheet,
    before: &'a mut Sheet,
    generations: u64,
}

impl CircuitOp for SlicedStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) {
        let Self { packing, edges, cells, before, generations } = self;
        let Packing { run, panels, rows, .. } = packing;
        let stride = packing.stride();
        let length = (rows + 2) * stride;
        let halos = Halos::<V>::new(&packing, edges);
        for _ in 0..generations {
            std::mem::swap(cells, before);
            let from = &mut before.all_mut::<V>()[..length];
            halos.fill_sides(from);
            halos.fill_top_and_bottom(from);
            let to = cells.all_mut::<V>()[..length].as_mut_ptr();
            for panel in 0..panels {
                let first = packing.first_of(panel);
                for x in first..first + run {
                    // SAFETY: both sheets have two rows more than the column, and a halo on each side of the panel.
                    unsafe {
                        let (top, to) = (from.as_ptr().add(x), to.add(stride + x));
                        let bytes = stride * size_of::<V>();
                        circuit.step_column(Column::unbroken(
                            Neighbours::InVectorsBeside,
                            top,
                            to,
                            bytes,
                            rows,
                        ));
                    }
                }
            }
        }
    }
}

/// What is needed to fill the halos of a sheet. A board's last column and row may lie before the end of their panel or
/// band. The padding just after them then serves as their halo.
struct Halos<'a, V> {
    packing: &'a Packing,
    edges: Edges,
    /// The cells beyond an edge that does not wrap.
    outside: V,
    /// The first slot of every board.
    first_slots: V,
    /// The vector and the slot that hold the last column.
    last_column: (usize, usize),
    /// The band and the row of vectors that hold the last row.
    last_row: (usize, usize),
    /// The words of the first band, and of the last.
    end_bands: [V; 2],
}

impl<'a, V: Vector> Halos<'a, V> {
    #[inline(always)]
    fn new(packing: &'a Packing, edges: Edges) -> Self {
        let last_y = packing.size.height as usize - 1;
        let last_row = (last_y / packing.rows, last_y % packing.rows + 1);
        let mut end_bands = [[0; LINE_WORDS]; 2];
        end_bands[0][0] = u64::MAX;
        end_bands[1][last_row.0] = u64::MAX;
        Self {
            packing,
            edges,
            outside: V::splat(word_of(edges == Edges::Alive)),
            first_slots: V::splat(u64::MAX / low_bits(packing.slots)),
            last_column: packing.place_of(packing.size.width as usize - 1),
            last_row,
            end_bands: [V::load(&end_bands[0]), V::load(&end_bands[1])],
        }
    }

    #[inline(always)]
    fn fill_sides(&self, sheet: &mut [V]) {
        let Packing { run, panels, rows, .. } = *self.packing;
        let stride = self.packing.stride();
        let (last, last_slot) = (self.last_column.0, self.last_column.1 as u32);
        let last_slots = self.first_slots.shl(last_slot);
        let body = &mut sheet[stride..(rows + 1) * stride];
        // Where two panels meet, each takes a column from the other.
        for right_halo in (1..panels).map(|panel| self.packing.first_of(panel) - 2) {
            for row in body.chunks_exact_mut(stride) {
                let [left, right] = [row[right_halo - 1], row[right_halo + 2]];
                row[right_halo] = left.shr(1).or(right.shl(63));
                row[right_halo + 1] = right.shl(1).or(left.shr(63));
            }
        }
        let last_halo = self.packing.first_of(panels - 1) + run;
        for row in body.chunks_exact_mut(stride) {
            let [before_first, after_last] = match self.edges.wraps_x() {
                true => [row[last].shr(last_slot), row[1].shl(last_slot)],
                false => [self.outside; 2],
            };
            row[0] = self.first_slots.select(before_first, row[run].shl(1));
            let mut beside_last = row[last_halo - run].shr(1);
            if last + 1 < last_halo {
                row[last_halo] = beside_last;
                beside_last = row[last + 1];
            }
            row[last + 1] = last_slots.select(after_last, beside_last);
        }
    }

    #[inline(always)]
    fn fill_top_and_bottom(&self, sheet: &mut [V]) {
        let stride = self.packing.stride();
        let wraps = self.edges.wraps_y();
        let bottom = self.packing.rows * stride;
        if self.packing.bands == 1 {
            for x in 0..stride {
                sheet[x] = if wraps { sheet[bottom + x] } else { self.outside };
                sheet[bottom + stride + x] = if wraps { sheet[stride + x] } else { self.outside };
            }
            return;
        }
        let (last_band, last) = (self.last_row.0, self.last_row.1 * stride);
        for x in 0..stride {
            let [above_first, below_last] = match wraps {
                true => {
                    [V::splat(sheet[last + x].words()[last_band]), V::splat(sheet[stride + x].words()[0])]
                }
                false => [self.outside; 2],
            };
            sheet[x] = self.end_bands[0].select(above_first, sheet[bottom + x].rotate_words_up());
            sheet[bottom + stride + x] = sheet[stride + x].rotate_words_down();
            sheet[last + stride + x] = self.end_bands[1].select(below_last, sheet[last + stride + x]);
        }
    }
}
