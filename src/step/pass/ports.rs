//! Where one strip's rows come from as they enter a group, and where they go as they leave it.

use super::batch::{Slab, bricks};
use super::changes::ChangeMap;
use super::entering::Entering;
use super::geometry::Pass;
use super::strips::Strip;
use crate::step::kernel::{STEP, TIER_SLABS, Tile};
use crate::step::rows::BlockRows;
use std::ops::Range;

/// The rows of one strip of a batch. They are numbered from 0, which entered the pass as the board's row `top`.
pub(super) struct Ports<'a, 'm> {
    pub pass: &'a Pass<'a>,
    pub strip: &'a Strip,
    pub top: i64,
    /// The whole rows that the first group reads. Any other group reads `slabs`.
    pub entering: Option<&'a [Entering<'a>]>,
    pub slabs: &'a mut [Slab<'m>],
    /// The maps in which to say where the rows have changed, if the pass may skip.
    pub changes: &'a mut [ChangeMap<'m>],
    pub output: StripOutput<'a>,
}

pub(super) enum StripOutput<'a> {
    /// The slabs, as bricks for the next group.
    Bricks,
    /// The slabs, as plain rows that are ready to leave the pass.
    Rows,
    /// The sink's blocks, which take the first `height` rows. The strips must come from left to right.
    Blocks { blocks: &'a mut [BlockRows], block_rows: usize, height: usize },
    /// No place: the rows only fill the window, and are not counted.
    Nowhere,
}

impl Ports<'_, '_> {
    /// Returns the board's rows that the batch holds at a generation.
    pub fn rows(&self, generation: usize) -> Range<i64> {
        let top = self.top - generation as i64;
        top..top + self.pass.layout.batch_rows as i64
    }

    /// Forgets all that is known of the slabs, whose cells are about to be replaced.
    pub fn start_afresh(&mut self) {
        self.changes.iter_mut().for_each(ChangeMap::clear);
        self.slabs.iter_mut().for_each(Slab::touch_all);
    }

    /// Returns the number of slabs in each tier.
    pub fn tier_height(&self) -> usize {
        self.slabs.len().min(TIER_SLABS)
    }

    /// Loads `rows` into a tile, apart from any that nothing needs. `room` is the space for eight plain rows.
    pub fn load(&mut self, rows: Range<usize>, tile: &mut Tile<'_>, room: &mut [u64]) {
        let words = self.strip.shape.words();
        let Some(entering) = self.entering else {
            for (first, slab) in rows.clone().step_by(STEP).zip(&mut self.slabs[rows.start / STEP..]) {
                self.pass.spec.resources.kernel.to_rows(bricks(slab.cells, words), room);
                (first..rows.end)
                    .zip(room.chunks_exact(words))
                    .for_each(|(y, row)| tile.load(y - rows.start, row));
            }
            return;
        };
        self.each_entering(entering, rows, &mut room[..words], |y, row| tile.load(y, row));
    }

    /// Puts the whole rows that are entering in the slabs, which are then read instead.
    pub fn enter_slabs(&mut self, room: &mut [u64], spare: &mut [u64]) {
        let Some(entering) = self.entering.take() else { return };
        self.start_afresh();
        let words = self.strip.shape.words();
        for slab in 0..self.slabs.len() {
            let rows = STEP * slab..STEP * (slab + 1);
            self.each_entering(entering, rows, spare, |y, row| {
                room[y * words..][..words].copy_from_slice(row)
            });
            self.pass.spec.resources.kernel.to_bricks(room, bricks(self.slabs[slab].cells, words));
        }
    }

    /// Calls `visit` with the strip's part of each of `rows` that is needed, numbered from the first of them. A row
    /// may be put together in `spare`.
    fn each_entering(
        &self,
        entering: &[Entering<'_>],
        rows: Range<usize>,
        spare: &mut [u64],
        mut visit: impl FnMut(usize, &[u64]),
    ) {
        let top = self.top + rows.start as i64;
        let width = self.pass.spec.size.width as usize;
        for part in entering {
            part.each_row(top..self.top + rows.end as i64, |y, row| {
                visit((y - top) as usize, self.strip.cut_from(row, width, spare))
            });
        }
    }

    /// Gives a tile's rows to the output, as `rows`.
    pub fn store(&mut self, rows: Range<usize>, tile: &Tile<'_>, room: &mut [u64]) {
        if !matches!(self.output, StripOutput::Bricks) {
            let spare = &mut room[..self.strip.shape.words()];
            return rows.clone().for_each(|y| self.put_row(y, spare, |row| tile.store(y - rows.start, row)));
        }
        for (first, slab) in (0..rows.len()).step_by(STEP).zip(&mut self.slabs[rows.start / STEP..]) {
            tile.store_bricks(first, room, bricks(slab.cells, self.strip.shape.words()));
        }
    }

    /// Gives the output the rows that are in the slabs as bricks.
    pub fn store_slabs(&mut self, room: &mut [u64], spare: &mut [u64]) {
        if matches!(self.output, StripOutput::Bricks) {
            return;
        }
        let words = self.strip.shape.words();
        for slab in 0..self.slabs.len() {
            self.pass.spec.resources.kernel.to_rows(bricks(self.slabs[slab].cells, words), room);
            for (y, row) in (STEP * slab..).zip(room.chunks_exact(words)) {
                self.put_row(y, spare, |to| to.copy_from_slice(row));
            }
        }
    }

    /// Has `make` write the plain row `y`, as wide as `spare`, unless it is not wanted.
    #[inline]
    fn put_row(&mut self, y: usize, spare: &mut [u64], make: impl FnOnce(&mut [u64])) {
        match &mut self.output {
            StripOutput::Rows => {
                make(&mut self.slabs[y / STEP].cells[y % STEP * spare.len()..][..spare.len()])
            }
            StripOutput::Blocks { blocks, block_rows, height } if y < *height => {
                self.strip.paste_into(
                    blocks[y / *block_rows].rows_mut().into_row(y % *block_rows),
                    spare,
                    make,
                );
            }
            _ => {}
        }
    }
}
