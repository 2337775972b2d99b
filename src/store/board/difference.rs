//! The exclusive or of two boards.

use super::context::Context;
use super::overlay::PasteMode;
use super::{Board, BoardInfo};
use crate::base::{Edges, Error, Region, Result, Size, bits, lock, say};
use crate::step::rows::{RowBuffer, RowReader, RowSource, RowsMut};
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// The longest side up to which two patterns are compared as rows. Larger ones are compared by their spans.
const LARGEST_MADE_DENSE: u64 = 1 << 16;

/// The bounding box of the cells that differ, once they have all been read.
pub(crate) type FoundBounds = Arc<Mutex<Region>>;

impl Board {
    /// Returns the cells in which another board differs, as a board with this one's rule and generation. Bounded
    /// boards are laid corner on corner. If either is on the infinite plane, they are compared by their coordinates.
    pub fn difference(&self, other: &Board, context: &Context) -> Result<(Self, FoundBounds)> {
        let is_plane = [self, other].iter().any(|board| board.info.edges == Edges::Grow);
        if self.info.background != other.info.background {
            return Err(Error::refused("only one has a live background, so infinitely many cells differ"));
        }
        if !is_plane && self.info.size != other.info.size {
            return Err(Error::data(say![
                "their sizes differ, " (self.info.size) " and " (other.info.size);
                "give " GrowEdges " to compare them by their coordinates"
            ]));
        }
        let on_plane = |board: &Board| {
            Self::new(BoardInfo { edges: Edges::Grow, ..board.info }, board.cells.clone(), false)
        };
        let [ours, theirs] = [self, other].map(on_plane);
        let mut info = self.info;
        let mut their_region = other.info.region();
        if is_plane {
            their_region = their_region.union(info.region());
            info = BoardInfo { background: false, ..ours.info.covering(their_region) };
        }
        let are_sparse = ours.sparse(false).is_some() && theirs.sparse(false).is_some();
        if is_plane
            && (info.size.is_empty()
                || are_sparse && info.size.width.max(info.size.height) > LARGEST_MADE_DENSE)
        {
            let board = if info.size.is_empty() {
                Self::without_cells(info)
            } else {
                ours.pasted(&theirs, theirs.info.origin, PasteMode::Xor, context)?
            };
            let bounds = Arc::new(Mutex::new(board.info.region()));
            return Ok((board, bounds));
        }
        let sources = [ours.view(info.region(), context)?, theirs.view(their_region, context)?];
        let bounds = FoundBounds::default();
        let rows = DifferingRows { sources, region: info.region(), bounds: bounds.clone() };
        Ok((Self::dense(info, Arc::new(rows)), bounds))
    }
}

struct DifferingRows {
    sources: [Arc<dyn RowSource>; 2],
    region: Region,
    bounds: FoundBounds,
}

impl RowSource for DifferingRows {
    fn size(&self) -> Size {
        self.region.size
    }

    fn block_rows(&self) -> u64 {
        self.sources[0].block_rows().max(self.sources[1].block_rows())
    }

    fn is_one_shot(&self) -> bool {
        self.sources.iter().any(|source| source.is_one_shot())
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        let readers = [self.sources[0].open(rows.clone())?, self.sources[1].open(rows)?];
        Ok(Box::new(DifferingReader { source: self, readers }))
    }
}

struct DifferingReader<'a> {
    source: &'a DifferingRows,
    readers: [Box<dyn RowReader + 'a>; 2],
}

impl RowReader for DifferingReader<'_> {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        let DifferingRows { region, bounds, .. } = self.source;
        let width = rows.width();
        let height = rows.height();
        self.readers[0].read(x, y, rows.part(0..height))?;
        let mut other = RowBuffer::default();
        other.fill(rows.kernel(), width, height, |other| self.readers[1].read(x, y, other))?;

        let mut found = Region::default();
        for ((row, other), y) in rows.iter_mut().zip(other.rows().iter()).zip(y as i64..) {
            row.iter_mut().zip(other).for_each(|(word, other)| *word ^= other);
            if let Some(Range { start, end }) = bits::extent(row, width, 0) {
                found =
                    found.union(Region::spanning(x as i64 + start as i64..x as i64 + end as i64, y..y + 1));
            }
        }
        if !found.size.is_empty() {
            let mut bounds = lock(bounds);
            *bounds = bounds.union(found.moved_by(region.corner()));
        }
        Ok(())
    }

    fn is_ready(&self, y: u64) -> bool {
        self.readers.iter().all(|reader| reader.is_ready(y))
    }
}
