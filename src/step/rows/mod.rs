//! Rows of cells, and the traits through which they stream. Nothing here knows how rows are stored.

mod block;
mod bytes;
mod cells;
mod delivery;
mod memory;
mod packed;
mod soup;
mod summary;
mod supply;
mod view;
mod wrapped;

pub(crate) use block::BlockRows;
pub(crate) use bytes::{ByteBuffer, EncodedBlock};
pub use cells::Cells;
pub use delivery::WriteRows;
pub(crate) use delivery::{Collector, Delivery};
pub(crate) use memory::{MemoryBoard, MemorySink};
pub(crate) use packed::RowBuffer;
pub use packed::{Rows, RowsMut};
pub use soup::Soup;
pub use summary::Digest;
pub(crate) use summary::Summary;
pub use supply::ReadRows;
pub(crate) use supply::{SharedSupply, SuppliedRows};
pub(crate) use view::{Boundary, View};
pub(crate) use wrapped::WrappedReader;

use crate::base::{Result, Size, cut, rows_within};
use crate::step::kernel::Kernel;
use std::ops::Range;

/// A board whose rows can be read.
pub(crate) trait RowSource: Send + Sync {
    fn size(&self) -> Size;

    /// Returns the height of a block. Reads are cheapest when they start and end at multiples of it.
    fn block_rows(&self) -> u64 {
        1
    }

    /// Returns whether the source can be opened only once, like a pipe.
    fn is_one_shot(&self) -> bool {
        false
    }

    /// Returns the number of rows that the source has bytes for. In a file that is cut short, that is less than the
    /// height.
    fn rows_present(&self) -> u64 {
        self.size().height
    }

    /// Starts reading `rows`.
    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>>;
}

/// A reader that delivers each row of a range once. Threads may read at the same time, but they must take up the rows
/// in order, since only a few are held ready.
pub(crate) trait RowReader: Send + Sync {
    /// Fills `rows` from column `x` of row `y`. After the board's last column comes its first again.
    fn read(&self, x: u64, y: u64, rows: RowsMut<'_>) -> Result<()>;

    /// Lends the first few of `rows` without copying them, if they are in memory as packed rows.
    fn lend(&self, _rows: Range<u64>) -> Result<Option<Box<dyn Loan + '_>>> {
        Ok(None)
    }

    /// Returns whether row `y` can be read without waiting.
    fn is_ready(&self, _y: u64) -> bool {
        true
    }
}

/// Rows in a source's own memory.
pub(crate) trait Loan: Send + Sync {
    fn height(&self) -> usize;

    /// Calls `visit` with the words of the rows, one row after another.
    fn look(&self, visit: &mut dyn FnMut(&[u64]));

    /// Fails if any row that was shown was unsound, as when a mapped file is truncated during a look.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// A destination for rows. They are encoded on any thread in any order, then appended in order.
pub(crate) trait RowSink: Sync {
    /// Returns the rows in every block but the last, which is a power of two.
    fn block_rows(&self) -> u64;

    /// Lends the buffer that will be written for a block, if the block ends with its packed rows as they are.
    fn lend(&self, _rows: Range<u64>) -> Option<ByteBuffer> {
        None
    }

    /// Encodes the block that starts at row `y`.
    fn encode(&self, y: u64, block: &mut BlockRows) -> Result<EncodedBlock>;

    fn append(&self, _encoded: EncodedBlock) -> Result<()> {
        Ok(())
    }
}

/// Reads rows on this thread, and shows `visit` a few at a time with the number of the first.
pub(crate) fn for_each_block(
    source: &dyn RowSource,
    rows: Range<u64>,
    kernel: Kernel,
    mut visit: impl FnMut(u64, Rows<'_>) -> Result<()>,
) -> Result<()> {
    let size = source.size();
    let unit =
        if source.block_rows() > 1 { source.block_rows() } else { rows_within(128 << 10, size.row_bytes()) };
    let reader = source.open(rows.clone())?;
    let mut buffer = RowBuffer::default();
    for rows in cut(rows.start as i64..rows.end as i64, unit) {
        let y = rows.start as u64;
        let height = (rows.end - rows.start) as usize;
        buffer.fill(kernel, size.width as usize, height, |rows| reader.read(0, y, rows))?;
        visit(y, buffer.rows())?;
    }
    Ok(())
}

/// Reads all of a source into memory.
pub(crate) fn load(source: &dyn RowSource, kernel: Kernel) -> Result<RowBuffer> {
    let Size { width, height } = source.size();
    let mut board = RowBuffer::default();
    board.fill(kernel, width as usize, height as usize, |rows| source.open(0..height)?.read(0, 0, rows))?;
    Ok(board)
}
