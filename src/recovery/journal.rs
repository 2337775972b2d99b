//! The rows of a pass in place, on their way to the board.
//!
//! A pass that resumes at row r needs the old rows from r − k on, so new rows first go to a journal, in
//! segments. When a segment is synced and the checkpoint names it, the segments that lie more than k rows
//! behind are copied over the board, synced and removed. Copying one twice does no harm.
//!
//! ```text
//! board    [ new rows ][ old, not needed ][ old, needed ][ old …
//! journal              [ being copied    ][ waiting     ][ being written ]
//!                                       r − k            r
//! ```

use super::files::WorkingFiles;
use super::in_place::{InPlaceBoard, open_blocks};
use super::state::PartialPass;
use crate::board::{BoardInfo, Context};
use crate::error::{Result, Within};
use crate::format::Container;
use crate::pass::PassSpec;
use crate::rows::{RowSink, Rows, for_each_block};
use crate::storage::{InFile, WriteBehind, with_suffix};
use crate::sync::lock;
use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

/// Each segment costs a few syncs, and two or three exist at once.
const MOST_SEGMENT_BYTES: u64 = 64 << 20;

/// The sink of a pass in place.
pub(crate) struct Journal {
    context: Context,
    board: PathBuf,
    /// The start of each segment's name.
    prefix: PathBuf,
    /// The board's layout after the pass.
    container: Container,
    k: u64,
    /// Whether the first k old rows are needed again at the end.
    wraps_y: bool,
    segment_rows: u64,
    writing: Mutex<Writing>,
}

struct Writing {
    next_row: u64,
    /// The segments that have not been synced.
    open: VecDeque<(Range<u64>, WriteBehind)>,
}

impl Journal {
    /// For a pass after which the board is as `after` says.
    pub(super) fn new(
        board: &InPlaceBoard<'_>,
        pass: &PassSpec,
        after: BoardInfo,
        files: &WorkingFiles,
        context: &Context,
    ) -> Result<Self> {
        let container = board.container(after)?;
        let most_rows = MOST_SEGMENT_BYTES / container.codec.most_bytes(after.size.width, 1);
        let rows = (after.size.height / 32).min(most_rows).max(pass.k / 8).max(4 * container.block_rows);
        Ok(Self {
            context: context.clone(),
            board: board.path.into(),
            prefix: files.working(&format!("journal-{}-", after.generation))?,
            k: pass.k,
            wraps_y: pass.edges.wraps_y(),
            // A checkpoint can be made only where a batch ends.
            segment_rows: rows.next_multiple_of(pass.footprint(container.block_rows)?.batch_rows),
            container,
            writing: Mutex::new(Writing { next_row: pass.rows.start, open: VecDeque::new() }),
        })
    }

    /// If a segment ends at `row`, makes it durable and returns its rows.
    pub(super) fn close_segment(&self, row: u64) -> Result<Option<Range<u64>>> {
        let segment = lock(&self.writing).open.pop_front_if(|(rows, _)| rows.end == row);
        let Some((rows, out)) = segment else { return Ok(None) };
        out.sync()?;
        self.context.storage.sync_name(&self.prefix)?;
        Ok(Some(rows))
    }

    /// Copies over the board, and removes, every segment of a saved pass whose old rows are no longer needed.
    pub(super) fn apply(&self, pass: &mut PartialPass) -> Result<()> {
        let row = pass.row;
        let is_free = |rows: &mut Range<u64>| {
            let is_needed_at_end = self.wraps_y && rows.start < self.k;
            row == self.container.size.height || rows.end + self.k <= row && !is_needed_at_end
        };
        pass.segments.extract_if(.., is_free).try_for_each(|rows| self.apply_segment(rows))
    }

    fn apply_segment(&self, rows: Range<u64>) -> Result<()> {
        let storage = &self.context.storage;
        let path = self.segment(&rows);
        // A segment is removed only after its rows are safe in the board, which can be checked.
        if !path.exists() {
            return self.check_applied(rows).within(format_args!("{} has gone", path.display()));
        }
        let [start, end] = [rows.start, rows.end].map(|y| self.container.offset(y).unwrap_or_default());
        let out = WriteBehind::patch(storage, &self.board, start)?;
        InFile::open(storage, &path)?.copy(end - start, &out).cannot("copy", &path)?;
        storage.remove(&path)
    }

    fn check_applied(&self, rows: Range<u64>) -> Result<()> {
        let blocks = open_blocks(&self.board, self.container.clone(), &self.context.storage.unmetered())?;
        for_each_block(&blocks, rows, self.context.resources.kernel, |_, _| Ok(()))
    }

    fn segment(&self, rows: &Range<u64>) -> PathBuf {
        with_suffix(&self.prefix, &rows.start.to_string())
    }
}

impl RowSink for Journal {
    fn block_rows(&self) -> u64 {
        self.container.block_rows
    }

    fn encode(&self, y: u64, rows: Rows<'_>) -> Result<Vec<u8>> {
        self.container.encode(y, rows, Vec::new())
    }

    fn append(&self, bytes: Vec<u8>) -> Result<()> {
        let mut writing = lock(&self.writing);
        let row = writing.next_row;
        if writing.open.back().is_none_or(|(rows, _)| rows.end == row) {
            let rows = row..self.container.size.height.min(row + self.segment_rows);
            let out = WriteBehind::create(&self.context.storage, &self.segment(&rows))?;
            writing.open.push_back((rows, out));
        }
        writing.next_row += self.container.block_rows;
        writing.open.back().map_or(Ok(()), |(_, out)| out.append(bytes))
    }
}
