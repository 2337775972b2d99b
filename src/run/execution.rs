//! A run, from its start to its report.

use super::builder::Run;
use super::census::{check_last_census, take_last_census};
use super::fate::Fate;
use super::local::{Destination, LocalExecutor};
use super::populations::PopulationWriter;
use super::report::{Report, Timing};
use crate::base::{Edges, Phase, Result, Usage, is_interruption, lock, say};
use crate::observe::census::Census;
use crate::run::engine::{
    Advance, Engine, Listener, Outcome, Population, Position, Progress, Statistics, Task, WorkLog,
};
use crate::run::recovery::{Recovery, Remaining, Start, Store, start};
use crate::step::pass::Workspace;
use crate::step::rows::{Collector, Delivery, WriteRows};
use crate::store::board::{BoardInfo, Context};
use crate::store::format::{Kind, Recipient, losses};
use crate::store::storage::system;
use std::sync::Arc;
use std::time::Instant;

impl Run {
    /// Carries out the run. Its output appears whole or not at all.
    ///
    /// ```
    /// use rowlife::{Input, Run};
    /// let report = Run::new(Input::apgcode("xq4_153")).generations(400).execute()?;
    /// assert_eq!((report.population, report.origin), (5, [100, -100]));
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a setting or the input is bad, storage fails, or the run is cancelled. What a checkpoint needs
    /// is kept, and every other working file is removed.
    pub fn execute(&self) -> Result<Report> {
        self.execute_to_recipient().map_err(|error| self.settings.explain(error))
    }

    fn execute_to_recipient(&self) -> Result<Report> {
        match self.files.recipient() {
            None => self.execute_with(None),
            Some(Recipient::Sink(sink)) => self.execute_with(Some(&mut *lock(sink))),
            Some(Recipient::Memory) => {
                let mut collector = Collector::within(self.settings.resources.memory);
                let report = self.execute_with(Some(&mut collector))?;
                Ok(Report { cells: Some(collector.cells), ..report })
            }
        }
    }

    fn execute_with(&self, sink: Option<&mut dyn WriteRows>) -> Result<Report> {
        let (mut execution, remaining) = Execution::start(self, None)?;
        let mut census = None;
        let outcome = execution.complete(remaining, |advance, recovery, store, position| {
            let outcome;
            (outcome, census) = self.advance_here(advance, recovery, store, position, sink)?;
            Ok(outcome)
        })?;
        let mut report = execution.report(&outcome, execution.context.meter().usage());
        report.notes.extend(census.iter().flat_map(|census| census.notes.clone()));
        Ok(Report { census, ..report })
    }

    /// Takes the board to the end of `position` on this machine. It leaves any census written and synced, and so
    /// too the output, unless that is given to `sink`.
    fn advance_here(
        &self,
        advance: &Advance<'_>,
        recovery: &mut Recovery,
        store: &mut dyn Store,
        position: &mut Position,
        sink: Option<&mut dyn WriteRows>,
    ) -> Result<(Outcome, Option<Census>)> {
        let Advance { goal, context, log, .. } = advance;
        let settings = &self.settings;
        let region = goal.last_region(&position.info);
        let delivery = sink.map(|sink| Delivery::to(sink, region, settings.resources.kernel)).transpose()?;
        let output = recovery.publisher.output.as_ref();
        let has_census = self.files.census.is_some();
        let destination = match &delivery {
            _ if self.files.needs_last_board(output) => Destination::Board,
            Some(delivery) => Destination::Caller(delivery),
            None => Destination::Output,
        };
        let mut workload = settings.workload(position.info, goal);
        workload.may_reside &= !self.files.in_place;
        if self.input.path().is_none() {
            workload.bits.input = 0.0;
        }
        if output.is_none() {
            workload.bits.output = 0.0;
        }
        if has_census {
            let first = &recovery.input.info;
            check_last_census(first, goal, context.resources)?;
            workload.may_reside &= check_last_census(first, goal, workload.pass_resources(1)).is_ok();
        }

        let mut workspace = Workspace::default();
        let executor = LocalExecutor {
            advance,
            settings,
            recovery,
            store,
            workload,
            destination,
            workspace: &mut workspace,
            held_aside: None,
            before_last: None,
        };
        let mut census = None;
        let outcome = match executor.go_to_end(position)? {
            Some(outcome) => outcome,
            None => {
                drop(workspace);
                let board = goal.wanted_part(&recovery.board, context)?;
                if has_census {
                    let context = &Context { resources: workload.pass_resources(1), ..(*context).clone() };
                    recovery.write_census(census.insert(take_last_census(&board, context, log)?))?;
                }
                let on_progress = &|share| log.reading_has_done(Task::Copying, share);
                let summary = match &delivery {
                    Some(delivery) => board.deliver(delivery, context, on_progress)?,
                    None => recovery.write_output(&board, position.stats.period, on_progress)?,
                };
                position.outcome(board.info, summary)
            }
        };
        delivery.as_ref().map_or(Ok(()), Delivery::finish)?;
        Ok((outcome, census))
    }
}

/// A run that has started.
pub(super) struct Execution<'a> {
    run: &'a Run,
    started: Instant,
    pub context: Context,
    pub start: Start,
    log: WorkLog,
    fate: Fate,
}

