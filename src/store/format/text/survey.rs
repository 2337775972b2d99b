//! Formats that are ordered by row, and so are parsed afresh rather than held in memory.

use super::diagnostics::Diagnostics;
use super::reader::TextFile;
use super::state::ParseState;
use crate::base::{Region, Result, Within};
use crate::step::sparse::{Emit, Extent, Spans};
use crate::store::board::Pattern;
use std::sync::Arc;

/// A parser of a format that is ordered by row, which gives each span as it finds it.
pub(crate) trait Parser: Fn(&mut ParseState, Emit<'_>) -> Result<()> + Send + Sync + 'static {}

impl<F: Fn(&mut ParseState, Emit<'_>) -> Result<()> + Send + Sync + 'static> Parser for F {}

/// Checks and measures a file. It is parsed again whenever its cells are wanted, so none are held.
pub(crate) fn survey(state: &mut ParseState, parse: impl Parser) -> Result<Pattern> {
    let mut extent = Extent::default();
    parse(state, &mut |y, span| {
        extent.add(y, span);
        Ok(())
    })?;
    Ok(Pattern {
        info: state.info,
        spans: Arc::new(Reparsed { file: state.file.clone(), parse }),
        bounds: extent.region(),
    })
}

struct Reparsed<P> {
    file: TextFile,
    parse: P,
}

impl<P: Parser> Spans for Reparsed<P> {
    fn each(&self, _wanted: Region, emit: Emit<'_>) -> Result<()> {
        // An error from `emit` is not about this file, and must not be given its name.
        let mut theirs = None;
        let mut emit = |y, span| emit(y, span).inspect_err(|error| theirs = Some(error.clone()));
        let result = ParseState::new(self.file.clone(), Diagnostics::default())
            .and_then(|mut state| (self.parse)(&mut state, &mut emit));
        theirs.map_or(result.within(&self.file.name), Err)
    }
}

/// Passes to `emit` the spans of live cells in a row that starts at column `left`.
pub(crate) fn emit_row(y: i64, left: i64, cells: &[bool], emit: Emit<'_>) -> Result<()> {
    let mut x = left;
    for span in cells.chunk_by(|a, b| a == b) {
        x += span.len() as i64;
        if span[0] {
            emit(y, x - span.len() as i64..x)?;
        }
    }
    Ok(())
}
