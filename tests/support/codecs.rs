//! Codecs such as a user might write, and boards in them.

use super::Folder;
use rowlife::codec::{self, RowCodec};
use rowlife::{Error, Input, Output, Result, Rows, RowsMut, Run, Size, Soup};
use std::sync::Arc;

/// A codec from outside the crate, whose blocks vary in length: each row lists its live columns.
pub struct Columns;

impl RowCodec for Columns {
    fn name(&self) -> &str {
        "columns"
    }

    fn row_bytes(&self, _width: u64) -> Option<u64> {
        None
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        for row in rows.iter() {
            bytes.extend(
                (0..rows.width()).filter(|x| row[x / 64] >> (x % 64) & 1 == 1).map(|x| x as u8).chain([255]),
            );
        }
        Ok(())
    }

    fn decode(&self, _first_row: u64, bytes: &[u8], mut rows: RowsMut<'_>) -> Result<()> {
        let mut lists = bytes.split(|byte| *byte == 255);
        for row in rows.iter_mut() {
            row.fill(0);
            lists
                .next()
                .ok_or_else(|| Error::data("a row is missing"))?
                .iter()
                .for_each(|x| row[usize::from(x / 64)] |= 1 << (x % 64));
        }
        Ok(())
    }
}

/// A codec from outside the crate, whose rows have a fixed length.
pub struct Renamed;

impl RowCodec for Renamed {
    fn name(&self) -> &str {
        "renamed"
    }

    fn row_bytes(&self, width: u64) -> Option<u64> {
        codec::Bytes.row_bytes(width)
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        codec::Bytes.encode(rows, bytes)
    }

    fn decode(&self, first_row: u64, bytes: &[u8], rows: RowsMut<'_>) -> Result<()> {
        codec::Bytes.decode(first_row, bytes, rows)
    }
}

/// Returns each of these codecs, with a folder whose `a.board` is 200x3001 cells in that codec, at generation 3.
pub fn boards_in_foreign_codecs() -> [(Arc<dyn RowCodec>, Folder); 2] {
    let codecs: [Arc<dyn RowCodec>; 2] = [Arc::new(Columns), Arc::new(Renamed)];
    codecs.map(|codec| {
        let folder = Folder::new();
        let soup = Input::soup(Soup::new(Size::new(200, 3001), 0.3, 0).unwrap());
        let output = Output::file(folder.path("a.board")).codec(codec.clone());
        Run::new(soup).generations(3).output(output).execute().unwrap();
        (codec, folder)
    })
}

/// Returns copies of a board's file that each have one bit flipped after the header, and one that is cut short.
pub fn damaged_copies(sound: &[u8]) -> impl Iterator<Item = Vec<u8>> + use<> {
    let length = sound.len();
    let flipped = [4096, 4200, length / 2, length - 1].map(|at| {
        let mut bytes = sound.to_vec();
        bytes[at] ^= 1;
        bytes
    });
    flipped.into_iter().chain([sound[..length - 5000].to_vec()])
}
