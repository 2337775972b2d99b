//! Files that are often taken for patterns, but are none that we read.

use crate::base::error::{Error, Result};

/// How to turn any picture into one that can be read.
pub(super) const TO_BITMAP: &str =
    "make a PBM of it, in which black is alive, as with ImageMagick's `convert IN -threshold 50% out.pbm`";

/// Refuses by name a binary file that starts with `head`.
pub(super) fn refuse_binary(head: &[u8]) -> Result<()> {
    let image = |name: &str| format!("{name} image; {TO_BITMAP}");
    let what = match head {
        [0x89, b'P', b'N', b'G', ..] => image("a PNG"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => image("a GIF"),
        [0xFF, 0xD8, 0xFF, ..] => image("a JPEG"),
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => image("a BMP"),
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => image("a TIFF"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => image("a WebP"),
        [b'P', b'K', 3, 4, ..] => {
            "a ZIP archive, as .npz and .xlsx files are too; unpack the pattern, or save it as .npy or .csv"
                .into()
        }
        _ => return Ok(()),
    };
    Err(Error::data(format!("it is {what}")))
}
