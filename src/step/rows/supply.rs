//! A caller's own source of rows, and how the threads of a pass share it.

use super::packed::{RowBuffer, RowsMut};
use super::{RowReader, RowSource};
use crate::base::{BoxError, Error, Meter, Result, Size, cut, lock, overlap, rows_within};
use crate::step::kernel::Kernel;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// The bytes of packed rows in one call to a caller's source or sink. They stay in the cache, even at a byte for each
/// cell.
pub(super) const CALL_BYTES: u64 = 64 << 10;

/// A source of rows of your own, for [`Input::rows`](crate::Input::rows).
///
/// It is asked for each row once, from the top down, a few rows at a time. Calls may come from any of the run's
/// threads, but never two at once, none after an error, and none after the run has returned. A run that needs only the
/// top of the board may stop early. One that needs a row twice, as on a torus, keeps a copy.
///
/// ```
/// use rowlife::{BoxError, Input, ReadRows, RowsMut, Run, Size};
///
/// /// Every other row is alive.
/// struct Stripes;
///
/// impl ReadRows for Stripes {
///     fn read_rows(&mut self, first_row: u64, mut rows: RowsMut<'_>) -> Result<(), BoxError> {
///         for (y, row) in (first_row..).zip(rows.iter_mut()) {
///             row.fill(if y % 2 == 0 { u64::MAX } else { 0 });
///         }
///         Ok(())
///     }
/// }
///
/// let stripes = Input::rows(Size::new(1000, 1000), Stripes).edges(rowlife::Edges::Wrap);
/// assert_eq!(Run::new(stripes).generations(10).execute()?.population, 500_000);
/// # Ok::<(), rowlife::Error>(())
/// ```
pub trait ReadRows: Send {
    /// Fills `rows`, which start at `first_row` of the board. They start as rubbish, so every word must be written.
    /// The codec [`Bytes`](crate::codec::Bytes) can decode them from a byte for each cell.
    ///
    /// # Errors
    /// Any error ends the run, and [comes back](crate::Error::downcast) from it.
    fn read_rows(&mut self, first_row: u64, rows: RowsMut<'_>) -> Result<(), BoxError>;
}

/// A caller's source, until a pass takes it.
pub(crate) type SharedSupply = Arc<Mutex<Option<Box<dyn ReadRows>>>>;

/// An adapter from a caller's [`ReadRows`] to [`RowSource`].
pub(crate) struct SuppliedRows {
    pub size: Size,
    pub supply: SharedSupply,
    pub meter: Arc<Meter>,
}

impl RowSource for SuppliedRows {
    fn size(&self) -> Size {
        self.size
    }

    fn block_rows(&self) -> u64 {
        rows_within(CALL_BYTES, self.size.row_bytes())
    }

    fn is_one_shot(&self) -> bool {
        true
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        let supply = lock(&self.supply).take();
        let supply = supply.ok_or_else(|| Error::refused("a source of rows cannot be read twice"))?;
        let calls = Calls { supply: Some(supply), next_row: 0, blocks: BTreeMap::new() };
        Ok(Box::new(SupplyReader { board: self, wanted: rows, calls: Mutex::new(calls) }))
    }
}

/// A reader of a caller's source. The thread that first needs a row asks for all the rows down to it, and keeps those
/// of other threads for them.
struct SupplyReader<'a> {
    board: &'a SuppliedRows,
    wanted: Range<u64>,
    calls: Mutex<Calls>,
}

struct Calls {
    /// The source, until it fails.
    supply: Option<Box<dyn ReadRows>>,
    next_row: u64,
    /// The blocks that have been read, by their first row. Each has the number of its rows that have yet to be taken.
    blocks: BTreeMap<u64, (RowBuffer, u64)>,
}

impl SupplyReader<'_> {
    fn ask_for_block(&self, calls: &mut Calls, kernel: Kernel) -> Result<()> {
        let SuppliedRows { size, meter, .. } = self.board;
        meter.check()?;
        let rows = calls.next_row..size.height.min(calls.next_row + self.board.block_rows());
        // It is put back only if the call succeeds. Other threads then find the run ending.
        let mut supply = calls.supply.take().ok_or_else(Error::interrupted)?;
        let mut block = RowBuffer::default();
        let height = rows.clone().count();
        block
            .fill(kernel, size.width as usize, height, |to| supply.read_rows(rows.start, to))
            .map_err(Error::of_caller)?;
        calls.supply = Some(supply);

        calls.next_row = rows.end;
        let untaken = overlap(&rows, &self.wanted).count() as u64;
        if untaken > 0 {
            calls.blocks.insert(rows.start, (block, untaken));
        }
        Ok(())
    }
}

impl RowReader for SupplyReader<'_> {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        let block_rows = self.board.block_rows();
        let calls = &mut *lock(&self.calls);
        for part in cut(y as i64..y as i64 + rows.height() as i64, block_rows) {
            let part = part.start as u64..part.end as u64;
            while calls.next_row < part.end {
                self.ask_for_block(calls, rows.kernel())?;
            }
            let top = part.start - part.start % block_rows;
            let (block, untaken) = calls.blocks.get_mut(&top).expect("each row is read once");
            block.rows().read(
                x,
                part.start - top,
                rows.part((part.start - y) as usize..(part.end - y) as usize),
            )?;
            *untaken -= part.end - part.start;
            if *untaken == 0 {
                calls.blocks.remove(&top);
            }
        }
        Ok(())
    }
}