impl<'a> Execution<'a> {
    /// Starts a run, on this machine alone or as rank 0 of `ranks`.
    pub fn start(run: &'a Run, ranks: Option<u64>) -> Result<(Self, Remaining)> {
        let started = Instant::now();
        run.check()?;
        let context = run.settings.context();
        let (start, remaining) =
            start(&run.input, run.goal, &run.files, &run.settings.scratch, ranks, &context)?;
        // The checkpoint may have given the goal a longer period.
        run.settings
            .check_room_to_watch(&start.goal)
            .map_err(|error| start.recovery.abandon(&*start.store, error))?;
        let first_generation = start.recovery.input.info.generation;
        let listener: Listener<Progress> = match (start.heartbeat.clone(), run.settings.on_progress.clone()) {
            (None, own) => own,
            (Some(heartbeat), own) => Some(Arc::new(move |progress| {
                heartbeat.listen(progress);
                own.iter().for_each(|listener| listener(progress));
            })),
        };
        let log = WorkLog::new(first_generation, run.goal.generations, listener);
        Ok((Self { run, started, context, start, log, fate: Fate::Unforeseen }, remaining))
    }

    /// Does whatever remains, and tidies up if that fails.
    ///
    /// `advance` takes the board to the end of a position. It leaves the output written and synced, but not yet under
    /// its name.
    pub fn complete(
        &mut self,
        remaining: Remaining,
        advance: impl FnOnce(&Advance<'_>, &mut Recovery, &mut dyn Store, &mut Position) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Start { recovery, store, .. } = &mut self.start;
        let result = match remaining {
            Remaining::Nothing(outcome) => {
                recovery.notes.push("the run was already complete".into());
                recovery.clear().map(|()| outcome)
            }
            Remaining::Publishing(outcome) => recovery.publish_the_rest(&**store, &outcome).map(|()| outcome),
            Remaining::Advancing(position) => self.advance_and_publish(position, advance),
        };
        result.map_err(|error| self.start.recovery.abandon(&*self.start.store, error))
    }

    fn advance_and_publish(
        &mut self,
        mut position: Position,
        advance: impl FnOnce(&Advance<'_>, &mut Recovery, &mut dyn Store, &mut Position) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Self { run, context, start: Start { goal, recovery, store, .. }, log, fate, .. } = self;
        let first = recovery.input.info;
        *fate = Fate::foresee(&recovery.input, goal, &run.settings)?;
        fate.allow_for_checkpoint(&position, recovery.unfinished_pass_end());
        let goal = &fate.apply(goal, &mut position);
        let writer = PopulationWriter {
            file: recovery.open_stats()?,
            pipe: run.files.pipes_stats().then(|| run.settings.cancel.clone()),
            has_changes: goal.counts_changes,
            first,
            listener: run.on_population.clone(),
        };
        let on_populations = &|populations: &[Population]| writer.write(populations);
        let statistics = Statistics { goal, first_generation: first.generation, on_populations };
        let task = Advance { goal, k: run.settings.k, context, statistics, log };
        let result = advance(&task, recovery, &mut **store, &mut position);
        if is_interruption(&result) {
            store.suspend(recovery, &position)?;
        }
        let outcome = result?;

        let last = Population {
            generation: outcome.info.generation,
            cells: outcome.summary.population,
            changed: None,
        };
        task.statistics.record(&mut position.stats, &[last])?;
        context.meter().time(Phase::WriteWait, || recovery.finish(&**store, &position, &outcome))?;
        Ok(outcome)
    }

    pub fn report(&self, outcome: &Outcome, usage: Usage) -> Report {
        let BoardInfo { size, generation, rule, edges, origin, background } = outcome.info;
        let settings = &self.run.settings;
        let totals = self.log.totals();
        let seconds = self.started.elapsed().as_secs_f64();
        let cells_stepped = totals.cells_stepped;
        let reason = self.fate.reason().filter(|_| outcome.period.is_none());
        Report {
            size,
            generation,
            rule,
            edges,
            origin: origin.into(),
            background,
            population: outcome.summary.population,
            digest: outcome.summary.digest(size),
            cells: None,
            census: None,
            stable_at: outcome.period.map(|period| generation - period),
            period: outcome.period,
            max_period: self.start.goal.longest_period,
            why_unstable: reason.map(|reason| reason.worded(settings.wording)),
            engine: if totals.used_hashlife { Engine::HashLife } else { Engine::Stream },
            k: settings.k.unwrap_or(totals.deepest_k),
            passes: totals.passes,
            threads: if totals.used_hashlife { 1 } else { settings.resources.threads.most() },
            kernel: settings.resources.kernel,
            bytes_read: usage.bytes_read,
            bytes_written: usage.bytes_written,
            seconds,
            cell_updates_per_second: totals.cell_updates / seconds,
            timing: Timing::of(&usage),
            ranks: 1,
            halo_messages: 0,
            halo_fraction: if cells_stepped > totals.cell_updates {
                1.0 - totals.cell_updates / cells_stepped
            } else {
                0.0
            },
            stepped_fraction: cells_stepped / totals.cell_updates.max(1.0),
            peak_memory: system::peak_memory(),
            resumed_from: self.start.resumed_from,
            notes: self.notes(outcome),
        }
    }

    fn notes(&self, Outcome { info: last, period, .. }: &Outcome) -> Vec<String> {
        let recovery = &self.start.recovery;
        let mut notes = recovery.input.notes.worded(self.run.settings.wording);
        notes.extend_from_slice(&recovery.notes);
        if period.is_some() && matches!(self.fate, Fate::Escapes { .. }) {
            notes.push("spaceships escape, so the population repeats and the board does not".into());
        }
        let Some(format) = recovery.publisher.output.as_ref().map(|output| output.encoding.format) else {
            return notes;
        };
        notes.extend(losses(format, last));
        let keeps_walls = matches!(format.kind, Kind::Rle | Kind::Macrocell) && last.edges != Edges::Grow;
        if self.start.goal.region.is_some() && self.run.goal.on_plane.is_none() && keeps_walls {
            let note = say!["the region has dead edges"; "to leave it on the infinite plane, give " OnPlane];
            notes.push(note.worded(self.run.settings.wording));
        }
        notes
    }
}
