//! A rectangle of a board that may reach past its edges: cropping, padding and wrapping.

use super::packed::{RowBuffer, RowsMut};
use super::wrapped::WrappedReader;
use super::{RowReader, RowSource};
use crate::base::{Region, Result, Size, bits, overlap};
use std::ops::Range;
use std::sync::Arc;

/// What a [`View`] shows outside the board.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Boundary {
    pub wraps_x: bool,
    pub wraps_y: bool,
    /// Whether the cells past an edge that does not wrap are alive.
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

    /// Returns the part of `wanted` that the inner board supplies along one axis, in its own coordinates.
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
        let inner = WrappedReader::open(&*self.inner, rows.clone());
        Ok(Box::new(ViewReader { view: self, inner, rows, columns }))
    }
}

struct ViewReader<'a> {
    view: &'a View,
    inner: WrappedReader<'a>,
    /// The rows and columns that the inner board supplies.
    rows: Range<i64>,
    columns: Range<i64>,
}

impl RowReader for ViewReader<'_> {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        let View { inner, region, boundary } = self.view;
        if x + rows.width() as u64 > region.size.width {
            let mut whole = RowBuffer::default();
            whole.fill(rows.kernel(), region.size.width as usize, rows.height(), |whole| {
                self.read(0, y, whole)
            })?;
            rows.copy_from(whole.rows(), x);
            return Ok(());
        }
        let left = region.x + x as i64;
        let top = region.y + y as i64;
        let columns = overlap(&(left..left + rows.width() as i64), &self.columns);
        let supplied = overlap(&(top..top + rows.height() as i64), &self.rows);
        let width = (columns.end - columns.start) as usize;
        let height = (supplied.end - supplied.start) as usize;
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
        narrow
            .fill(rows.kernel(), width.max(1), height, |narrow| self.inner.read(x, supplied.start, narrow))?;
        for (to, from) in rows.iter_mut().zip(narrow.rows().iter()) {
            bits::copy(from, 0, to, (columns.start - left) as usize, width);
        }
        Ok(())
    }

    fn is_ready(&self, y: u64) -> bool {
        self.inner.is_ready(self.view.region.y + y as i64)
    }
}
