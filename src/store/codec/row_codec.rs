//! The trait that a codec implements.

use crate::base::Result;
use crate::step::rows::{Rows, RowsMut};
use std::sync::Arc;

/// A way to turn blocks of rows into bytes and back. Blocks are independent, and many threads work on them at once.
///
/// ```
/// use rowlife::codec::RowCodec;
/// use rowlife::{Error, Result, Rows, RowsMut};
///
/// /// Whole 64-bit words, high byte first.
/// struct BigEndian;
///
/// impl RowCodec for BigEndian {
///     fn name(&self) -> &str {
///         "big-endian"
///     }
///
///     fn row_bytes(&self, width: u64) -> Option<u64> {
///         Some(8 * width.div_ceil(64))
///     }
///
///     fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
///         bytes.extend(rows.iter().flatten().flat_map(|word| word.to_be_bytes()));
///         Ok(())
///     }
///
///     fn decode(&self, _first_row: u64, bytes: &[u8], mut rows: RowsMut<'_>) -> Result<()> {
///         for (word, bytes) in rows.iter_mut().flatten().zip(bytes.as_chunks().0) {
///             *word = u64::from_be_bytes(*bytes);
///         }
///         Ok(())
///     }
/// }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("soup.board");
/// use rowlife::{Input, Output, Run, Size, Soup};
/// let soup = Soup::new(Size::new(100, 100), 0.5, 1)?;
/// let written = Run::new(Input::soup(soup)).output(Output::file(&path).codec(BigEndian)).execute()?;
/// let read = Run::new(Input::file(&path).codec(BigEndian)).execute()?;
/// assert_eq!(read.digest, written.digest);
/// # Ok::<(), Error>(())
/// ```
pub trait RowCodec: Send + Sync {
    /// Returns the name that a `.board` file stores.
    fn name(&self) -> &str;

    /// Returns the length of a row, if every row has the same length and can be decoded alone.
    fn row_bytes(&self, width: u64) -> Option<u64>;

    /// Returns the most bytes that a block of `height` rows can take. A reader refuses a longer one unread.
    fn most_bytes(&self, width: u64, height: u64) -> u64 {
        self.row_bytes(width).unwrap_or(2 * width + 1024).saturating_mul(height)
    }

    /// Appends `rows` to `bytes`.
    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()>;

    /// Fills `rows` from what [`encode`](Self::encode) made of them. They start dirty, with whatever their memory
    /// last held, so every word must be written, even one whose cells are all dead. `first_row` is their place in the
    /// board, for error messages.
    fn decode(&self, first_row: u64, bytes: &[u8], rows: RowsMut<'_>) -> Result<()>;

    /// Returns what the crate may assume of the codec. Only this crate can override this method, or call it.
    #[doc(hidden)]
    fn nature(&self, _: Sealed) -> Nature {
        Nature::Unknown
    }
}

/// An argument that cannot be named outside this crate, and so seals the method that takes it.
#[derive(Debug)]
pub struct Sealed;

/// What the crate may assume of a codec.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nature {
    Unknown,
    /// The codec trusts no byte to stay as it was, so it may decode from a memory map.
    Plain,
    /// The codec is [`Plain`](Self::Plain), and its bytes are the packed rows themselves wherever a row is whole
    /// words.
    Packed,
}

impl<C: RowCodec + ?Sized> RowCodec for Arc<C> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn row_bytes(&self, width: u64) -> Option<u64> {
        (**self).row_bytes(width)
    }

    fn most_bytes(&self, width: u64, height: u64) -> u64 {
        (**self).most_bytes(width, height)
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        (**self).encode(rows, bytes)
    }

    fn decode(&self, first_row: u64, bytes: &[u8], rows: RowsMut<'_>) -> Result<()> {
        (**self).decode(first_row, bytes, rows)
    }

    fn nature(&self, sealed: Sealed) -> Nature {
        (**self).nature(sealed)
    }
}
