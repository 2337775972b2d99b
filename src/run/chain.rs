//! Chaining passes, from a run's position to its end.
//!
//! ```text
//! input → scratch 0 → scratch 1 → scratch 0 → … → output
//! ```
//!
//! A small board stays in memory instead. The last pass writes the output itself, unless the board must
//! first be trimmed, cropped, seen to be the last, or turned into text.

use super::checkpoint::{Flight, Home, Outcome, Position};
use super::destination::Destination;
use super::files::partial;
use super::in_place::{self, Journal};
use super::job::Job;
use super::keeper::Keeper;
use super::sparse;
use super::start::Begun;
use super::stats::Stats;
use crate::board::{Board, BoardInfo, light_cone};
use crate::cost::{Machine, Workload, even_k};
use crate::engine::Leg;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Container;
use crate::geometry::{Edges, Region};
use crate::kernel::CompiledRule;
use crate::meter::Phase;
use crate::pass::{FinishedBatch, Layout, Measures, Pass, Workspace};
use crate::rows::{MemoryBoard, MemorySink, RowBuffer, RowSink};
use crate::scene::Look;
use std::sync::Arc;

pub(super) struct Chain<'a> {
    job: &'a Job<'a>,
    stats: &'a Stats<'a>,
    keeper: Keeper<'a>,
    rule: CompiledRule,
    workspace: Workspace,
    position: Position,
    /// The cells at that position.
    board: Board,
    /// The pass to take up where it was left.
    resumed: Option<Flight>,
    /// The input's layout, if it is being overwritten.
    overwritten: Option<Container>,
    /// The last choice of k, and the board that it was made for.
    chosen: Option<(BoardInfo, u64)>,
}

impl<'a> Chain<'a> {
    pub fn new(job: &'a Job<'a>, stats: &'a Stats<'a>, begun: Begun) -> Self {
        let Begun { position, flight, board, overwritten } = begun;
        Self {
            job,
            stats,
            keeper: Keeper::new(job, stats, &position, flight.is_some()),
            rule: CompiledRule::new(&position.info.rule, job.run.kernel),
            workspace: Workspace::default(),
            board: board.unwrap_or_else(|| nothing(position.info)),
            position,
            resumed: flight,
            overwritten,
            chosen: None,
        }
    }

    /// Leaves the output written and synced, but not yet under its name.
    pub fn run(mut self) -> Result<(Position, Outcome)> {
        let job = self.job;
        let result =
            if let Some(board) = sparse::try_advance(job, self.stats, &mut self.position, &self.board)? {
                self.board = board;
                self.deliver()
            } else {
                self.find_board()?;
                let result = self.stream();
                // A run in place has saved all that it can already.
                if is_interruption(&result)
                    && job.checkpoints()
                    && !self.keeper.has_saved(&self.position)
                    && self.overwritten.is_none()
                {
                    self.keeper.save_board(&mut self.position, &self.board)?;
                }
                result
            };
        result.map(|outcome| (self.position, outcome))
    }

