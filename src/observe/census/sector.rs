//! A rectangle of a board with a margin, and what is known of its cells.

use super::flood::{Flood, Piece};
use super::layer::{Layer, REACH};
use super::limits::LARGEST;
use crate::base::{Point, Region, Size, bits};
use crate::step::kernel::CompiledRule;
use std::ops::Range;

/// The margin on each side of a sector, which is whole words. It holds the whole of any object that reaches into the
/// sector. The rest holds the 128 cells that a spaceship may travel in 256 generations, and a word of border.
pub(super) const MARGIN: u64 = LARGEST + 128 + 64;

/// The rows that are a sector's own. More would spread the cost of the margin, but need more memory.
pub(super) const BAND_ROWS: u64 = 512;

/// The longest side of a cluster, which is two generations of an object.
const LONGEST_CLUSTER: u64 = LARGEST + 2;

#[derive(Default)]
pub(super) struct Sector {
    /// The region of the board that is the sector's own.
    place: Region,
    pub cells: Layer,
    /// The cells that are alive now or a generation on. Clusters are made of these.
    pub envelope: Layer,
    /// Cells that are known to be in clusters that are too large.
    pub vast: Layer,
    /// The cells that have yet to be dealt with. At first they are those that differ two generations later. Then they are the
    /// part of the envelope that has not been counted, within the sector's own rows and words.
    pub pending: Layer,
    pub flood: Flood,
}

impl Sector {
    /// Empties the sector and moves it to `place`. It returns the region of the board that [`Sector::cells`]
    /// must now be filled from.
    pub fn move_to(&mut self, place: Region) -> Region {
        self.place = place;
        let width = place.size.width.next_multiple_of(64) + 2 * MARGIN;
        let height = place.size.height + 2 * MARGIN;
        for layer in [&mut self.cells, &mut self.envelope, &mut self.vast, &mut self.pending] {
            layer.reset(width as usize / 64, height as usize);
        }
        Region::at(self.on_board(Point::ZERO), Size::new(width, height))
    }

    /// Returns the region of the layers that holds the sector's own cells.
    pub fn own(&self) -> Region {
        Region::new(MARGIN as i64, MARGIN as i64, self.place.size)
    }

    /// Returns the region of the layers in which a cluster may be whole.
    pub fn inside(&self) -> Region {
        let Size { width, height } = self.cells.whole().size;
        Region::spanning(64..width as i64 - 64, REACH as i64..(height - REACH as u64) as i64)
    }

    #[inline(always)]
    pub fn owns(&self, Point { x, y }: Point) -> bool {
        let Size { width, height } = self.place.size;
        ((x as u64).wrapping_sub(MARGIN) < width) & ((y as u64).wrapping_sub(MARGIN) < height)
    }

    #[inline(always)]
    pub fn on_board(&self, Point { x, y }: Point) -> Point {
        Point::new(self.place.x + (x - MARGIN as i64), self.place.y + (y - MARGIN as i64))
    }

    pub fn own_rows(&self) -> Range<usize> {
        MARGIN as usize..(MARGIN + self.place.size.height) as usize
    }

    pub fn own_words(&self) -> Range<usize> {
        MARGIN as usize / 64..(MARGIN + self.place.size.width).div_ceil(64) as usize
    }

    /// Works out the other layers from the cells.
    #[inline(always)]
    pub fn look_ahead(&mut self, rule: &CompiledRule) {
        let Self { cells, envelope, pending: changed, .. } = self;
        rule.step_rows(&cells.words, &mut envelope.words, cells.stride);
        rule.step_rows(&envelope.words, &mut changed.words, cells.stride);
        for ((cell, next), later) in cells.words.iter().zip(&mut envelope.words).zip(&mut changed.words) {
            *next |= cell;
            *later ^= cell;
        }
        self.find_vast_clusters();
    }

    /// Returns the cluster that has a cell of the envelope, unless it is too large or is cut off.
    pub fn cluster_at(&mut self, cell: Point) -> Option<Piece> {
        self.flood.piece_at(cell, &self.envelope, &mut self.vast, LONGEST_CLUSTER)
    }

