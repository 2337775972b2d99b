//! Bytes on their way to a file.

use std::ops::Range;

/// The alignment of direct I/O. It can take bytes where they lie if their address and their offset in the file differ
/// by a multiple of this.
pub(crate) const PAGE: usize = 4096;

/// A run of bytes, in memory that can be used again.
#[derive(Default)]
pub(crate) struct ByteBuffer {
    memory: Vec<u8>,
    used: Range<usize>,
}

impl ByteBuffer {
    /// Makes room for `length` bytes of rubbish, at the same place in a page as `offset`.
    pub fn placed(mut memory: Vec<u8>, offset: u64, length: usize) -> Self {
        if memory.len() < length + PAGE {
            memory = vec![0; length + PAGE];
        }
        let start = (offset as usize).wrapping_sub(memory.as_ptr().addr()) % PAGE;
        Self { memory, used: start..start + length }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.memory[self.used.clone()]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.used.clone()]
    }

    pub fn into_memory(self) -> Vec<u8> {
        self.memory
    }
}

impl From<Vec<u8>> for ByteBuffer {
    fn from(memory: Vec<u8>) -> Self {
        Self { used: 0..memory.len(), memory }
    }
}

/// A block that a sink has been given, and has yet to take in its turn.
pub(crate) enum EncodedBlock {
    Bytes(ByteBuffer),
    /// The length of a block that has already been written in its place.
    Written(u64),
}

impl EncodedBlock {
    pub fn length(&self) -> u64 {
        match self {
            Self::Bytes(buffer) => buffer.used.len() as u64,
            Self::Written(length) => *length,
        }
    }
}

impl From<Vec<u8>> for EncodedBlock {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes.into())
    }
}
