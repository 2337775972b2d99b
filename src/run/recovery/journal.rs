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
use super::overwritten::InPlaceBoard;
use super::state::PartialPass;
use crate::base::{Error, Remainder, Result, Within, lock};
use crate::step::pass::{Layout, PassSpec};
use crate::step::rows::{BlockRows, EncodedBlock, RowSink, Summary};
use crate::store::board::{BoardInfo, Context};
use crate::store::format::Container;
use crate::store::storage::{InFile, WriteBehind, with_suffix};
use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The most bytes in a segment. Each costs a few syncs, and two or three exist at once.
const MOST_SEGMENT_BYTES: u64 = 64 << 20;

fn segment_rows(height: u64, row_bytes: u64, k: u64) -> u64 {
    (height / 32).min(MOST_SEGMENT_BYTES / row_bytes.max(1)).max(k / 8)
}

/// Returns about the most rows that the journal of a pass of `k` holds at once: those whose old rows are still needed,
/// and three segments.
pub(crate) fn journal_rows(board: &BoardInfo, row_bytes: u64, k: u64) -> u64 {
    let height = board.size.height;
    let k = k.min(height);
    let needed = if board.edges.wraps_y() { 2 * k } else { k };
    (needed + 3 * segment_rows(height, row_bytes, k)).min(height)
}

/// The sink of a pass in place.
pub(crate) struct Journal {
    pub(super) segments: Segments,
    segment_rows: u64,
    writing: Mutex<Writing>,
}

struct Writing {
    next_row: u64,
    /// The segments that have not been synced.
    open: VecDeque<(Range<u64>, WriteBehind)>,
}

impl Journal {
    pub(super) fn new(segments: Segments, pass: &PassSpec) -> Result<Self> {
        let Container { size, block_rows, ref codec, .. } = segments.container;
        let rows = segment_rows(size.height, codec.most_bytes(size.width, 1), pass.k).max(4 * block_rows);
        Ok(Self {
            // A checkpoint can be made only where a batch ends.
            segment_rows: rows.next_multiple_of(Layout::new(pass, block_rows)?.batch_rows),
            segments,
            writing: Mutex::new(Writing { next_row: pass.rows.start, open: VecDeque::new() }),
        })
    }

    /// If a segment ends at `row`, makes it durable and returns its rows.
    pub(super) fn close_segment(&self, row: u64) -> Result<Option<Range<u64>>> {
        let segment = lock(&self.writing).open.pop_front_if(|(rows, _)| rows.end == row);
        let Some((rows, out)) = segment else { return Ok(None) };
        out.sync()?;
        self.segments.context.storage.sync_name(&self.segments.prefix)?;
        Ok(Some(rows))
    }
}

/// The finished segments of one pass.
pub(super) struct Segments {
    context: Context,
    board: PathBuf,
    /// The start of each segment's name.
    prefix: PathBuf,
    /// The board before the pass.
    before: BoardInfo,
    /// The board's layout after the pass.
    container: Container,
    k: u64,
}

impl Segments {
    pub fn new(
        board: &InPlaceBoard,
        before: BoardInfo,
        pass: &PartialPass,
        files: &WorkingFiles,
        context: &Context,
    ) -> Result<Self> {
        let after = before.after(pass.k + pass.slept);
        Ok(Self {
            context: context.clone(),
            board: board.path.clone(),
            prefix: files.working(&format!("journal-{}-", after.generation))?,
            before,
            container: board.container(after)?,
            k: pass.k,
        })
    }

    /// Returns whether a pass that has got to `row` has no more need of the old `rows`.
    fn is_free(&self, rows: &Range<u64>, row: u64) -> bool {
        let is_needed_at_end = self.before.edges.wraps_y() && rows.start < self.k;
        row == self.before.size.height || rows.end + self.k <= row && !is_needed_at_end
    }

