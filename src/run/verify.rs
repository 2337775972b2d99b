//! Checking every block of a board.

use super::builder::Run;
use crate::base::error::{ErrorKind, Result};
use crate::step::rows::for_each_block;
use crate::store::format::{Input, Opened};
use crate::store::storage::scratch_folder;
use serde_json::{Map, Value};
use std::ops::Range;

/// Rows that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// Consecutive rows, in whole blocks.
    pub rows: Range<u64>,
    /// What is wrong with the first of them.
    pub cause: String,
}

impl Run {
    /// Reads the whole input, going on past each fault, and lists the rows that are damaged or missing. Of a
    /// `.board` file whose codec it has not been given, it checks just the checksums.
    ///
    /// ```
    /// use rowlife::{Input, Output, Run, Size, Soup};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("soup.board");
    /// Run::new(Input::soup(Soup::new(Size::new(64, 64), 0.5, 0)?)).output(Output::file(&path)).execute()?;
    /// assert_eq!(Run::new(Input::file(&path)).verify()?, []);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the board cannot be opened at all, as when its header is damaged.
    pub fn verify(&self) -> Result<Vec<Damage>> {
        verify_with_notes(self).map(|(found, _)| found)
    }
}

/// Does what [`Run::verify`] does, and also returns the notes on the input.
pub fn verify_with_notes(run: &Run) -> Result<(Vec<Damage>, Vec<String>)> {
    let mut input = run.input.clone().even_if_short();
    if let Some(stand_in) = input.foreign_codec()? {
        input = input.codec(stand_in);
    }
    let context = run.settings.context();
    let scratch = scratch_folder(run.settings.scratch.folder.as_deref(), None)?;
    let Opened { board, notes, .. } = input.open(&context, &scratch)?;
    if board.sparse(false).or(board.sparse(true)).is_some() {
        // Opening a pattern has parsed all of it.
        return Ok((Vec::new(), notes.so_far()));
    }
    let rows = board.rows(&context)?;
    let height = board.info.size.height;
    board.info.pass(0, context.resources).check()?;
    let mut found = Vec::<Damage>::new();
    let mut next = 0;
    while next < height {
        let result = for_each_block(&*rows, next..height, context.resources.kernel, |y, rows| {
            next = y + rows.height() as u64;
            context.meter().check()
        });
        let Err(error) = result else { break };
        if !matches!(error.kind(), ErrorKind::Data | ErrorKind::Io) {
            return Err(error);
        }
        // Nothing can be read after a fault in a pipe, or after the end of a file.
        let is_final = rows.is_one_shot() || next >= rows.rows_present();
        let end = if is_final { height } else { height.min(next + rows.block_rows()) };
        match found.last_mut() {
            Some(last) if last.rows.end == next => last.rows.end = end,
            _ => found.push(Damage { rows: next..end, cause: error.without(&input.name()).to_string() }),
        }
        next = end;
    }
    Ok((found, notes.so_far()))
}

/// The header of an input, as it is stored, if that is a `.board` file whose codec is not here.
pub fn foreign_header(input: &Input) -> Result<Option<Map<String, Value>>> {
    let Some(stand_in) = input.foreign_codec()? else { return Ok(None) };
    let fields = serde_json::to_value(stand_in.header).and_then(serde_json::from_value);
    Ok(Some(fields.map_err(std::io::Error::from)?))
}
