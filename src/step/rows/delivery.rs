//! A caller's own sink of rows, and how a pass gives them to it in order.

use super::bytes::{ByteBuffer, EncodedBlock};
use super::cells::Cells;
use super::packed::Rows;
use super::supply::CALL_BYTES;
use super::{BlockRows, RowSink};
use crate::base::{BoxError, Error, Region, Result, Size, lock, rows_within, say};
use crate::step::kernel::Kernel;
use bytesize::ByteSize;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

/// A sink of rows of your own, for [`Output::sink`](crate::Output::sink).
///
/// A run calls [`start`](Self::start), then gives it each row of the result once, from the top down, a few rows at a
/// time, and then calls [`finish`](Self::finish). Calls may come from any of the run's threads, but never two at once,
/// none after an error, and none after the run has returned. A run that fails or is cancelled may stop at any row, so
/// the rows are the result only once it has succeeded. Any error ends the run, and
/// [comes back](crate::Error::downcast) from it.
///
/// To have a sink back afterwards, share it in an `Arc<Mutex<_>>`, which is a sink too.
///
/// ```
/// use rowlife::{BoxError, Input, Output, Rows, Run, Size, Soup, WriteRows};
/// use std::sync::{Arc, Mutex};
///
/// /// The live cells in each row.
/// struct Profile(Vec<u32>);
///
/// impl WriteRows for Profile {
///     fn write_rows(&mut self, _first_row: u64, rows: Rows<'_>) -> Result<(), BoxError> {
///         self.0.extend(rows.iter().map(|row| row.iter().map(|word| word.count_ones()).sum::<u32>()));
///         Ok(())
///     }
/// }
///
/// let profile = Arc::new(Mutex::new(Profile(Vec::new())));
/// let soup = Input::soup(Soup::new(Size::new(1000, 300), 0.5, 1)?);
/// Run::new(soup).generations(100).output(Output::sink(profile.clone())).execute()?;
/// assert_eq!(profile.lock().unwrap().0.len(), 300);
/// # Ok::<(), rowlife::Error>(())
/// ```
pub trait WriteRows: Send {
    /// Takes the rows that start at `first_row` of the result, whose top row is 0.
    fn write_rows(&mut self, first_row: u64, rows: Rows<'_>) -> Result<(), BoxError>;

    /// Receives the place and size of the result, before any rows. On the infinite plane that is its bounding box,
    /// which may be empty.
    fn start(&mut self, _region: Region) -> Result<(), BoxError> {
        Ok(())
    }

    /// Ends the result, after its last row.
    fn finish(&mut self) -> Result<(), BoxError> {
        Ok(())
    }
}

impl<W: WriteRows + ?Sized> WriteRows for Arc<Mutex<W>> {
    fn write_rows(&mut self, first_row: u64, rows: Rows<'_>) -> Result<(), BoxError> {
        lock(self).write_rows(first_row, rows)
    }

    fn start(&mut self, region: Region) -> Result<(), BoxError> {
        lock(self).start(region)
    }

    fn finish(&mut self) -> Result<(), BoxError> {
        lock(self).finish()
    }
}

/// A sink that gathers a result in memory.
pub(crate) struct Collector {
    pub cells: Cells,
    most_bytes: u64,
}

impl Collector {
    pub fn within(most_bytes: u64) -> Self {
        Self { cells: Cells::default(), most_bytes }
    }
}

impl WriteRows for Collector {
    fn write_rows(&mut self, first_row: u64, rows: Rows<'_>) -> Result<(), BoxError> {
        let top = first_row as usize;
        self.cells.rows_mut().part(top..top + rows.height()).copy_from(rows, 0);
        Ok(())
    }

    fn start(&mut self, Region { size, .. }: Region) -> Result<(), BoxError> {
        if size.packed_bytes() > self.most_bytes {
            let [needed, allowed] = [size.packed_bytes(), self.most_bytes].map(ByteSize);
            return Err(Box::new(Error::out_of_memory(say![
                "holding {size} cells takes {needed}, more than the {allowed} allowed";
                "raise " Memory ", or give " Region
            ])));
        }
        self.cells = Cells::new(size)?;
        Ok(())
    }
}

/// An adapter from a caller's [`WriteRows`] to [`RowSink`], for one result.
pub(crate) struct Delivery<'a> {
    sink: Mutex<&'a mut dyn WriteRows>,
    kernel: Kernel,
    /// The size of the result, once the sink has been started.
    size: OnceLock<Size>,
    next_row: AtomicU64,
}

impl<'a> Delivery<'a> {
    /// Starts the sink now if the result's `region` is known, so that it can refuse before any work is done.
    pub fn to(sink: &'a mut dyn WriteRows, region: Option<Region>, kernel: Kernel) -> Result<Self> {
        let delivery =
            Self { sink: Mutex::new(sink), kernel, size: OnceLock::new(), next_row: AtomicU64::new(0) };
        region.map_or(Ok(()), |region| delivery.start(region))?;
        Ok(delivery)
    }

    /// Starts the sink, unless that has been done. It must be called before any rows are given.
    pub fn start(&self, region: Region) -> Result<()> {
        if self.size.set(region.size.check()?).is_err() {
            return Ok(());
        }
        lock(&self.sink).start(region).map_err(Error::of_caller)
    }

    pub fn finish(&self) -> Result<()> {
        lock(&self.sink).finish().map_err(Error::of_caller)
    }

    fn size(&self) -> Size {
        self.size.get().copied().unwrap_or_default()
    }
}

impl RowSink for Delivery<'_> {
    fn block_rows(&self) -> u64 {
        rows_within(CALL_BYTES, self.size().row_bytes()).min(128)
    }

    fn encode(&self, _y: u64, block: &mut BlockRows) -> Result<EncodedBlock> {
        let bytes = bytemuck::cast_slice(block.rows().words());
        // The start of a page is aligned for words.
        let mut buffer = ByteBuffer::placed(Vec::new(), 0, bytes.len());
        buffer.bytes_mut().copy_from_slice(bytes);
        Ok(EncodedBlock::Bytes(buffer))
    }

    fn append(&self, encoded: EncodedBlock) -> Result<()> {
        let EncodedBlock::Bytes(buffer) = encoded else { return Ok(()) };
        let rows = Rows::new(bytemuck::cast_slice(buffer.bytes()), self.size().width as usize, self.kernel);
        let first_row = self.next_row.fetch_add(rows.height() as u64, Relaxed);
        lock(&self.sink).write_rows(first_row, rows).map_err(Error::of_caller)
    }
}
