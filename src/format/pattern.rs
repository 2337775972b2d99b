//! What a text format says: some runs of cells, and what the file knows about them.

use super::text::{Text, TextFile};
use crate::error::{Result, Within};
use crate::rows::{Edges, Emit, Extent, Region, Runs, Size};
use crate::rule::Rule;
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub rule: Rule,
    pub generation: u64,
    /// The bounded grid that the file names or is.
    pub grid: Option<(Size, Edges)>,
    /// The size that the file gives the pattern, measured from its (0, 0).
    pub size: Option<Size>,
    /// Where the file puts the pattern's (0, 0), in Golly's coordinates.
    pub position: Option<[i64; 2]>,
    /// The state of the cells that are in no run.
    pub blank: bool,
}

pub(super) struct Pattern {
    pub facts: Facts,
    pub runs: Arc<dyn Runs>,
    /// The bounding box of the runs.
    pub bounds: Region,
}

/// Reads a format that is ordered by row, giving each run as it is found.
pub(super) type Parser = fn(&mut Text, Emit<'_>) -> Result<Facts>;

impl Pattern {
    /// Checks and measures a file. It is parsed again whenever its cells are wanted, so none are held.
    pub fn survey(file: TextFile, parse: Parser) -> Result<Self> {
        let mut extent = Extent::default();
        let facts = parse(&mut file.open()?, &mut |y, run| {
            extent.add(y, run);
            Ok(())
        })?;
        Ok(Self { facts, runs: Arc::new(Parsed { file, parse }), bounds: extent.region() })
    }
}

struct Parsed {
    file: TextFile,
    parse: Parser,
}

impl Runs for Parsed {
    fn each(&self, _wanted: Region, emit: Emit<'_>) -> Result<()> {
        // An error from `emit` is not about this file, and must not be given its name.
        let mut theirs = None;
        let mut emit = |y, run| emit(y, run).inspect_err(|error| theirs = Some(error.clone()));
        let result = self.file.open().and_then(|mut text| (self.parse)(&mut text, &mut emit));
        theirs.map_or(result.map(drop).within(&self.file.name), Err)
    }
}

/// Gives the runs of live cells in a row that starts at column `left`.
pub(super) fn emit_row(y: i64, left: i64, cells: &[bool], emit: Emit<'_>) -> Result<()> {
    let mut x = left;
    for run in cells.chunk_by(|a, b| a == b) {
        x += run.len() as i64;
        if run[0] {
            emit(y, x - run.len() as i64..x)?;
        }
    }
    Ok(())
}
