//! Refusing by name the files that are often taken for patterns, but are none that we read.

use crate::base::{Error, Result, say};
use crate::store::format::text::{Sample, after, is_comment};

/// The advice on an image in a format that is not read.
pub(super) const TO_PNG: &str = "save it as a PNG of two colours, with a pixel for each cell";

/// Refuses by name a binary file that starts with `head`.
pub(super) fn refuse_binary(head: &[u8]) -> Result<()> {
    let image = |name: &str| format!("{name} image; {TO_PNG}");
    let what = match head {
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

/// Refuses by name a text that is often found among patterns, but is none that we read.
pub(super) fn refuse_text(sample: &Sample) -> Result<()> {
    let first = sample.first_line();
    let is_import =
        |line: &str| line.starts_with("import ") || line.starts_with("from ") && line.contains(" import ");
    let message = if after(first, "#MCell").is_some() {
        say!["it is an MCell file, which rowlife does not read"; "save it from Golly as RLE"]
    } else if first.starts_with("rowlife checkpoint ") {
        say!["it is the checkpoint of an unfinished run, not a board"; "`rowlife info` shows how to continue that"]
    } else if sample.lines().any(|line| is_import(line) || line.starts_with("local ")) {
        say!["it is a script, not a pattern"; "run it in Golly, and save the result"]
    } else if first.contains('\0')
        || !is_comment(first) && first.contains(|c: char| c.is_control() && c != '\t')
    {
        say![
            "it is in no format that rowlife knows"; "if it is text, save it as UTF-8";
            "for a headerless file, give " Size ", and set " InputFormat " to raw or bits"
        ]
    } else {
        return Ok(());
    };
    Err(Error::data(message))
}
