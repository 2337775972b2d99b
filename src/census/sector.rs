//! A rectangle of a board with a margin, and the clusters that are its own: those whose first live cell is in it.

use super::bitmap::{REACH, spread};
use super::layer::{Cluster, Layer};
use super::shapes::Shapes;
use super::table::CellTotals;
use crate::bits::{self, low_bits};
use crate::geometry::{Point, Region, Size};
use crate::kernel::CompiledRule;
use std::ops::Range;

/// An object is found from a cluster within half a bitmap of it, by looking as far again. The rest is for the
/// generations that are worked out, and for whole words.
pub(super) const MARGIN_ROWS: u64 = 72;
pub(super) const MARGIN_COLUMNS: u64 = 192;

/// The rows that are a sector's own. More would spread the cost of the margin, but need more memory.
pub(super) const BAND_ROWS: u64 = 256;

/// Nearly all clusters are shorter than this.
const SMALL_ROWS: usize = 16;

#[derive(Default)]
pub(super) struct Sector {
    /// Where its own cells are on the board.
    place: Region,
    pub cells: Layer,
    /// The cells that are alive now or a generation on. Clusters are made of these.
    pub envelope: Layer,
    /// The cells that will be otherwise in two generations.
    pub stirring: Layer,
    /// Cells that are known to be in clusters that are too large.
    pub vast: Layer,
    /// Its own part of the envelope, until that has been counted.
    pending: Layer,
}

impl Sector {
    /// Empties it, and returns the region of the board that [`Sector::cells`] must now be filled from.
    pub fn move_to(&mut self, place: Region) -> Region {
        self.place = place;
        let width = place.size.width.next_multiple_of(64) + 2 * MARGIN_COLUMNS;
        let height = place.size.height + 2 * MARGIN_ROWS;
        for layer in
            [&mut self.cells, &mut self.envelope, &mut self.stirring, &mut self.vast, &mut self.pending]
        {
            layer.reset(width as usize / 64, height as usize);
        }
        Region::at(self.on_board(Point::ZERO), Size::new(width, height))
    }

    /// Where its own cells are in its layers.
    pub fn own(&self) -> Region {
        Region::new(MARGIN_COLUMNS as i64, MARGIN_ROWS as i64, self.place.size)
    }

    pub fn owns(&self, Point { x, y }: Point) -> bool {
        self.own().columns().contains(&x) && self.own().rows().contains(&y)
    }

    pub fn on_board(&self, cell: Point) -> Point {
        cell.minus(self.own().corner()).plus(self.place.corner())
    }

    fn own_rows(&self) -> Range<usize> {
        MARGIN_ROWS as usize..(MARGIN_ROWS + self.place.size.height) as usize
    }

    fn own_words(&self) -> Range<usize> {
        MARGIN_COLUMNS as usize / 64..(MARGIN_COLUMNS + self.place.size.width).div_ceil(64) as usize
    }

    /// Works out the other layers from the cells.
    #[inline(always)]
    pub fn look_ahead(&mut self, rule: &CompiledRule) -> CellTotals {
        let Self { cells, envelope, stirring, .. } = self;
        rule.step_rows(&cells.words, &mut envelope.words, cells.stride);
        rule.step_rows(&envelope.words, &mut stirring.words, cells.stride);
        for ((cell, next), later) in cells.words.iter().zip(&mut envelope.words).zip(&mut stirring.words) {
            *next |= cell;
            *later ^= cell;
        }
        self.find_vast_clusters();

        let mut population = 0;
        let mut vast = 0;
        let words = self.own_words();
        let tail = bits::tail_mask(self.place.size.width as usize);
        for y in self.own_rows() {
            let pending = &mut self.pending.row_mut(y)[words.clone()];
            pending.copy_from_slice(&self.envelope.row(y)[words.clone()]);
            pending[words.len() - 1] &= tail;
            let cells = &self.cells.row(y)[words.start..];
            for ((pending, cells), known) in
                pending.iter_mut().zip(cells).zip(&self.vast.row(y)[words.start..])
            {
                population += u64::from((*pending & cells).count_ones());
                vast |= *pending & known;
                *pending &= !known;
            }
        }
        CellTotals { population: population.into(), has_large_cluster: vast != 0 }
    }

