//! A rectangle of a board with a margin, and what is known of its cells.

use super::bitmap::REACH;
use super::layer::Layer;
use super::table::CellTotals;
use crate::base::{Point, Region, Size, bits};
use crate::step::kernel::CompiledRule;
use std::ops::Range;

/// The rows of margin above and below a sector. An object is found from a cluster within half a bitmap of it,
/// by looking as far again. The rest allows for the generations that are computed.
pub(super) const MARGIN_ROWS: u64 = 72;
/// The columns of margin on each side of a sector: as many as the rows, and then up to whole words.
pub(super) const MARGIN_COLUMNS: u64 = 192;

/// The rows that are a sector's own. More would spread the cost of the margin, but need more memory.
pub(super) const BAND_ROWS: u64 = 256;

#[derive(Default)]
pub(super) struct Sector {
    /// The region of the board that is the sector's own.
    place: Region,
    pub cells: Layer,
    /// The cells that are alive now or a generation on. Clusters are made of these.
    pub envelope: Layer,
    /// The cells of the envelope that are beside a cell that will differ in two generations.
    pub stirring: Layer,
    /// Cells that are known to be in clusters that are too large.
    pub vast: Layer,
    /// The part of the envelope that has yet to be counted, within the sector's own rows and words.
    pub pending: Layer,
}

impl Sector {
    /// Empties the sector and moves it to `place`. It returns the region of the board that [`Sector::cells`]
    /// must now be filled from.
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

    /// Returns the region of the layers that holds the sector's own cells.
    pub fn own(&self) -> Region {
        Region::new(MARGIN_COLUMNS as i64, MARGIN_ROWS as i64, self.place.size)
    }

    pub fn owns(&self, Point { x, y }: Point) -> bool {
        self.own().columns().contains(&x) && self.own().rows().contains(&y)
    }

    pub fn on_board(&self, cell: Point) -> Point {
        cell.minus(self.own().corner()).plus(self.place.corner())
    }

    pub fn own_rows(&self) -> Range<usize> {
        MARGIN_ROWS as usize..(MARGIN_ROWS + self.place.size.height) as usize
    }

    pub fn own_words(&self) -> Range<usize> {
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
}