    /// Opens the board that the position names.
    fn find_board(&mut self) -> Result<()> {
        let job = self.job;
        let info = self.position.info;
        match (&self.position.home, &self.overwritten) {
            (Home::Scratch(slot), _) => {
                self.board = self.keeper.open(*slot, info.generation)?.part(info, &job.storage)?
            }
            (Home::Bands { ranks, .. }, _) => {
                return Err(Error::refused(format!(
                    "the checkpoint was made by {ranks} ranks; resume it with --mpi"
                )));
            }
            (_, Some(container)) => {
                self.board = in_place::open(job, container, info)?;
                if job.resumed_from.is_none() {
                    // A fault that was found half way through would leave neither generation whole.
                    self.work(info, 1).layout(job.run.k.unwrap_or(1).min(job.run.generations))?;
                    job.summarise(&self.board)?;
                    self.keeper.save(&self.position, None)?;
                }
                in_place::mark(job, &self.position.home)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn stream(&mut self) -> Result<Outcome> {
        while let Some(leg) = self.next_leg()? {
            self.job.storage.meter.check()?;
            if leg.size().is_empty() {
                self.board = nothing(leg.after());
                self.position = Position {
                    info: leg.after(),
                    home: Home::Memory,
                    is_trimmed: true,
                    ..self.position.clone()
                };
                self.job.keep(&self.board)?;
            } else if let Some(outcome) = self.fly(&leg)? {
                return Ok(outcome);
            }
        }
        self.keeper.settle(&mut self.position, &self.board)?;
        self.deliver()
    }

    /// Does with the last board what the run is for.
    fn deliver(&self) -> Result<Outcome> {
        let job = self.job;
        let period = self.position.ledger.period;
        if let Some(look) = &job.run.look {
            job.show(look, &self.board)?;
            return Ok(Outcome { info: self.board.info, summary: Default::default(), period });
        }
        let board = job.wanted(&self.board)?;
        let summary = match job.target.as_ref().filter(|_| self.overwritten.is_none()) {
            Some(target) => job.write(&board, target, None, job.receipt(period))?,
            None => job.summarise(&board)?,
        };
        Ok(Outcome { info: board.info, summary, period })
    }

    /// The next pass, if one is needed. One of no generations trims the board, or saves it from a pipe.
    fn next_leg(&mut self) -> Result<Option<Leg>> {
        let run = self.job.run;
        let Position { info, end, is_trimmed, ledger, .. } = &self.position;
        let left = end - info.generation;
        let is_watched = self.stats.is_watching(ledger);
        let cone = light_cone(*info, run.region, left);
        let is_read_twice =
            if left > 0 { info.edges.wraps_y() || is_watched } else { !self.job.writes_container() };
        let must_spool =
            self.board.is_one_shot() && (is_read_twice || run.region.is_some() || run.look.is_some());
        let must_trim = info.edges == Edges::Grow && !is_trimmed && left == 0 && run.region.is_none();
        if must_spool || must_trim {
            return Leg::new(*info, 0).map(Some);
        }
        let left = self.job.until_snapshot(info.generation, left);
        if left == 0 {
            return Ok(None);
        }
        if cone.size.is_empty() && !is_watched && !self.stats.is_counting() {
            // Nothing but the background can change.
            return Ok(Some(Leg { k: left, frame: cone }));
        }
        let is_alike =
            |then: BoardInfo| (then.size, then.edges) == (cone.size, cone.edges) && run.keep_every.is_none();
        let k = match (&self.resumed, run.k, self.chosen) {
            (Some(flight), ..) => flight.k,
            (None, Some(k), _) => k.min(left),
            (None, None, Some((then, k))) if is_alike(then) => even_k(left, k),
            (None, None, _) => {
                Leg::new(cone, 1)?;
                let k = self.work(cone, left).best_k(&Machine::typical(run.kernel, &cone.rule))?;
                self.chosen.insert((cone, k)).1
            }
        };
        Leg::new(cone, k).map(Some)
    }

    fn work(&self, info: BoardInfo, generations: u64) -> Workload {
        let mut work = Workload::new(self.job.run, &info, generations);
        work.bits[0] *= f64::from(self.job.run.input.path().is_some() || self.position.home != Home::Input);
        work.bits[2] *= f64::from(self.job.target.is_some());
        work
    }

    /// Whether the last pass can write the output as it goes.
    fn is_direct(&self, leg: &Leg) -> bool {
        let job = self.job;
        let Position { end, ledger, .. } = &self.position;
        let is_whole = leg.k > 0 && leg.frame.edges != Edges::Grow && job.run.region.is_none();
        let is_kept = job.snapshot_at(*end).is_some() || matches!(job.run.look, Some(Look::Keep(_)));
        is_whole && !is_kept && !self.stats.is_watching(ledger) && job.writes_container()
    }

    /// Runs one pass, and returns the outcome if that wrote the output.
    fn fly(&mut self, leg: &Leg) -> Result<Option<Outcome>> {
        let job = self.job;
        let left = self.position.end - leg.frame.generation;
        // The frame has its margin already.
        let work = Workload { edges: Edges::Dead, ..self.work(leg.frame, left) };
        let is_last = leg.k == left && self.is_direct(leg);
        let is_resident = work.resident_bytes(leg.k) > 0;
        let cost = CompiledRule::cost(&leg.frame.rule);
        let resources = work.pass_resources(leg.k);

        // A pass that cannot run must fail before it has made any file.
        job.layout(leg, cost, 1, resources)?;
        if self.position.home == Home::Input
            && job.resumed_from.is_none()
            && leg.k > 0
            && job.run.region.is_none()
        {
            job.check_disk(
                leg.size(),
                if is_resident { 0 } else { left.div_ceil(leg.k) - u64::from(self.is_direct(leg)) },
            )?;
        }
        let scratch_codec =
            (!is_last && self.overwritten.is_none()).then(|| job.run.scratch_codec.name().to_owned());
        let mut flight = match self.resumed.take().filter(|flight| flight.scratch_codec == scratch_codec) {
            Some(flight) => flight,
            None => {
                self.keeper.settle(&mut self.position, &self.board)?;
                Flight { k: leg.k, scratch_codec, ..Flight::default() }
            }
        };
        let destination = self.destination(leg, &flight, is_last, is_resident)?;
        let layout = job.layout(leg, cost, destination.sink().map_or(1, RowSink::block_rows), resources)?;
        self.pass(leg, &layout, &destination, &mut flight, is_last)?;

        let mut next = self.position.clone();
        next.end = self.stats.absorb(&mut next.ledger, &leg.frame, leg.k, &flight.tally)?.unwrap_or(next.end);
        // A pass that went beyond the end is made again, shorter.
        if !is_last && next.end >= leg.after().generation {
            (self.board, next.home) = self.land(leg, destination, flight.tally.summary.bounds)?;
            (next.info, next.is_trimmed) = (self.board.info, true);
        }
        self.position = next;
        Ok(is_last.then(|| Outcome {
            info: leg.after(),
            summary: flight.tally.summary,
            period: self.position.ledger.period,
        }))
    }

    fn destination(
        &self,
        leg: &Leg,
        flight: &Flight,
        is_last: bool,
        is_resident: bool,
    ) -> Result<Destination<'a>> {
        let job = self.job;
        let file =
            |target, path, receipt| Destination::file(job, target, path, leg.after(), flight.row, receipt);
        match (&self.overwritten, &job.target, &job.run.look) {
            (Some(container), ..) => Journal::new(job, container, leg, flight).map(Destination::Journal),
            (_, Some(target), _) if is_last => {
                let path = target.file().filter(|_| !target.format.gzip).map(partial);
                file(target, path, job.receipt(self.position.ledger.period))
            }
            (.., Some(Look::Draw(canvas))) if is_last => Ok(Destination::Canvas(canvas.clone())),
            _ if is_last => Ok(Destination::Nowhere),
            _ if is_resident && flight.row == 0 => {
                Ok(Destination::Memory(MemorySink(Arc::new(MemoryBoard::new(leg.size())))))
            }
            _ => file(
                &job.scratch_target(),
                Some(self.keeper.path(self.keeper.free_slot(&self.position))?),
                None,
            ),
        }
    }

    /// Opens what a pass wrote, trims it, and takes any snapshot that is due.
    fn land(&self, leg: &Leg, destination: Destination<'_>, bounds: Region) -> Result<(Board, Home)> {
        let job = self.job;
        let after = leg.after();
        let slot = self.keeper.free_slot(&self.position);
        let (whole, home) = match destination {
            Destination::Memory(MemorySink(cells)) => (Board::dense(after, cells), Home::Memory),
            Destination::Journal(journal) => {
                (in_place::open(job, journal.container(), after)?, self.position.home.clone())
            }
            _ => (self.keeper.open(slot, after.generation)?, Home::Scratch(slot)),
        };
        let board = whole.part(leg.kept(bounds), &job.storage)?;
        if leg.k > 0 {
            job.keep(&board)?;
        }
        Ok((board, home))
    }

    /// Takes `flight` to the last row, with checkpoints on the way.
    fn pass(
        &mut self,
        leg: &Leg,
        layout: &Layout,
        destination: &Destination<'_>,
        flight: &mut Flight,
        is_last: bool,
    ) -> Result<()> {
        let Self { job, stats, keeper, rule, workspace, position, board, .. } = self;
        let meter = &*job.storage.meter;
        let edges = leg.frame.edges;
        let rows = flight.row..leg.size().height;
        let summary = is_last && job.run.look.is_none() || edges == Edges::Grow;
        let measures = &Measures {
            summary,
            is_resumed: flight.row > 0,
            ..stats.measures(&position.ledger, &leg.frame, leg.k)
        };
        let source = &*board.view(leg.frame.region(), &job.storage)?;
        let sink = destination.sink();
        let pass = Pass {
            source,
            sink,
            rows: rows.clone(),
            rule,
            edges,
            outside: leg.outside(),
            layout,
            measures,
            meter,
        };
        let rest = (rows.end - rows.start) as f64 / rows.end as f64;
        let updates =
            light_cone(position.info, job.run.region, leg.k).size.cells() as f64 * leg.k as f64 * rest;
        let can_save = job.checkpoints() && position.home != Home::Memory && destination.is_resumable();

        if let Destination::Journal(journal) = destination {
            journal.start(layout.batch_rows, flight)?;
        }
        job.book(1);
        let result = pass.run(workspace, &mut |FinishedBatch { next_row, fraction, tally }| {
            flight.tally.merge(tally);
            flight.row = next_row;
            job.progress(
                leg.frame.generation,
                leg.k as f64 * (1.0 - rest + rest * fraction),
                updates * fraction,
            );
            let is_due = can_save && keeper.is_due() && next_row > rows.start && next_row < rows.end;
            meter.time(Phase::WriteWait, || match destination {
                Destination::Journal(journal) => {
                    journal.commit(flight, &mut |flight| keeper.save(position, Some(flight)))
                }
                _ if is_due => destination.sync(job).and_then(|()| keeper.save(position, Some(flight))),
                _ => Ok(()),
            })
        });
        job.book(layout.threads);
        let result = result
            .and_then(|()| meter.time(Phase::WriteWait, || destination.end(is_last || job.run.is_cold)));
        if is_interruption(&result) && can_save && flight.row > rows.start {
            destination.sync(job)?;
            keeper.save(position, Some(flight))?;
        }
        result.map(|()| job.count_pass(leg.k, updates))
    }
}

fn is_interruption<T>(result: &Result<T>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted)
}

/// A board with no cells.
fn nothing(info: BoardInfo) -> Board {
    Board::dense(info, Arc::new(RowBuffer::default()))
}