    /// Finds most of what is joined to the bottom of the margin, which in a young soup is nearly everything.
    #[inline(always)]
    fn find_vast_clusters(&mut self) {
        let Self { vast, envelope, .. } = self;
        // The envelope's last row is spoiled.
        let bottom = vast.height() - 2;
        vast.row_mut(bottom).copy_from_slice(envelope.row(bottom));
        let mut top = bottom;
        for y in (1..bottom).rev() {
            if vast.extend_row(y, [y + 1, y + 2], envelope) {
                top = y;
            } else if y + REACH <= top {
                break;
            }
        }
        for y in top + 2..bottom {
            vast.extend_row(y, [y - 1, y - 2], envelope);
        }
    }

    /// Counts the cells of each of its own clusters as a shape, and says whether any was too large.
    #[inline(always)]
    pub fn count_clusters(&mut self, shapes: &mut Shapes<'_>) -> bool {
        let mut has_large_cluster = false;
        for y in self.own_rows() {
            for word in self.own_words() {
                while let pending @ 1.. = self.pending.row(y)[word] {
                    let x = 64 * word + pending.trailing_zeros() as usize;
                    if self.count_small_cluster(x, y, shapes).is_none() {
                        has_large_cluster |=
                            self.count_any_cluster(Point::new(x as i64, y as i64), shapes).is_none();
                    }
                }
            }
        }
        has_large_cluster
    }

    /// It fails if the cluster is too large.
    #[inline(always)]
    fn count_any_cluster(&mut self, cell: Point, shapes: &mut Shapes<'_>) -> Option<()> {
        let found = self.envelope.cluster_at(cell);
        let (Ok(cluster) | Err(cluster)) = &found;
        self.pending.set(cluster, false);
        let Cluster { cells: envelope, corner } = found.ok()?;
        let alive = Cluster { cells: envelope & self.cells.window(corner), corner };
        if alive.cells.first().is_some_and(|first| self.owns(first.plus(corner))) {
            shapes.count(&alive.cells.shape(), self.on_board(alive.bounds().corner()));
        }
        Some(())
    }

    /// Does the same in one sweep down from the cell. It fails, and changes nothing, unless that finds all the cluster.
    #[inline(always)]
    fn count_small_cluster(&mut self, x: usize, y: usize, shapes: &mut Shapes<'_>) -> Option<()> {
        let byte = x / 8 - 3;
        let mut rows = [0; SMALL_ROWS];
        let height = self.sweep_down(byte, y, 1 << (x - 8 * byte), &mut rows)?;
        let mut columns = 0;
        let mut live_rows = 0u32;
        for (down, row) in rows[..height].iter_mut().enumerate() {
            self.pending.clear(byte, y + down, *row);
            *row &= self.cells.load(byte, y + down);
            columns |= *row;
            live_rows |= u32::from(*row != 0) << down;
        }
        let top = live_rows.trailing_zeros() as usize;
        let leftmost =
            |cells: u64| Point::new((8 * byte) as i64 + i64::from(cells.trailing_zeros()), (y + top) as i64);
        if columns != 0 && self.owns(leftmost(rows[top])) {
            rows.iter_mut().for_each(|row| *row >>= columns.trailing_zeros());
            shapes.count(&rows[top..=live_rows.ilog2() as usize], self.on_board(leftmost(columns)));
        }
        Some(())
    }

    /// Puts in `rows` the envelope's cells that hang from one in row `y`, and returns their height.
    #[inline(always)]
    fn sweep_down(&self, byte: usize, y: usize, cell: u64, rows: &mut [u64; SMALL_ROWS]) -> Option<usize> {
        let sides = low_bits(REACH) | !low_bits(64 - REACH);
        // In the two rows above, the cells that are in the cluster, and those that are not.
        let mut found = [0, cell];
        let mut others = [2, 1].map(|up| self.envelope.load(byte, y - up));
        let mut strays = 0;
        for (down, row) in rows.iter_mut().enumerate() {
            let all = self.envelope.load(byte, y + down);
            *row = spread(found[0] | found[1], REACH) & all;
            if *row | found[1] == 0 {
                return (strays == 0).then(|| down - 1);
            }
            let mut reach = spread(*row, REACH);
            while reach & all != *row {
                *row = reach & all;
                reach = spread(*row, REACH);
            }
            strays |= reach & (others[0] | others[1]) | *row & sides;
            found = [found[1], *row];
            others = [others[1], all & !*row];
        }
        None
    }
}
