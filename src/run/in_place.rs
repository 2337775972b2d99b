//! Advancing a board where it lies.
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

use super::checkpoint::{Checkpoint, Flight, Home, Outcome};
use super::job::Job;
use crate::board::{Board, BoardInfo};
use crate::engine::Leg;
use crate::error::{Error, Result, Within};
use crate::format::{BlockSource, Container, Format, Header, Kind, half_advanced_marker};
use crate::rows::{RowSink, Rows, for_each_block};
use crate::storage::{InFile, Storage, WriteBehind, with_suffix};
use crate::sync::lock;
use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Each segment costs a few syncs, and two or three exist at once.
const MOST_SEGMENT_BYTES: u64 = 64 << 20;

/// Whether a format's layout can be worked out again without the file's header, which may be torn.
pub(super) fn can_overwrite(format: Option<Format>) -> bool {
    format.is_some_and(|format| matches!(format.kind, Kind::Board | Kind::Raw | Kind::Bits))
}

fn board_path<'a>(job: &'a Job<'_>) -> &'a Path {
    job.files.anchor.as_deref().unwrap_or(Path::new(""))
}

/// The layout of a board that a checkpoint was overwriting, if it is still that board.
pub(super) fn recognise(job: &Job<'_>, header: Option<&Header>, saved: &Checkpoint) -> Result<Container> {
    let path = board_path(job);
    let start = saved.request.start;
    let container = match (header, &job.target) {
        (Some(header), _) => Some(header.container(job.run.input.codecs())?),
        (None, target) => target
            .as_ref()
            .and_then(|target| Container::create(target.format, start, &target.codec, None).ok()?)
            .map(|(container, _)| container),
    };
    let file = InFile::open_unmetered(path)?;
    let has_begun = saved.flight.is_some() || saved.position.info.generation > start.generation;
    let now =
        header.and_then(|_| Header::parse(&file.read(0..file.length.min(Header::LENGTH as u64)).ok()?).ok());
    let is_replaced = now.is_some_and(|now| !now.half_advanced && (has_begun || Some(&now) != header));
    container.filter(|container| container.length() == Some(file.length) && !is_replaced).ok_or_else(|| {
        let files = [job.files.checkpoint().unwrap_or_default(), half_advanced_marker(path)]
            .map(|path| path.display().to_string());
        Error::refused(format!(
            "{} is not the input that the checkpoint was made from; if it is whole, remove {}",
            path.display(),
            files.join(" and ")
        ))
    })
}

/// The board at the generation of `info`, whatever its header says.
pub(super) fn open(job: &Job<'_>, container: &Container, info: BoardInfo) -> Result<Board> {
    let path = board_path(job);
    let container = at_generation(container, info.generation);
    let file = InFile::open(&job.storage, path)?;
    Ok(Board::dense(
        info,
        Arc::new(BlockSource::of_file(&path.display().to_string(), container, file.clone(), file.length)?),
    ))
}

fn at_generation(container: &Container, generation: u64) -> Container {
    Container { generation: container.generation.map(|_| generation), ..container.clone() }
}

/// Warns every other reader off the board.
pub(super) fn mark(job: &Job<'_>, home: &Home) -> Result<()> {
    let path = board_path(job);
    let usual = format!("rowlife run {} -n {} --in-place --resume", path.display(), job.run.generations);
    job.storage.replace(
        &half_advanced_marker(path),
        format!("{}\n", job.run.resume_command.as_ref().unwrap_or(&usual)).as_bytes(),
    )?;
    let Home::InPlace(Some(header)) = home else { return Ok(()) };
    job.storage.overwrite(path, 0, &Header { half_advanced: true, ..header.clone() }.to_bytes()?)
}

/// Writes the header of the finished board.
pub(super) fn seal(job: &Job<'_>, path: &Path, header: &Header, outcome: &Outcome) -> Result<()> {
    job.storage.overwrite(
        path,
        0,
        &Header { info: outcome.info, made_by: job.receipt(None), ..header.clone() }.to_bytes()?,
    )
}