    /// Returns the live cells of the cluster that has a cell of the envelope, row by row. One that is too large has none.
    pub fn cells_at(&mut self, cell: Point) -> Vec<Point> {
        self.cluster_at(cell).unwrap_or_default().within(&self.cells).cells(&self.cells)
    }

    /// Visits the live cells of each cluster that has a cell in `region` which will differ two generations later.
    /// No cluster is given twice.
    #[inline(always)]
    pub fn take_stirring(&mut self, region: Region, mut visit: impl FnMut(&[Point])) {
        let stride = self.cells.stride;
        let words = region.x as usize / 64..(region.columns().end as usize).div_ceil(64);
        for y in region.rows().map(|y| y as usize) {
            if self.pending.row(y)[words.clone()].iter().fold(0, |any, changed| any | changed) == 0 {
                continue;
            }
            for index in words.clone().map(|x| y * stride + x) {
                while let changed @ 1.. = self.pending.words[index] & !self.vast.beside(index) {
                    if let Some(cluster) = self.take_cluster_beside(self.cells.first_of(index, changed)) {
                        visit(&cluster.cells(&self.cells));
                    }
                }
            }
        }
    }

    /// Returns the live cells of the cluster that makes a cell change, and marks the changes of that cluster as dealt with.
    fn take_cluster_beside(&mut self, changed: Point) -> Option<Piece> {
        self.pending.flip(changed);
        // A cell that is not in the envelope is born beside one that is.
        let cell = changed.neighbourhood().find(|cell| self.envelope.has(*cell))?;
        let cluster = self.cluster_at(cell)?;
        cluster.remove_with_neighbours_from(&mut self.pending);
        Some(cluster.within(&self.cells))
    }

    /// Returns the number of the sector's own cells that are alive.
    #[inline(always)]
    pub fn population(&self) -> u64 {
        let words = self.own_words();
        let beyond = !bits::tail_mask(self.place.size.width as usize);
        let mut population = 0;
        for y in self.own_rows() {
            let row = &self.cells.row(y)[words.clone()];
            population += row.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
            population -= u64::from((row[words.len() - 1] & beyond).count_ones());
        }
        population
    }

    /// Makes the sector's own part of the envelope pending.
    #[inline(always)]
    pub fn start_counting(&mut self) {
        let words = self.own_words();
        for y in self.own_rows() {
            let pending = &mut self.pending.row_mut(y)[words.clone()];
            pending.copy_from_slice(&self.envelope.row(y)[words.clone()]);
            pending
                .iter_mut()
                .zip(&self.vast.row(y)[words.start..])
                .for_each(|(pending, vast)| *pending &= !vast);
            pending[words.len() - 1] &= bits::tail_mask(self.place.size.width as usize);
        }
    }

    /// Returns the first of the sector's own live cells that is in a cluster that is too large.
    #[inline(always)]
    pub fn first_vast_cell(&self) -> Option<Point> {
        let words = self.own_words();
        self.own_rows().find_map(|y| {
            let row = || {
                self.cells.row(y)[words.clone()]
                    .iter()
                    .zip(&self.vast.row(y)[words.clone()])
                    .map(|(a, b)| a & b)
            };
            if row().fold(0, |any, word| any | word) == 0 {
                return None;
            }
            let (x, word) = words.clone().zip(row()).find(|(_, word)| *word != 0)?;
            Some(self.cells.first_of(y * self.cells.stride + x, word)).filter(|cell| self.owns(*cell))
        })
    }

    /// Finds most of what is joined to the bottom of the margin, which in a young soup is nearly everything.
    #[inline(always)]
    fn find_vast_clusters(&mut self) {
        let Self { vast, envelope, .. } = self;
        // The envelope's last row is spoiled.
        let bottom = vast.height() - 2;
        vast.row_mut(bottom).copy_from_slice(envelope.row(bottom));
        let mut near = vec![0; vast.stride];
        let mut top = bottom;
        for y in (1..bottom).rev() {
            if vast.spread_to(y, [y + 1, y + 2], envelope, &mut near) {
                top = y;
            } else if y + REACH <= top {
                break;
            }
        }
        for y in top + 2..bottom {
            vast.spread_to(y, [y - 1, y - 2], envelope, &mut near);
        }
    }
}
