//! A rectangle of a board that may reach past its edges: cropping, padding and wrapping.

use super::{MemoryBoard, Region, RowBuffer, RowReader, RowSource, RowsMut, Size, bits, cut, overlap};
use crate::error::Result;
use std::ops::Range;
use std::sync::Arc;

/// What a [`View`] shows outside the board.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Boundary {
    pub wraps_x: bool,
    pub wraps_y: bool,
    /// The cells past an edge that does not wrap.
    pub alive: bool,
}

impl Boundary {
    pub fn uniform(alive: bool) -> Self {
        Self { wraps_x: false, wraps_y: false, alive }
    }
}

/// A region of another source, as a board of its own.
pub(crate) struct View {
    inner: Arc<dyn RowSource>,
    region: Region,
    boundary: Boundary,
}

impl View {
    pub fn of(inner: Arc<dyn RowSource>, region: Region, boundary: Boundary) -> Arc<dyn RowSource> {
        if region == Region::new(0, 0, inner.size()) {
            inner
        } else {
            Arc::new(Self { inner, region, boundary })
        }
    }

    /// The part of `wanted` that the inner board supplies along one axis, in its own coordinates.
    fn supplied(wanted: Range<i64>, length: u64, wraps: bool) -> Range<i64> {
        if wraps { wanted } else { overlap(&wanted, &(0..length as i64)) }
    }
}

impl RowSource for View {
    fn size(&self) -> Size {
        self.region.size
    }

    fn is_one_shot(&self) -> bool {
        self.inner.is_one_shot()
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        let wanted = self.region.y + rows.start as i64..self.region.y + rows.end as i64;
        let rows = Self::supplied(wanted, self.inner.size().height, self.boundary.wraps_y);
        let columns = Self::supplied(self.region.columns(), self.inner.size().width, self.boundary.wraps_x);
        let rows = if columns.is_empty() { 0..0 } else { rows };
        Ok(Box::new(ViewReader {
            view: self,
            inner: open_wrapped(&*self.inner, rows.clone())?,
            rows,
            columns,
        }))
    }
}

struct ViewReader<'a> {
    view: &'a View,
    inner: WrappedReader<'a>,
    /// What the inner board supplies.
    rows: Range<i64>,
    columns: Range<i64>,
}

impl RowReader for ViewReader<'_> {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        let View { inner, region, boundary } = self.view;
        if x + rows.width() as u64 > region.size.width {
            let mut whole = RowBuffer::default();
            whole.fill(region.size.width as usize, rows.height(), |whole| self.read(0, y, whole))?;
            rows.copy_from(whole.rows(), x);
            return Ok(());
        }
        let (left, top) = (region.x + x as i64, region.y + y as i64);
        let columns = overlap(&(left..left + rows.width() as i64), &self.columns);
        let supplied = overlap(&(top..top + rows.height() as i64), &self.rows);
        let (width, height) =
            ((columns.end - columns.start) as usize, (supplied.end - supplied.start) as usize);
        if (width, height) != (rows.width(), rows.height()) {
            rows.fill(boundary.alive);
        }
        if height == 0 {
            return Ok(());
        }
        let first = (supplied.start - top) as usize;
        let mut rows = rows.part(first..first + height);
        let x = columns.start.rem_euclid(inner.size().width as i64) as u64;
        if width == rows.width() {
            return self.inner.read(x, supplied.start, rows);
        }
        // A reader expects each of its rows to be taken, even where none of the columns is wanted.
        let mut narrow = RowBuffer::default();
        narrow.fill(width.max(1), height, |narrow| self.inner.read(x, supplied.start, narrow))?;
        for (to, from) in rows.iter_mut().zip(narrow.rows().iter()) {
            bits::copy(from, 0, to, (columns.start - left) as usize, width);
        }
        Ok(())
    }

    fn is_ready(&self, y: u64) -> bool {
        self.inner.is_ready(self.view.region.y + y as i64)
    }
}

/// Reads rows of a board that repeats downward without end.
pub(crate) struct WrappedReader<'a> {
    height: i64,
    rows: Range<i64>,
    laps: LapSupply<'a>,
}

enum LapSupply<'a> {
    /// A reader for each time round.
    Readers(Vec<Box<dyn RowReader + 'a>>),
    Memory(MemoryBoard),
}

/// Opens `rows` of `source`, which may start above it and end below it.
pub(crate) fn open_wrapped(source: &dyn RowSource, rows: Range<i64>) -> Result<WrappedReader<'_>> {
    let height = source.size().height.max(1);
    let laps = || cut(rows.clone(), height);
    // Rereading costs whole blocks, and a board of a few blocks is better read once.
    let is_small = source.block_rows() > 1 && height <= 4 * source.block_rows();
    let laps = if laps().nth(if is_small { 1 } else { 3 }).is_some() {
        LapSupply::Memory(MemoryBoard::load(source)?)
    } else {
        let open = |lap: Range<i64>| {
            let start = lap.start.rem_euclid(height as i64) as u64;
            source.open(start..start + lap.end.abs_diff(lap.start))
        };
        LapSupply::Readers(laps().map(open).collect::<Result<_>>()?)
    };
    Ok(WrappedReader { height: height as i64, rows, laps })
}

impl WrappedReader<'_> {
    fn with<T>(&self, y: i64, action: impl FnOnce(&dyn RowReader, u64) -> T) -> T {
        let row = y.rem_euclid(self.height) as u64;
        match &self.laps {
            LapSupply::Memory(board) => action(&board, row),
            LapSupply::Readers(readers) => {
                let lap = y.div_euclid(self.height) - self.rows.start.div_euclid(self.height);
                action(&*readers[lap as usize], row)
            }
        }
    }

    /// As [`RowReader::read`].
    pub fn read(&self, x: u64, y: i64, mut rows: RowsMut<'_>) -> Result<()> {
        for lap in cut(y..y + rows.height() as i64, self.height as u64) {
            let part = rows.part((lap.start - y) as usize..(lap.end - y) as usize);
            self.with(lap.start, |reader, y| reader.read(x, y, part))?;
        }
        Ok(())
    }

    /// As [`RowReader::is_ready`].
    pub fn is_ready(&self, y: i64) -> bool {
        !self.rows.contains(&y) || self.with(y, |reader, y| reader.is_ready(y))
    }
}
