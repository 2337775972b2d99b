//! Reading past the top and the bottom of a board that wraps.

use super::packed::{RowBuffer, RowsMut};
use super::{Loan, RowReader, RowSource, load};
use crate::base::{Error, Result, cut, overlap};
use std::ops::Range;
use std::sync::OnceLock;

/// A reader of a board that repeats downward without end. Each time round the board is a *lap*.
pub(crate) struct WrappedReader<'a> {
    source: &'a dyn RowSource,
    height: i64,
    rows: Range<i64>,
    /// A reader for each lap. One holds rows ready, so it is opened only when it is first needed.
    laps: Vec<OnceLock<Result<Box<dyn RowReader + 'a>>>>,
    /// The whole board, if there are no `laps` because it is better read once.
    loaded: OnceLock<Result<RowBuffer>>,
}

impl<'a> WrappedReader<'a> {
    /// Opens `rows` of `source`, which may start above it and end below it.
    pub fn open(source: &'a dyn RowSource, rows: Range<i64>) -> Self {
        let height = source.size().height.max(1);
        // Rereading costs whole blocks, and a board of a few blocks is better read once.
        let is_small = source.block_rows() > 1 && height <= 4 * source.block_rows();
        let laps = cut(rows.clone(), height).take(4).count();
        let is_loaded = laps > if is_small { 1 } else { 3 };
        let laps = if is_loaded { Vec::new() } else { (0..laps).map(|_| OnceLock::new()).collect() };
        Self { source, height: height as i64, rows, laps, loaded: OnceLock::new() }
    }

    /// Returns the reader of the lap that holds row `y`, unless the board is read once or the row was not asked for.
    fn lap(&self, y: i64) -> Result<Option<&(dyn RowReader + 'a)>> {
        let top = y - y.rem_euclid(self.height);
        let number = (top / self.height - self.rows.start.div_euclid(self.height)) as usize;
        let Some(lap) = self.laps.get(number) else { return Ok(None) };
        let wanted = overlap(&self.rows, &(top..top + self.height));
        let open = || self.source.open((wanted.start - top) as u64..(wanted.end - top) as u64);
        lap.get_or_init(open).as_deref().map(Some).map_err(Error::clone)
    }

    /// Fills `rows` from column `x` of row `y`, which may be any row that was opened.
    pub fn read(&self, x: u64, y: i64, mut rows: RowsMut<'_>) -> Result<()> {
        for lap in cut(y..y + rows.height() as i64, self.height as u64) {
            let part = rows.part((lap.start - y) as usize..(lap.end - y) as usize);
            let row = lap.start.rem_euclid(self.height) as u64;
            if let Some(reader) = self.lap(lap.start)? {
                reader.read(x, row, part)?;
            } else {
                let board = self.loaded.get_or_init(|| load(self.source, part.kernel()));
                board.as_ref().map_err(Error::clone)?.rows().read(x, row, part)?;
            }
        }
        Ok(())
    }

    /// Lends the first few of `rows`, within one lap, if the source can lend them.
    pub fn lend(&self, rows: Range<i64>) -> Result<Option<Box<dyn Loan + '_>>> {
        let first = rows.start.rem_euclid(self.height);
        let end = self.height.min(first + rows.end - rows.start);
        self.lap(rows.start)?.map_or(Ok(None), |reader| reader.lend(first as u64..end as u64))
    }

    /// Returns whether row `y` can be read without waiting.
    pub fn is_ready(&self, y: i64) -> bool {
        let reader = if self.rows.contains(&y) { self.lap(y).ok().flatten() } else { None };
        reader.is_none_or(|reader| reader.is_ready(y.rem_euclid(self.height) as u64))
    }
}
