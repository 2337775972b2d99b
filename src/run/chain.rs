//! Chaining passes, from a run's position to its end.
//!
//! ```text
//! input → scratch 0 → scratch 1 → scratch 0 → … → output
//! ```
//!
//! A small board stays in memory instead. The last pass writes the output itself, unless the board must
//! first be trimmed, cropped, seen to be the last, or turned into text.

use super::checkpoint::{Flight, Home, Outcome, Position};
use super::files::partial;
use super::in_place::{self, Journal};
use super::job::Job;
use super::leg::{Leg, light_cone};
use super::model::{Machine, Work, even_k};
use super::scene::Look;
use super::sparse;
use super::start::Begun;
use super::stats::Stats;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{BlockSink, Board, Container, Input, State};
use crate::kernel::Logic;
use crate::meter::Phase;
use crate::pass::{Census, Finished, Layout, Pass, Workspace};
use crate::picture::Canvas;
use crate::rows::{Edges, MemoryBoard, MemorySink, RowBuffer, RowSink};
use crate::storage::Storage;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub(super) struct Chain<'a> {
    job: &'a Job<'a>,
    stats: &'a Stats<'a>,
    logic: Logic,
    workspace: Workspace,
    position: Position,
    /// The cells at that position. They may cover more than its state does.
    board: Board,
    /// The pass to take up where it was left.
    resumed: Option<Flight>,
    /// The input's layout, if it is being overwritten.
    overwritten: Option<Container>,
    /// What the checkpoint names: a position, and whether part of a pass from it.
    saved: Option<(Position, bool)>,
    last_saved: Instant,
    /// The last choice of k, and the board that it was made for.
    chosen: Option<(State, u64)>,
}

/// Where a pass puts its rows.
enum Destination<'a> {
    Nowhere,
    Canvas(Arc<Canvas>),
    Memory(MemorySink),
    /// A scratch board or the output, with its path if a resumed run could add to it.
    File(BlockSink, Option<PathBuf>),
    Journal(Journal<'a>),
}

impl<'a> Chain<'a> {
    pub fn new(job: &'a Job<'a>, stats: &'a Stats<'a>, begun: Begun) -> Self {
        let Begun { position, flight, board, overwritten } = begun;
        Self {
            job,
            stats,
            logic: Logic::new(&position.state.rule),
            workspace: Workspace::default(),
            board: board.unwrap_or_else(|| nothing(position.state)),
            saved: job.resumed_from.map(|_| (position.clone(), flight.is_some())),
            position,
            resumed: flight,
            overwritten,
            last_saved: Instant::now(),
            chosen: None,
        }
    }

    /// Leaves the output written and synced, but not yet under its name.
    pub fn run(mut self) -> Result<(Position, Outcome)> {
        match self.advance() {
            Ok(outcome) => Ok((self.position, outcome)),
            Err(error) => {
                let is_saved = self.saved.as_ref().is_some_and(|(saved, _)| *saved == self.position);
                if error.kind() == ErrorKind::Interrupted
                    && !crate::meter::lock(&self.job.account).used_hashlife
                    && self.job.checkpoints()
                    && !is_saved
                    && self.overwritten.is_none()
                {
                    self.save()?;
                }
                Err(error)
            }
        }
    }

    fn advance(&mut self) -> Result<Outcome> {
        let job = self.job;
        match (&self.position.home, &self.overwritten) {
            (Home::Scratch(slot), _) => self.board = self.open_scratch(*slot)?,
            (Home::Bands { ranks, .. }, _) => {
                return Err(Error::refused(format!(
                    "the checkpoint was made by {ranks} ranks; resume it with --mpi"
                )));
            }
            (_, Some(container)) => {
                self.board = in_place::open(job, container, self.position.state)?;
                if self.saved.is_none() {
                    // A fault that was found half way through would leave neither generation whole.
                    self.work(light_cone(self.position.state, None, 0), 1)
                        .layout(job.run.k.unwrap_or(1).min(job.run.generations))?;
                    job.summarise(&self.board)?;
                    self.save()?;
                }
                in_place::mark(job, &self.position.home)?;
            }
            _ if job.resumed_from.is_none() && sparse::is_chosen(job.run, &self.board, self.stats)? => {
                self.board = sparse::advance(job, self.stats, &mut self.position, &self.board)?;
                return self.deliver();
            }
            _ => {}
        }
        while let Some(leg) = self.next_leg()? {
            job.storage.meter.check()?;
            if let Some(outcome) = self.fly(leg)? {
                return Ok(outcome);
            }
        }
        self.settle()?;
        self.deliver()
    }

