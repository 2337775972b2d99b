//! Images of two colours, with a cell for each pixel. They are only read.
//!
//! Like text, an image is decoded afresh whenever its cells are wanted, so that none are held.

mod colours;
mod netpbm;
mod png;

pub(super) use netpbm::GREY_OR_COLOUR;
pub(super) use png::PNG;

use super::stream::Stream;
use super::text::{ParseState, TextFile, decode_text, emit_row, survey};
use crate::base::{Edges, Error, Result, Size, say};
use crate::step::sparse::Emit;
use crate::store::board::Pattern;
use bytesize::ByteSize;
use colours::{Colour, Colours};

/// How an image format is recognised and read.
pub(crate) struct ImageForm {
    /// A test of whether a file that starts with the given bytes is surely of this format.
    pub is_start: fn(&[u8]) -> bool,
    /// Shows the rows of the first image in a stream, within some bytes of memory. It returns whether more follows.
    decode: fn(Stream, u64, OnRow<'_>) -> Result<bool>,
}

type OnRow<'a> = &'a mut dyn FnMut(&[Colour]) -> Result<()>;

/// The bytes that a pixel takes while its row is decoded, and becomes colours and then cells.
const PIXEL_BYTES: u64 = 40;

impl ImageForm {
    /// Reads an image as a bounded board.
    pub(super) fn read(&'static self, state: &mut ParseState) -> Result<Pattern> {
        let mut colours = Colours::default();
        let mut size = Size::default();
        let has_more = self.each_row(&state.file, &mut |row| {
            colours.add_row(row, size.height)?;
            size = Size::new(row.len() as u64, size.height + 1);
            Ok(())
        })?;
        let alive = colours.alive(state.file.placement.alive)?;
        if has_more {
            state.diagnostics.note("only its first image is read, and more follows");
        }
        state.diagnostics.leave_out("its colours");
        state.info.size = Some(size);
        state.info.grid = Some((size, Edges::Dead));
        survey(state, move |state: &mut ParseState, emit: Emit<'_>| {
            let mut y = -1;
            let mut cells = Vec::new();
            let mut emit_cells = |row: &[Colour]| {
                y += 1;
                cells.clear();
                cells.extend(row.iter().map(|colour| Some(*colour) == alive));
                emit_row(y, 0, &cells, emit)
            };
            self.each_row(&state.file, &mut emit_cells).map(drop)
        })
    }

    fn each_row(&self, file: &TextFile, on_row: OnRow<'_>) -> Result<bool> {
        // This undoes gzip, and the byte-order mark that an editor may give an image in text. Other bytes are unchanged.
        let stream = decode_text(file.file.stream())?;
        (self.decode)(stream, file.memory, &mut |row| {
            file.file.storage.meter.check().and_then(|()| on_row(row))
        })
    }
}

/// Refuses an image that would take more than half of `memory` to decode, with `held` bytes besides one row.
fn check_room(size: Size, held: u64, memory: u64) -> Result<()> {
    let needed = size.width.saturating_mul(PIXEL_BYTES).saturating_add(held).saturating_mul(2);
    if needed <= memory {
        return Ok(());
    }
    let [needed, allowed] = [needed, memory].map(ByteSize);
    Err(Error::out_of_memory(say![
        "decoding this image of {size} needs {needed}, more than the {allowed} allowed"; "raise " Memory
    ]))
}