/// The sink of a pass in place.
pub(super) struct Journal<'a> {
    storage: &'a Storage,
    board: &'a Path,
    /// The start of each segment's name.
    prefix: PathBuf,
    /// The board's layout after the pass.
    container: Container,
    k: u64,
    /// Whether the first k old rows are needed again at the end.
    wraps_y: bool,
    writing: Mutex<Writing>,
}

#[derive(Default)]
struct Writing {
    segment_rows: u64,
    next_row: u64,
    /// The segments that have not been synced.
    open: VecDeque<(Range<u64>, WriteBehind)>,
}

impl<'a> Journal<'a> {
    pub fn new(job: &'a Job<'a>, container: &Container, leg: &Leg, flight: &Flight) -> Result<Self> {
        let generation = leg.after().generation;
        Ok(Self {
            storage: &job.storage,
            board: board_path(job),
            prefix: job.files.working(&format!("journal-{generation}-"))?,
            container: at_generation(container, generation),
            k: leg.k,
            wraps_y: leg.frame.edges.wraps_y(),
            writing: Mutex::new(Writing { next_row: flight.row, ..Writing::default() }),
        })
    }

    pub fn container(&self) -> &Container {
        &self.container
    }

    /// Makes segments end where batches do, and catches up with the checkpoint.
    pub fn start(&self, batch_rows: u64, flight: &mut Flight) -> Result<()> {
        let Container { size, block_rows, .. } = self.container;
        let most = MOST_SEGMENT_BYTES / self.container.codec.most_bytes(size.width, 1);
        let rows = (size.height / 32).min(most).max(self.k / 8).max(4 * block_rows);
        lock(&self.writing).segment_rows = rows.next_multiple_of(batch_rows);
        self.apply(flight)
    }

    /// If a segment ends at the flight's row, makes it durable and has `save` write a checkpoint.
    pub fn commit(&self, flight: &mut Flight, save: &mut dyn FnMut(&Flight) -> Result<()>) -> Result<()> {
        let Some((rows, out)) = lock(&self.writing).open.pop_front_if(|(rows, _)| rows.end == flight.row)
        else {
            return Ok(());
        };
        out.sync()?;
        self.storage.sync_name(&self.prefix)?;
        flight.segments.push(rows);
        save(flight)?;
        self.apply(flight)
    }

    /// Copies over the board every segment whose old rows are no longer needed.
    fn apply(&self, flight: &mut Flight) -> Result<()> {
        let row = flight.row;
        let is_over = flight.row == self.container.size.height;
        let is_free = |rows: &mut Range<u64>| {
            is_over || rows.end + self.k <= row && !(self.wraps_y && rows.start < self.k)
        };
        for rows in flight.segments.extract_if(.., is_free) {
            let path = self.segment(&rows);
            let [start, end] = [rows.start, rows.end].map(|y| self.container.offset(y).unwrap_or_default());
            // A segment is removed only after its rows are safe in the board, which can be checked.
            if !path.exists() {
                self.check_applied(&rows).within(format_args!("{} has gone", path.display()))?;
                continue;
            }
            let out = WriteBehind::patch(self.storage, self.board, start)?;
            InFile::open(self.storage, &path)?.copy(end - start, &out).cannot("copy", &path)?;
            self.storage.remove(&path)?;
        }
        Ok(())
    }

    fn check_applied(&self, rows: &Range<u64>) -> Result<()> {
        let file = InFile::open_unmetered(self.board)?;
        let blocks = BlockSource::of_file(
            &self.board.display().to_string(),
            self.container.clone(),
            file.clone(),
            file.length,
        )?;
        for_each_block(&blocks, rows.clone(), |_, _| Ok(()))
    }

    fn segment(&self, rows: &Range<u64>) -> PathBuf {
        with_suffix(&self.prefix, &rows.start.to_string())
    }
}

impl RowSink for Journal<'_> {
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
            let rows = row..self.container.size.height.min(row + writing.segment_rows);
            let out = WriteBehind::file(self.storage, &self.segment(&rows), 0, false)?;
            writing.open.push_back((rows, out));
        }
        writing.next_row += self.container.block_rows;
        writing.open.back().map_or(Ok(()), |(_, out)| out.append(bytes))
    }
}