    /// Reads the old rows that are about to be overwritten, and takes their share from that of all the `old_rows`.
    /// By the end of the pass none may be left, or else someone has changed the board.
    pub fn give_up_old_rows(
        &self,
        board: &InPlaceBoard,
        pass: &PartialPass,
        mut old_rows: Remainder,
    ) -> Result<Remainder> {
        // A checkpoint is about to be saved, even if the run has been cancelled.
        let context = Context { storage: self.context.storage.unmetered(), ..self.context };
        for rows in pass.segments.iter().filter(|rows| self.is_free(rows, pass.row)) {
            old_rows = old_rows.plus(board.remainder(self.before, rows.clone(), &context)?);
        }
        if pass.row == self.before.size.height && old_rows != Remainder::default() {
            return Err(board.changed());
        }
        Ok(old_rows)
    }

    /// Copies over the board, and removes, every segment of a saved pass whose old rows are no longer needed.
    pub fn apply(&self, pass: &mut PartialPass) -> Result<()> {
        let row = pass.row;
        pass.segments.extract_if(.., |rows| self.is_free(rows, row)).try_for_each(|rows| self.apply_one(rows))
    }

    fn apply_one(&self, rows: Range<u64>) -> Result<()> {
        let storage = &self.context.storage;
        let path = self.path(&rows);
        storage.confirm(&path)?;
        // An earlier run has copied it, as `survey` has seen.
        if !path.exists() {
            return Ok(());
        }
        let [start, end] = [rows.start, rows.end].map(|y| self.container.offset(y).unwrap_or_default());
        let segment = InFile::open(storage, &path)?;
        segment
            .copy(end - start, &WriteBehind::patch(storage, &self.board, start..end)?)
            .cannot("copy", &path)?;
        storage.remove(&path)
    }

    /// Reads all that an unfinished pass has left. It returns the summary of the new rows, and the share of the
    /// digest of the old ones that are still needed.
    pub fn survey(&self, board: &InPlaceBoard, pass: &PartialPass) -> Result<(Summary, Remainder)> {
        let mut old = board.remainder(self.before, pass.row..self.before.size.height, &self.context)?;
        let mut new = Summary::default();
        let mut next = 0;
        for rows in &pass.segments {
            new.merge(&self.scan_board(next..rows.start)?);
            next = rows.end;
            let path = self.path(rows);
            let is_free = self.is_free(rows, pass.row);
            let gone = format!("{} has gone", path.display());
            if path.exists() {
                self.context.storage.adopt(&path)?;
                new.merge(&self.scan(&path, 0, rows.clone())?);
            } else if is_free {
                new.merge(&self.scan_board(rows.clone()).within(gone)?);
            } else {
                return Err(Error::data(gone));
            }
            if !is_free {
                old = old.plus(board.remainder(self.before, rows.clone(), &self.context)?);
            }
        }
        new.merge(&self.scan_board(next..pass.row)?);
        Ok((new, old))
    }

    fn scan_board(&self, rows: Range<u64>) -> Result<Summary> {
        self.scan(&self.board, self.container.offset(rows.start).unwrap_or_default(), rows)
    }

    fn scan(&self, path: &Path, offset: u64, rows: Range<u64>) -> Result<Summary> {
        Ok(self.container.scan(path, offset, rows, &self.context)?.summary)
    }

    fn path(&self, rows: &Range<u64>) -> PathBuf {
        with_suffix(&self.prefix, &rows.start.to_string())
    }
}

impl RowSink for Journal {
    fn block_rows(&self) -> u64 {
        self.segments.container.block_rows
    }

    fn encode(&self, y: u64, block: &mut BlockRows) -> Result<EncodedBlock> {
        self.segments.container.encode(y, block.rows(), Vec::new()).map(EncodedBlock::from)
    }

    fn append(&self, encoded: EncodedBlock) -> Result<()> {
        let mut writing = lock(&self.writing);
        let row = writing.next_row;
        if writing.open.back().is_none_or(|(rows, _)| rows.end == row) {
            let rows = row..self.segments.container.size.height.min(row + self.segment_rows);
            let out = WriteBehind::create(&self.segments.context.storage, &self.segments.path(&rows))?;
            writing.open.push_back((rows, out));
        }
        writing.next_row += self.segments.container.block_rows;
        writing.open.back().map_or(Ok(()), |(_, out)| out.append(encoded))
    }
}