    /// Does with the last board what the run is for.
    fn deliver(&self) -> Result<Outcome> {
        let (job, period) = (self.job, self.position.ledger.period);
        if let Some(look) = &job.run.look {
            job.show(look, &self.board)?;
            return Ok(Outcome { state: self.board.state, summary: Default::default(), period });
        }
        let board = job.wanted(&self.board)?;
        let summary = match job.target.as_ref().filter(|_| self.overwritten.is_none()) {
            Some(target) => job.write(&board, target, None, job.receipt(period))?,
            None => job.summarise(&board)?,
        };
        Ok(Outcome { state: board.state, summary, period })
    }

    /// The next pass, if one is needed. One of no generations trims the board, or saves it from a pipe.
    fn next_leg(&mut self) -> Result<Option<Leg>> {
        let (run, Position { state, end, is_trimmed, .. }) = (self.job.run, &self.position);
        let (mut left, is_watched) = (end - state.generation, self.stats.is_watching(&self.position.ledger));
        let state = light_cone(*state, run.region, left);
        let is_text = self.job.target.as_ref().is_some_and(|target| !target.format.is_container());
        let is_read_twice = state.edges.wraps_y() && (left > 0 || run.region.is_some())
            || is_watched && left > 0
            || is_text && left == 0;
        let must_trim = state.edges == Edges::Grow && !is_trimmed && left == 0 && run.region.is_none();
        if self.board.is_one_shot() && (is_read_twice || run.region.is_some() || run.look.is_some())
            || must_trim
        {
            return Leg::new(self.position.state, 0).map(Some);
        }
        if left == 0 {
            return Ok(None);
        }
        if let Some(every) = run.keep_every {
            left = left.min(every - state.generation % every);
        }
        if state.size.is_empty() && !is_watched && !self.stats.is_counting() {
            // Nothing but the background can change.
            return Ok(Some(Leg { k: left, frame: state }));
        }
        let k = match (&self.resumed, run.k, self.chosen) {
            (Some(flight), ..) => flight.k,
            (None, Some(k), _) => k.min(left),
            (None, None, Some((then, k)))
                if (then.size, then.edges) == (state.size, state.edges) && run.keep_every.is_none() =>
            {
                even_k(left, k)
            }
            (None, None, _) => {
                Leg::new(state, 1)?;
                let k = self.work(state, left).best_k(&Machine::typical(run.kernel, &self.logic))?;
                self.chosen.insert((state, k)).1
            }
        };
        Leg::new(state, k).map(Some)
    }

    fn work(&self, state: State, generations: u64) -> Work {
        let mut work = Work::new(self.job.run, &state, generations);
        work.bits[0] *= f64::from(self.job.run.input.path().is_some() || self.position.home != Home::Input);
        work.bits[2] *= f64::from(self.job.target.is_some());
        work
    }

    /// Whether a pass can write the output as it goes.
    fn is_direct(&self, leg: &Leg) -> bool {
        let (run, Position { end, ledger, .. }) = (self.job.run, &self.position);
        let is_kept = self.job.snapshot_at(*end).is_some() || matches!(run.look, Some(Look::Keep(_)));
        let is_container = self.job.target.as_ref().is_none_or(|target| target.format.is_container());
        leg.k > 0
            && leg.frame.edges != Edges::Grow
            && run.region.is_none()
            && !self.stats.is_watching(ledger)
            && !is_kept
            && is_container
    }

