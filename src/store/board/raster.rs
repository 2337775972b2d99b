//! Spans of cells as a source of rows. A thread paints them a little ahead of the readers.

use super::ahead::read_from;
use crate::base::{Error, Region, Result, Size, cut, rows_within};
use crate::step::rows::{RowBuffer, RowReader, RowSource, RowsMut};
use crate::step::sparse::Spans;
use crate::store::storage::{Producer, ReadAhead, Storage};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct Rasterised {
    pub spans: Arc<dyn Spans>,
    pub region: Region,
    /// The state of the cells that are in no span.
    pub blank: bool,
    pub storage: Storage,
}

/// The number of a row, and a few rows that start with it.
type Raster = (u64, RowBuffer);

impl Rasterised {
    fn paint(&self, rows: Range<u64>, producer: &Producer<Raster>) -> Result<()> {
        let size = self.region.size;
        let rasters = cut(rows.start as i64..rows.end as i64, rows_within(256 << 10, size.row_bytes()));
        let mut rasters = rasters.map(|rows| {
            (
                rows.clone(),
                RowBuffer::uniform(size.width as usize, (rows.end - rows.start) as usize, self.blank),
            )
        });
        let deliver = |(rows, cells): (Range<i64>, RowBuffer)| {
            let rows = rows.start as u64..rows.end as u64;
            producer.put(rows.clone(), size.row_bytes() * (rows.end - rows.start), (rows.start, cells))
        };
        let Some(mut current) = rasters.next() else { return Ok(()) };
        let wanted = Region::new(0, rows.start as i64, Size::new(size.width, rows.end - rows.start));
        self.spans.each_within(wanted.moved_by(self.region.corner()), &mut |y, span| {
            while y + wanted.y >= current.0.end {
                deliver(std::mem::replace(&mut current, rasters.next().ok_or_else(Error::interrupted)?))?;
            }
            current.1.flip((y + wanted.y - current.0.start) as usize, span.start as usize..span.end as usize);
            Ok(())
        })?;
        std::iter::once(current).chain(rasters).try_for_each(deliver)
    }
}

impl RowSource for Rasterised {
    fn size(&self) -> Size {
        self.region.size
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        let rasterised = self.clone();
        let Storage { queue_bytes, meter, .. } = &self.storage;
        Ok(Box::new(ReadAhead::start(*queue_bytes, meter, move |producer| rasterised.paint(rows, producer))?))
    }
}

impl RowReader for ReadAhead<Raster> {
    fn read(&self, x: u64, y: u64, rows: RowsMut<'_>) -> Result<()> {
        read_from(self, y, rows, |(top, cells), y, rows| cells.rows().read(x, y - top, rows))
    }

    fn is_ready(&self, y: u64) -> bool {
        self.is_ready(y)
    }
}
