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
const SMALL_ROWS: usize = 24;

/// What a sweep down a cluster has come to.
enum Descent {
    Found {
        height: usize,
    },
    /// It has come upon more cells in rows that it had passed.
    Unfinished,
}

#[derive(Default)]
pub(super) struct Sector {
    /// Where its own cells are on the board.
    place: Region,
    pub cells: Layer,
    /// The cells that are alive now or a generation on. Clusters are made of these.
    pub envelope: Layer,
    /// Those of them that are beside a cell that will be otherwise in two generations.
    pub stirring: Layer,
    /// Cells that are known to be in clusters that are too large.
    pub vast: Layer,
    /// In its own rows and words, the part of the envelope that has yet to be counted.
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
        let Self { cells, envelope, stirring, pending: changed, .. } = self;
        rule.step_rows(&cells.words, &mut envelope.words, cells.stride);
        rule.step_rows(&envelope.words, &mut changed.words, cells.stride);
        for ((cell, next), later) in cells.words.iter().zip(&mut envelope.words).zip(&mut changed.words) {
            *next |= cell;
            *later ^= cell;
        }
        for y in 1..cells.height() - 1 {
            stirring.add_near(y, [changed.row(y - 1), changed.row(y), changed.row(y + 1)], 1, envelope);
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
        let mut near = vec![0; vast.stride];
        let mut extend = |y: usize, from: [usize; REACH]| {
            for ((near, a), b) in near.iter_mut().zip(vast.row(from[0])).zip(vast.row(from[1])) {
                *near = a | b;
            }
            vast.add_near(y, [&near], REACH, envelope);
            vast.row(y).iter().any(|word| *word != 0)
        };
        let mut top = bottom;
        for y in (1..bottom).rev() {
            if extend(y, [y + 1, y + 2]) {
                top = y;
            } else if y + REACH <= top {
                break;
            }
        }
        for y in top + 2..bottom {
            extend(y, [y - 1, y - 2]);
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

    /// Does the same far faster. It fails, and changes nothing, unless the cluster is small and has no cell above this one.
    #[inline(always)]
    fn count_small_cluster(&mut self, x: usize, y: usize, shapes: &mut Shapes<'_>) -> Option<()> {
        let byte = x / 8 - 3;
        let mut rows = [0; SMALL_ROWS];
        rows[0] = 1 << (x - 8 * byte);
        let height = loop {
            if let Descent::Found { height } = self.sweep_down(byte, y, &mut rows)? {
                break height;
            }
        };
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
            let shape = &mut rows[top..=live_rows.ilog2() as usize];
            shape.iter_mut().for_each(|row| *row >>= columns.trailing_zeros());
            shapes.count(shape, self.on_board(leftmost(columns)));
        }
        Some(())
    }

    /// Adds to `rows`, which start at row `y`, the envelope's cells that hang from them. It fails if they go outside.
    #[inline(always)]
    fn sweep_down(&self, byte: usize, y: usize, rows: &mut [u64; SMALL_ROWS]) -> Option<Descent> {
        let sides = low_bits(REACH) | !low_bits(64 - REACH);
        // In the two rows above, the cells that are in the cluster, and those that are not.
        let mut found = [0; REACH];
        let mut others = [2, 1].map(|up| self.envelope.load(byte, y - up));
        let mut has_missed = false;
        for down in 0..SMALL_ROWS {
            let all = self.envelope.load(byte, y + down);
            let mut row = spread(found[0] | found[1] | rows[down], REACH) & all;
            if row | found[1] == 0 {
                return Some(if has_missed {
                    Descent::Unfinished
                } else {
                    Descent::Found { height: down - 1 }
                });
            }
            let mut reach = spread(row, REACH);
            while reach & all != row {
                row = reach & all;
                reach = spread(row, REACH);
            }
            if reach & (others[0] | others[1]) | row & sides != 0 {
                has_missed = true;
                for (up, missed) in [2, 1].into_iter().zip(others).filter(|(_, others)| reach & others != 0) {
                    rows[down.checked_sub(up)?] |= missed & reach;
                }
                if row & sides != 0 {
                    return None;
                }
            }
            rows[down] = row;
            found = [found[1], row];
            others = [others[1], all & !row];
        }
        None
    }
}
