//! Reading past the top and the bottom of a board that wraps.

use super::memory::MemoryBoard;
use super::packed::RowsMut;
use super::{Loan, RowReader, RowSource};
use crate::base::error::{Error, Result};
use crate::base::geometry::cut;
use std::ops::Range;
use std::sync::OnceLock;

/// Reads rows of a board that repeats downward without end.
pub(crate) struct WrappedReader<'a> {
    height: i64,
    rows: Range<i64>,
    laps: LapSupply<'a>,
}

enum LapSupply<'a> {
    /// A reader for each time round.
    Readers(Vec<Box<dyn RowReader + 'a>>),
    /// The whole board, which is loaded when it is first read.
    Memory(&'a dyn RowSource, OnceLock<Result<MemoryBoard>>),
}

/// Opens `rows` of `source`, which may start above it and end below it.
pub(crate) fn open_wrapped(source: &dyn RowSource, rows: Range<i64>) -> Result<WrappedReader<'_>> {
    let height = source.size().height.max(1);
    let laps = || cut(rows.clone(), height);
    // Rereading costs whole blocks, and a board of a few blocks is better read once.
    let is_small = source.block_rows() > 1 && height <= 4 * source.block_rows();
    let laps = if laps().nth(if is_small { 1 } else { 3 }).is_some() {
        LapSupply::Memory(source, OnceLock::new())
    } else {
        let open = |lap: Range<i64>| {
            let start = lap.start.rem_euclid(height as i64) as u64;
            let wanted = start..start + lap.end.abs_diff(lap.start);
            if lap.start == rows.start {
                return source.open(wanted);
            }
            Ok(Box::new(LaterReader { source, rows: wanted, reader: OnceLock::new() }) as Box<dyn RowReader>)
        };
        LapSupply::Readers(laps().map(open).collect::<Result<_>>()?)
    };
    Ok(WrappedReader { height: height as i64, rows, laps })
}

impl WrappedReader<'_> {
    /// As [`RowReader::read`].
    pub fn read(&self, x: u64, y: i64, mut rows: RowsMut<'_>) -> Result<()> {
        for lap in cut(y..y + rows.height() as i64, self.height as u64) {
            let part = rows.part((lap.start - y) as usize..(lap.end - y) as usize);
            let row = lap.start.rem_euclid(self.height) as u64;
            match &self.laps {
                LapSupply::Readers(readers) => readers[self.lap_of(lap.start)].read(x, row, part)?,
                LapSupply::Memory(source, board) => {
                    let board = board.get_or_init(|| MemoryBoard::load(*source, part.kernel()));
                    board.as_ref().map_err(Error::clone)?.read(x, row, part)?;
                }
            }
        }
        Ok(())
    }

    /// As [`RowReader::lend`].
    pub fn lend(&self, rows: Range<i64>) -> Result<Option<Box<dyn Loan + '_>>> {
        let LapSupply::Readers(readers) = &self.laps else { return Ok(None) };
        let first = rows.start.rem_euclid(self.height);
        let end = self.height.min(first + rows.end - rows.start);
        readers[self.lap_of(rows.start)].lend(first as u64..end as u64)
    }

    /// As [`RowReader::is_ready`].
    pub fn is_ready(&self, y: i64) -> bool {
        match &self.laps {
            LapSupply::Readers(readers) if self.rows.contains(&y) => {
                readers[self.lap_of(y)].is_ready(y.rem_euclid(self.height) as u64)
            }
            _ => true,
        }
    }

    fn lap_of(&self, y: i64) -> usize {
        (y.div_euclid(self.height) - self.rows.start.div_euclid(self.height)) as usize
    }
}

/// A reader holds rows ready, so this one is opened only when it is first needed.
struct LaterReader<'a> {
    source: &'a dyn RowSource,
    rows: Range<u64>,
    reader: OnceLock<Result<Box<dyn RowReader + 'a>>>,
}

impl<'a> LaterReader<'a> {
    fn opened(&self) -> Result<&(dyn RowReader + 'a)> {
        self.reader.get_or_init(|| self.source.open(self.rows.clone())).as_deref().map_err(Error::clone)
    }
}

impl RowReader for LaterReader<'_> {
    fn read(&self, x: u64, y: u64, rows: RowsMut<'_>) -> Result<()> {
        self.opened()?.read(x, y, rows)
    }

    fn lend(&self, rows: Range<u64>) -> Result<Option<Box<dyn Loan + '_>>> {
        self.opened()?.lend(rows)
    }

    fn is_ready(&self, y: u64) -> bool {
        self.opened().map_or(true, |reader| reader.is_ready(y))
    }
}