    /// Runs one pass, and returns the outcome if that wrote the output.
    fn fly(&mut self, leg: Leg) -> Result<Option<Outcome>> {
        let job = self.job;
        if leg.size().is_empty() {
            self.board = nothing(leg.after());
            (self.position.state, self.position.home, self.position.is_trimmed) =
                (leg.after(), Home::Memory, true);
            return job.keep(&self.board).map(|()| None);
        }
        let left = self.position.end - leg.frame.generation;
        let is_last = leg.k == left && self.is_direct(&leg);
        let work = Work { edges: Edges::Dead, ..self.work(leg.frame, left) };
        let is_resident = work.resident_bytes(leg.k) > 0;
        let scratch_codec =
            (!is_last && self.overwritten.is_none()).then(|| job.run.scratch_codec.name().to_owned());
        let resumed = self
            .resumed
            .take()
            .filter(|flight| flight.scratch_codec == scratch_codec || self.overwritten.is_some());
        // Before any file is made, so that a pass that cannot run leaves nothing.
        job.layout(&leg, self.logic.cost(), 1, work.pass_resources(leg.k))?;
        if self.position.home == Home::Input && job.resumed_from.is_none() && leg.k > 0 {
            let staged = left.div_ceil(leg.k) - u64::from(self.is_direct(&leg));
            job.check_disk(
                job.run.region.map_or(leg.size(), |region| region.size),
                if is_resident || job.run.region.is_some() { 0 } else { staged },
            )?;
        }
        if resumed.is_none() {
            self.settle()?;
        }
        let mut flight = resumed.unwrap_or(Flight { k: leg.k, scratch_codec, ..Flight::default() });
        let slot = self.free_slot();
        let destination = match (&self.overwritten, &job.target) {
            (Some(container), _) => Destination::Journal(Journal::new(job, container, &leg, &flight)?),
            (None, None) if is_last => match &job.run.look {
                Some(Look::Draw(canvas)) => Destination::Canvas(canvas.clone()),
                _ => Destination::Nowhere,
            },
            (None, Some(target)) if is_last => {
                let path = target.file().filter(|_| !target.format.gzip).map(partial);
                self.open_file(target, path, &leg, flight.row, job.receipt(self.position.ledger.period))?
            }
            _ if is_resident && flight.row == 0 => {
                Destination::Memory(MemorySink(Arc::new(MemoryBoard::new(leg.size()))))
            }
            _ => {
                self.open_file(&job.scratch_target(), Some(self.scratch_path(slot)?), &leg, flight.row, None)?
            }
        };
        let census = Census {
            summary: is_last && job.run.look.is_none() || leg.frame.edges == Edges::Grow,
            is_resumed: flight.row > 0,
            ..self.stats.census(&self.position.ledger, &leg.frame, leg.k)
        };
        let grain = destination.sink().map_or(1, RowSink::grain);
        let layout = job.layout(&leg, self.logic.cost(), grain, work.pass_resources(leg.k))?;
        self.pass(&leg, &layout, &census, &destination, &mut flight)?;

        let mut next = self.position.clone();
        let repeats_at = self.stats.absorb(&mut next.ledger, &leg.frame, leg.k, &flight.tally)?;
        next.end = repeats_at.unwrap_or(next.end);
        if is_last {
            self.position.ledger = next.ledger;
            return Ok(Some(Outcome {
                state: leg.after(),
                summary: flight.tally.summary,
                period: self.position.ledger.period,
            }));
        }
        // A pass that went beyond the end is made again, shorter.
        if next.end >= leg.after().generation {
            let whole = match destination {
                Destination::Memory(MemorySink(cells)) => {
                    next.home = Home::Memory;
                    Board::dense(leg.after(), cells)
                }
                Destination::Journal(journal) => in_place::open(job, journal.container(), leg.after())?,
                _ => {
                    next.home = Home::Scratch(slot);
                    self.open_scratch(slot)?
                }
            };
            (next.state, next.is_trimmed) = (leg.kept(flight.tally.summary.bounds), true);
            let board = Board::dense(next.state, whole.view(next.state.region(), &job.storage)?);
            if leg.k > 0 {
                job.keep(&board)?;
            }
            self.board = board;
        }
        self.position = next;
        Ok(None)
    }

