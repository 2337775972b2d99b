//! One rank's part of each pass.

use super::band_output::BandOutput;
use super::bands::Bands;
use super::comm::Comm;
use super::messages::{BandTarget, Introduction, PassRequest, RankTotals};
use crate::base::{Error, Phase, Result};
use crate::run::Run;
use crate::run::cost::Workload;
use crate::run::recovery::{ScratchBoards, Slot, WorkingFiles};
use crate::step::pass::{GenerationTally, PassSpec, Tally, Workspace, run_pass};
use crate::step::rows::{RowSink, RowSource};
use crate::store::board::{Board, BoardInfo, Context, OnProgress};
use crate::store::format::MadeBy;
use crate::store::storage::system;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) struct Worker<'a> {
    run: &'a Run,
    comm: &'a Comm,
    context: Context,
    /// The input. It is opened once, so that a pass that is made again reads the same file.
    input: Option<Board>,
    scratch: ScratchBoards,
    /// The file in which the rank's part of a compressed output waits.
    staging: PathBuf,
    workspace: Workspace,
    halos_sent: u64,
}

impl<'a> Worker<'a> {
    pub fn new(run: &'a Run, comm: &'a Comm, files: WorkingFiles, made_by: Option<MadeBy>) -> Result<Self> {
        let prefix = format!("rank-{}-", comm.rank());
        let staging = files.working(&format!("{prefix}part"))?;
        let mut scratch = ScratchBoards::new(Arc::new(files), prefix, &run.settings.scratch);
        scratch.made_by = made_by;
        Ok(Self {
            run,
            comm,
            context: run.settings.context(),
            input: None,
            staging,
            scratch,
            workspace: Workspace::default(),
            halos_sent: 0,
        })
    }

    /// Runs each pass that rank 0 asks for, until there are no more. Every rank but the first does only this.
    pub fn follow(run: &'a Run, comm: &'a Comm) -> Result<()> {
        let Introduction { main_output, made_by } = comm.share(None)?;
        let main_output = main_output.map(PathBuf::from);
        let files = WorkingFiles::new(main_output.as_deref(), run.settings.scratch.folder.as_deref())?;
        let mut worker = Self::new(run, comm, files, made_by)?;
        while let Some(request) = comm.share(None)? {
            worker.run_band(&request, &|_| {})?;
        }
        worker.leave().map(drop)
    }

    /// Removes this rank's boards, and returns every rank's totals.
    pub fn leave(self) -> Result<Vec<RankTotals>> {
        for path in [self.scratch.path(Slot::First)?, self.scratch.path(Slot::Second)?, self.staging] {
            self.context.storage.remove(&path)?;
        }
        let usage = self.context.meter().usage();
        self.comm.gather(&RankTotals {
            usage,
            halos_sent: self.halos_sent,
            peak_memory: system::peak_memory(),
        })
    }

    /// Returns the work of `generations`, shared among all the ranks.
    pub fn workload(&self, board: BoardInfo, generations: u64) -> Workload {
        let alone = self.run.settings.workload(board, &self.run.goal);
        Workload { generations, ranks: self.comm.ranks(), may_reside: false, ..alone }
    }

    /// Runs this rank's band, and returns the tally of the whole board.
    pub fn run_band(&mut self, request: &PassRequest, on_progress: OnProgress<'_>) -> Result<Tally> {
        let PassRequest { board, k, .. } = *request;
        let bands = Bands { size: board.size, wraps_y: board.edges.wraps_y(), ranks: self.comm.ranks() };
        let spec = PassSpec {
            rows: bands.of(self.comm.rank()),
            measures: request.measures.clone(),
            activity: request.activity,
            ..board.pass(k, self.workload(board, k).pass_resources(k))
        };
        spec.check()?;
        let source = self.open_source(request, bands)?;
        let output = self.open_output(request, bands)?;

        let sink = output.as_ref().map(|output| output as &dyn RowSink);
        let meter = self.context.meter();
        let mut tally = Tally::default();
        run_pass(&spec, &*source, sink, &mut self.workspace, meter, &mut |batch| {
            tally.merge(batch.tally);
            on_progress(batch.fraction);
            Ok(())
        })?;
        if let Some(output) = output {
            meter.time(Phase::WriteWait, || output.end(self.comm, &self.context.storage))?;
        }
        self.add_up(request, &tally)
    }

    /// Opens the rank's band with its halos. The input holds every halo, and after the first pass they come from the
    /// other ranks.
    fn open_source(&mut self, request: &PassRequest, bands: Bands) -> Result<Arc<dyn RowSource>> {
        let rows_of = |board: Board, expected: BoardInfo, name: String| {
            if board.info != expected {
                return Err(Error::data(format!("{name} is not the board that rank 0 expects")));
            }
            board.rows(&self.context)
        };
        let Some(slot) = request.from else {
            let input = &self.run.input;
            let board = match self.input.take() {
                Some(board) => board,
                None => input.open(&self.context, self.scratch.folder())?.board,
            };
            return rows_of(self.input.insert(board).clone(), request.board, input.name());
        };
        let band = BoardInfo { size: bands.size_of(self.comm.rank()), ..request.board };
        let mut own = None;
        if !band.size.is_empty() {
            let board = self.scratch.open(slot, band.generation, &self.context)?;
            own = Some(rows_of(board, band, self.scratch.path(slot)?.display().to_string())?);
        }
        let (board, sent) = bands.exchange(self.comm, own, request.k, &self.context)?;
        self.halos_sent += sent;
        Ok(Arc::new(board))
    }

    fn open_output(&self, request: &PassRequest, bands: Bands) -> Result<Option<BandOutput>> {
        let storage = &self.context.storage;
        let rank = self.comm.rank();
        let top = bands.of(rank).start;
        let after = request.board.after(request.k);
        match (&request.to, self.run.files.resolved_output()?) {
            (&BandTarget::Scratch { slot, is_synced }, _) if !bands.of(rank).is_empty() => {
                let band = BoardInfo { size: bands.size_of(rank), ..after };
                let new = self.scratch.encoding.container_with_blocks(
                    band,
                    self.scratch.made_by.clone(),
                    bands.unit(),
                )?;
                BandOutput::own(new, top, self.scratch.path(slot)?, is_synced, storage).map(Some)
            }
            (BandTarget::Shared { path, made_by }, Some(output)) => {
                let path = Path::new(path);
                let new = output.encoding.container_with_blocks(after, made_by.clone(), bands.unit())?;
                if rank == 0 {
                    storage.overwrite(path, 0, &new.header)?;
                }
                BandOutput::shared(new.layout, bands.of(rank), path, self.staging.clone(), storage).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Returns the sum of every rank's tally.
    fn add_up(&self, request: &PassRequest, own: &Tally) -> Result<Tally> {
        let measured = if request.measures.sees_stages() { request.k as usize + 1 } else { 0 };
        let counts: Vec<GenerationTally> = (0..measured).map(|step| own.at(step)).collect();
        let sums = self.comm.sum(bytemuck::cast_slice(&counts));
        let mut tally = Tally { generations: bytemuck::cast_slice(&sums).to_vec(), ..Tally::default() };
        for (summary, effort) in self.comm.gather(&(own.summary.clone(), own.effort))? {
            tally.effort.add(effort);
            tally.summary.merge(&summary);
        }
        Ok(tally)
    }
}
