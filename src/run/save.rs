//! Running one pass for a job, and writing a board that is finished.

use super::files::{check_space, partial, snapshot};
use super::job::Job;
use crate::board::{Board, BoardInfo, Cells};
use crate::engine::Leg;
use crate::error::{Result, Within};
use crate::format::{BlockSink, Container, MadeBy, Place, Target, write_text};
use crate::geometry::{Edges, Size};
use crate::kernel::CompiledRule;
use crate::meter::Phase;
use crate::pass::{FinishedBatch, Layout, Measures, Pass, Resources, Workspace};
use crate::rows::{RowSink, RowSource, Summary};
use crate::scene::Look;
use crate::storage::{Storage, WriteBehind, folder_of, system, with_suffix};
use crate::sync::lock;
use std::path::{Path, PathBuf};

/// The cell updates that are worth starting a thread for.
const WORTH_A_THREAD: f64 = 5e7;

impl Job<'_> {
    /// Lays out a pass. Unless the user chose a number of threads, a small one gets fewer.
    pub fn layout(&self, leg: &Leg, cost: f64, block_rows: u64, mut resources: Resources) -> Result<Layout> {
        if self.run.threads.is_none() {
            let work = leg.size().cells() as f64 * (leg.k as f64 * cost + 16.0);
            resources.threads = resources.threads.min(1 + (work / WORTH_A_THREAD) as usize);
        }
        Layout::new(leg.size(), leg.frame.edges.wraps_x(), leg.k, block_rows, resources)
    }

    /// Reads a whole board, perhaps into a sink, and summarises it.
    pub fn copy(
        &self,
        info: BoardInfo,
        source: &dyn RowSource,
        sink: Option<&dyn RowSink>,
        storage: &Storage,
    ) -> Result<Summary> {
        let mut summary = Summary::default();
        if info.size.is_empty() {
            return Ok(summary);
        }
        let leg = Leg { k: 0, frame: info };
        let layout = self.layout(
            &leg,
            1.0,
            sink.map_or(source.block_rows(), RowSink::block_rows),
            self.run.resources(),
        )?;
        let measures = Measures { summary: self.run.look.is_none(), ..Measures::default() };
        let rows = 0..info.size.height;
        let rule = &CompiledRule::new(&crate::Rule::LIFE, self.run.kernel);
        let meter = &storage.meter;
        let pass = Pass {
            source,
            sink,
            rows,
            rule,
            edges: info.edges,
            outside: leg.outside(),
            layout: &layout,
            measures: &measures,
            meter,
        };
        let listener = self.run.on_progress.as_ref().filter(|_| self.run.generations == 0);
        self.book(1);
        pass.run(&mut Workspace::default(), &mut |FinishedBatch { tally, fraction, .. }| {
            summary.merge(&tally.summary);
            listener.iter().for_each(|listener| {
                listener(super::Progress { generation: info.generation, fraction, cell_updates: 0.0 })
            });
            Ok(())
        })?;
        self.book(layout.threads);
        Ok(summary)
    }

    pub fn summarise(&self, board: &Board) -> Result<Summary> {
        let sparse = self.storage.meter.time(Phase::Decode, || board.sparse_summary());
        sparse.unwrap_or_else(|| self.copy(board.info, &*board.rows(&self.storage)?, None, &self.storage))
    }

    /// The part of a board that was asked for. A region is a bounded board of its own.
    pub fn wanted(&self, board: &Board) -> Result<Board> {
        let Some(region) = self.run.region else { return Ok(board.clone()) };
        let info = BoardInfo { edges: Edges::Dead, background: false, ..board.info.covering(region) };
        board.part(info, &self.storage)
    }

    /// Starts a file, or the target's pipe if there is no path.
    fn appender(&self, target: &Target, path: Option<&Path>, bytes: u128) -> Result<WriteBehind> {
        match (path, &target.place) {
            (Some(path), _) => {
                self.storage.remove(path)?;
                check_space(folder_of(path), bytes, "the output", "free some, or write elsewhere")?;
                WriteBehind::file(&self.storage, path, 0, target.format.gzip)
            }
            (None, Place::Pipe(pipe)) => {
                WriteBehind::pipe(&self.storage, pipe.as_deref(), target.format.gzip)
            }
            (None, Place::File(path)) => self.appender(target, Some(&partial(path)), bytes),
        }
    }

    /// Starts writing a board, if the target's format is a container.
    pub fn open_sink(
        &self,
        target: &Target,
        path: Option<&Path>,
        info: BoardInfo,
        receipt: Option<MadeBy>,
    ) -> Result<Option<BlockSink>> {
        let Some((container, header)) = Container::create(target.format, info, &target.codec, receipt)?
        else {
            return Ok(None);
        };
        let bytes = container.length().unwrap_or(0) / if target.format.gzip { 1032 } else { 1 };
        BlockSink::start(container, header, self.appender(target, path, bytes.into())?).map(Some)
    }

    /// Writes and syncs a whole board, at `path` or else where the target is made.
    pub fn write(
        &self,
        board: &Board,
        target: &Target,
        path: Option<&Path>,
        receipt: Option<MadeBy>,
    ) -> Result<Summary> {
        let storage = &self.storage;
        let meter = &self.storage.meter;
        if target.format.is_container() {
            board.info.size.check().within("this format stores every cell")?;
        }
        if let Some(sink) = self.open_sink(target, path, board.info, receipt)? {
            let summary = self.copy(board.info, &*board.rows(storage)?, Some(&sink), storage)?;
            return meter.time(Phase::WriteWait, || sink.end().and_then(|()| sink.sync())).map(|()| summary);
        }
        let summary = self.summarise(board)?;
        let out =
            self.appender(target, path, target.format.least_text_bytes(&board.info, summary.population))?;
        meter.time(Phase::Encode, || write_text(target.format, board, self.run.memory, storage, &out))?;
        meter.time(Phase::WriteWait, || out.end().and_then(|()| out.sync())).map(|()| summary)
    }

    /// Whether the output, if there is one, can be written block by block.
    pub fn writes_container(&self) -> bool {
        self.target.as_ref().is_none_or(|target| target.format.is_container())
    }

    /// How many of the `left` generations after this one can go by before a snapshot is due.
    pub fn until_snapshot(&self, generation: u64, left: u64) -> u64 {
        self.run.keep_every.map_or(left, |every| left.min(every - generation % every))
    }

    /// Where the snapshot of a generation is written and what it is then called, if one is due.
    pub fn snapshot_at(&self, generation: u64) -> Option<[PathBuf; 2]> {
        let first = self.request.start.generation;
        let output = self.target.as_ref()?.file()?;
        let is_due = generation > first && generation.is_multiple_of(self.run.keep_every?);
        is_due.then(|| {
            [
                with_suffix(output, ".snapshot.partial"),
                snapshot(output, generation, first + self.run.generations),
            ]
        })
    }

    /// Saves a snapshot, if one is due at this board's generation.
    pub fn keep(&self, board: &Board) -> Result<()> {
        let Some(([finished, name], target)) =
            self.snapshot_at(board.info.generation).zip(self.target.as_ref())
        else {
            return Ok(());
        };
        self.write(&self.wanted(board)?, target, Some(&finished), None)?;
        self.replace(&finished, &name)
    }

    /// Gives a scene what it asked for.
    pub fn show(&self, look: &Look, board: &Board) -> Result<()> {
        let region = self.run.region.unwrap_or(board.info.region());
        let is_all_sparse =
            board.info.edges == Edges::Grow || region.union(board.info.region()) == board.info.region();
        match (look, &board.cells) {
            (Look::Keep(kept), _) => *lock(kept) = Some(board.clone()),
            (Look::Draw(canvas), Cells::Sparse { spans, corner, blank }) if is_all_sparse => {
                canvas.add_spans(
                    &**spans,
                    region.relative_to(board.info.origin).moved_by(*corner),
                    *blank,
                    &self.storage.meter,
                )?;
            }
            (Look::Draw(canvas), _) => {
                let board = self.wanted(board)?;
                self.copy(board.info, &*board.rows(&self.storage)?, Some(&**canvas), &self.storage)?;
            }
        }
        Ok(())
    }

    /// The length of a board of this size in a target, or 0 if that cannot be known.
    fn bytes(&self, target: &Target, size: Size) -> u128 {
        let container =
            Container::create(target.format, BoardInfo { size, ..self.request.start }, &target.codec, None)
                .ok()
                .flatten();
        container
            .filter(|_| !target.format.gzip)
            .and_then(|(container, _)| container.length())
            .unwrap_or(0)
            .into()
    }

    pub fn output_bytes(&self, size: Size) -> u128 {
        self.target.as_ref().map_or(0, |target| self.bytes(target, size))
    }

    /// Refuses at once a run whose boards the disk cannot hold.
    pub fn check_disk(&self, size: Size, staged_passes: u64) -> Result<()> {
        let scratch = self.bytes(&self.scratch_target(), size);
        let output = self.output_bytes(size);
        let mut needed = scratch * u128::from(staged_passes.min(2));
        let mut what = "the boards between passes";
        if let Some(folder) = self.target.as_ref().and_then(Target::file).map(folder_of) {
            check_space(folder, output, "the output", "free some, or write elsewhere")?;
            if staged_passes > 0 && system::is_same_disk(folder, &self.files.scratch) {
                (needed, what) = (needed.max(scratch + output), "the output and the boards between passes");
            }
        }
        check_space(
            &self.files.scratch,
            needed,
            what,
            "raise -k, or give another --scratch, or use --in-place",
        )
    }

    pub fn scratch_target(&self) -> Target {
        Target {
            place: Place::Pipe(None),
            format: crate::Format::BOARD,
            codec: self.run.scratch_codec.clone(),
        }
    }
}
