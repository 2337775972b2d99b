//! How rows become bytes. A codec knows nothing of where the bytes live.

mod plain;
mod row_codec;
mod zstd;

pub use self::zstd::Zstd;
pub use plain::{Bits, Bytes};
pub use row_codec::RowCodec;
pub(crate) use row_codec::{Nature, Sealed};

use crate::base::{Error, Result};
use std::sync::Arc;

/// Returns the built-in codec of this name: `bits`, `bytes` or `zstd`.
///
/// ```
/// assert_eq!(rowlife::codec::named("bytes")?.row_bytes(100), Some(100));
/// # Ok::<(), rowlife::Error>(())
/// ```
pub fn named(name: &str) -> Result<Arc<dyn RowCodec>> {
    let all: [Arc<dyn RowCodec>; 3] = [Arc::new(Bits), Arc::new(Bytes), Arc::new(Zstd)];
    let found = all.into_iter().find(|codec| codec.name().eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        Error::usage(format!("unknown codec `{name}`; the built-in ones are bits, bytes and zstd"))
    })
}