    fn open_file(
        &self,
        target: &super::output::Target,
        path: Option<PathBuf>,
        leg: &Leg,
        row: u64,
        receipt: Option<crate::format::Receipt>,
    ) -> Result<Destination<'a>> {
        let job = self.job;
        let sink = match (&path, Container::create(target.format, leg.after(), &target.codec, None)?) {
            (Some(path), Some((container, _))) if row > 0 => {
                Some(BlockSink::resume(container, &job.storage, path, row)?)
            }
            _ => job.open_sink(target, path.as_deref(), leg.after(), receipt)?,
        };
        Ok(sink.map_or(Destination::Nowhere, |sink| Destination::File(sink, path)))
    }

    /// Takes `flight` to the last row, with checkpoints on the way.
    fn pass(
        &mut self,
        leg: &Leg,
        layout: &Layout,
        census: &Census,
        destination: &Destination<'_>,
        flight: &mut Flight,
    ) -> Result<()> {
        let (job, meter) = (self.job, &self.job.storage.meter);
        let (source, rows) =
            (self.board.view(leg.frame.region(), &job.storage)?, flight.row..leg.size().height);
        let (sink, edges, outside) = (destination.sink(), leg.frame.edges, leg.outside());
        let pass = Pass {
            source: &*source,
            sink,
            rows: rows.clone(),
            logic: &self.logic,
            edges,
            outside,
            layout,
            census,
            meter,
        };
        let rest = (rows.end - rows.start) as f64 / rows.end as f64;
        let updates =
            light_cone(self.position.state, job.run.region, leg.k).size.cells() as f64 * leg.k as f64 * rest;
        let can_save = job.checkpoints()
            && self.position.home != Home::Memory
            && matches!(destination, Destination::Nowhere | Destination::File(_, Some(_)));
        let source_path =
            if let Home::Scratch(slot) = self.position.home { Some(self.scratch_path(slot)?) } else { None };
        let (stats, position, saved) = (self.stats, &self.position, &mut self.saved);
        let mut save = |flight: &Flight| {
            if let Destination::File(sink, Some(path)) = destination {
                sink.sync()?;
                job.storage.sync_name(path)?;
            }
            source_path.iter().try_for_each(|path| job.storage.make_durable(path))?;
            job.save(stats, position, Some(flight.clone()), None)?;
            *saved = Some((position.clone(), true));
            Ok::<_, Error>(())
        };
        let last_saved = &mut self.last_saved;
        job.book(1);
        let result = destination.prepare(layout, flight).and_then(|()| {
            pass.run(&mut self.workspace, &mut |Finished { next_row, fraction, tally }| {
                flight.tally.merge(tally);
                flight.row = next_row;
                job.progress(
                    leg.frame.generation,
                    leg.k as f64 * (1.0 - rest + rest * fraction),
                    updates * fraction,
                );
                let is_due = job.run.checkpoint_every.is_some_and(|every| last_saved.elapsed() >= every);
                if let Destination::Journal(journal) = destination {
                    meter.time(Phase::WriteWait, || journal.commit(flight, &mut save))?;
                } else if can_save && is_due && next_row > rows.start && next_row < rows.end {
                    meter.time(Phase::WriteWait, || save(flight))?;
                    *last_saved = Instant::now();
                }
                Ok(())
            })
        });
        job.book(layout.threads);
        let result = result.and_then(|()| {
            meter.time(Phase::WriteWait, || match destination {
                Destination::File(sink, _) if job.run.is_cold || flight.scratch_codec.is_none() => {
                    sink.end().and_then(|()| sink.sync())
                }
                Destination::File(sink, _) => sink.end(),
                _ => Ok(()),
            })
        });
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted)
            && can_save
            && flight.row > rows.start
        {
            save(flight)?;
        }
        result?;
        job.count_pass(leg.k, updates);
        Ok(())
    }

    /// Between passes: brings the checkpoint up to date if it is due, or names a file that is about to be
    /// reused, and removes the scratch board that is no longer needed.
    fn settle(&mut self) -> Result<()> {
        let is_due = self.job.run.checkpoint_every.is_some_and(|every| self.last_saved.elapsed() >= every);
        let must_save = match &self.saved {
            Some((saved, has_flight)) => {
                *has_flight || *saved != self.position && (is_due || self.position.home != Home::Memory)
            }
            None => is_due && self.position.home != Home::Input,
        };
        if must_save && (self.job.checkpoints() || self.saved.is_some()) {
            self.job.storage.meter.time(Phase::WriteWait, || self.save())?;
        }
        if let Home::Scratch(slot) = self.position.home {
            self.job.storage.remove(&self.scratch_path(1 - slot)?)?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let job = self.job;
        if self.position.home == Home::Memory {
            // This must work when the run has been cancelled.
            let storage = Storage { disk: job.storage.disk.clone(), ..Storage::default() };
            let (slot, state, target) = (self.free_slot(), self.position.state, job.scratch_target());
            let out = crate::storage::Appender::file(&storage, &self.scratch_path(slot)?, 0, false)?;
            if let Some((container, header)) = Container::create(target.format, state, &target.codec, None)? {
                let sink = BlockSink::start(container, header, out)?;
                job.copy(state, &*self.board.rows(&storage)?, Some(&sink), &storage)?;
                sink.end()?;
            }
            self.position.home = Home::Scratch(slot);
        }
        if let Home::Scratch(slot) = self.position.home {
            job.storage.make_durable(&self.scratch_path(slot)?)?;
        }
        job.save(self.stats, &self.position, None, None)?;
        (self.saved, self.last_saved) = (Some((self.position.clone(), false)), Instant::now());
        Ok(())
    }

    /// The scratch board that neither the position nor the checkpoint is in.
    fn free_slot(&self) -> u8 {
        match (&self.position.home, &self.saved) {
            (Home::Scratch(slot), _) | (_, Some((Position { home: Home::Scratch(slot), .. }, _))) => 1 - slot,
            _ => 0,
        }
    }

    fn scratch_path(&self, slot: u8) -> Result<PathBuf> {
        self.job.files.working(&slot.to_string())
    }

    fn open_scratch(&self, slot: u8) -> Result<Board> {
        let Job { run, storage, files, .. } = self.job;
        let input = Input::file(self.scratch_path(slot)?)
            .format(crate::Format::BOARD)
            .codec(run.scratch_codec.clone());
        let whole = input.open(storage, run.memory, &files.scratch)?.board;
        let state = self.position.state;
        let is_current = self.position.home == Home::Scratch(slot);
        if is_current && whole.state.generation != state.generation {
            return Err(Error::data(format!(
                "{} is not the board that the checkpoint names; start again with --force",
                input.name()
            )));
        }
        Ok(if is_current { Board::dense(state, whole.view(state.region(), storage)?) } else { whole })
    }
}

impl Destination<'_> {
    fn sink(&self) -> Option<&dyn RowSink> {
        match self {
            Self::Nowhere => None,
            Self::Canvas(canvas) => Some(&**canvas),
            Self::Memory(sink) => Some(sink),
            Self::File(sink, _) => Some(sink),
            Self::Journal(journal) => Some(journal),
        }
    }

    fn prepare(&self, layout: &Layout, flight: &mut Flight) -> Result<()> {
        if let Self::Journal(journal) = self { journal.start(layout.batch_rows, flight) } else { Ok(()) }
    }
}

/// A board with no cells.
fn nothing(state: State) -> Board {
    Board::dense(state, Arc::new(RowBuffer::default()))
}
