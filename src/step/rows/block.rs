//! The rows of one block of a sink, while they are made.

use super::RowSink;
use super::bytes::ByteBuffer;
use super::packed::{RowBuffer, Rows, RowsMut};
use crate::base::Remainder;
use crate::step::kernel::Kernel;
use std::ops::Range;

/// The rows of one block. They lie in the sink's own buffer if the sink lends one. The value can be used again for
/// another block.
#[derive(Default)]
pub(crate) struct BlockRows {
    own: RowBuffer,
    lent: Option<Lent>,
    remainder: Option<Remainder>,
}

struct Lent {
    buffer: ByteBuffer,
    /// The bytes before the rows.
    head: usize,
    width: usize,
    kernel: Kernel,
}

impl BlockRows {
    /// Makes room for `rows`, which hold rubbish until they are written.
    pub fn start(&mut self, sink: Option<&dyn RowSink>, rows: Range<u64>, width: usize, kernel: Kernel) {
        let height = (rows.end - rows.start) as usize;
        self.remainder = None;
        self.lent = sink.and_then(|sink| sink.lend(rows)).map(|buffer| Lent {
            head: buffer.bytes().len() - height * width / 8,
            buffer,
            width,
            kernel,
        });
        if self.lent.is_none() {
            self.own.reshape(kernel, width, height);
        }
    }

    pub fn rows_mut(&mut self) -> RowsMut<'_> {
        match &mut self.lent {
            Some(Lent { buffer, head, width, kernel }) => {
                RowsMut::new(bytemuck::cast_slice_mut(&mut buffer.bytes_mut()[*head..]), *width, *kernel)
            }
            None => self.own.rows_mut(),
        }
    }

    pub fn rows(&self) -> Rows<'_> {
        match &self.lent {
            Some(Lent { buffer, head, width, kernel }) => {
                Rows::new(bytemuck::cast_slice(&buffer.bytes()[*head..]), *width, *kernel)
            }
            None => self.own.rows(),
        }
    }

    /// Returns the CRC of the finished rows. It is worked out once, for both the digest and the block's checksum.
    pub fn remainder(&mut self) -> Remainder {
        let remainder = self.remainder.unwrap_or_else(|| Remainder::after(0, self.rows().words()));
        *self.remainder.insert(remainder)
    }

    /// Takes back the buffer that was lent, if one was, with the CRC remainder of the finished rows in it.
    pub fn take_lent(&mut self) -> Option<(ByteBuffer, Remainder)> {
        let remainder = self.lent.is_some().then(|| self.remainder())?;
        self.lent.take().map(|lent| (lent.buffer, remainder))
    }
}
