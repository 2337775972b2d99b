//! A run, from its start to its report.

use super::advance::advance_to_output;
use super::builder::Run;
use super::populations::PopulationWriter;
use super::report::{Report, Timing};
use crate::base::error::Result;
use crate::base::geometry::Edges;
use crate::base::message::say;
use crate::base::meter::{Phase, Usage};
use crate::base::threads::lock;
use crate::run::engine::{Advance, Engine, Goal, Outcome, Population, Position, Statistics, WorkLog};
use crate::run::recovery::{Recovery, Remaining, Resumed, Start, start};
use crate::step::rows::{Collector, WriteRows};
use crate::store::board::{BoardInfo, Context, Notes};
use crate::store::format::{Kind, Recipient, losses};
use crate::store::storage::system;
use std::time::Instant;

impl Run {
    /// Carries out the run. Its output appears whole or not at all.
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
        let (mut execution, remaining) = Execution::start(self)?;
        let outcome = execution.complete(remaining, |advance, recovery, position| {
            advance_to_output(self, advance, recovery, position, sink)
        })?;
        Ok(execution.report(&outcome, execution.context.meter().usage()))
    }
}

/// A run that has started.
pub(crate) struct Execution<'a> {
    run: &'a Run,
    /// The run's goal, with what it left open decided.
    goal: Goal,
    started: Instant,
    pub context: Context,
    pub recovery: Recovery,
    /// The input, as it was before any run began on it.
    pub first: BoardInfo,
    input_notes: Notes,
    resumed_from: Option<Resumed>,
    log: WorkLog,
}

impl<'a> Execution<'a> {
    pub fn start(run: &'a Run) -> Result<(Self, Remaining)> {
        let started = Instant::now();
        run.check()?;
        let context = run.settings.context();
        let Start { goal, recovery, first, input_notes, resumed_from, remaining } =
            start(&run.input, run.goal, &run.files, &run.settings.scratch, &context)?;
        // The checkpoint may have given the goal a longer period.
        run.settings.check_room_to_watch(&goal).map_err(|error| recovery.abandon(error))?;
        let log = WorkLog::new(first.generation, run.goal.generations, run.settings.on_progress.clone());
        Ok((Self { run, goal, started, context, recovery, first, input_notes, resumed_from, log }, remaining))
    }

    /// Does whatever remains, and tidies up if that fails.
    ///
    /// `advance` takes the board to the end of a position, and leaves the output written and synced, but not yet
    /// under its name.
    pub fn complete(
        &mut self,
        remaining: Remaining,
        advance: impl FnOnce(&Advance<'_>, &mut Recovery, &mut Position) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let result = match remaining {
            Remaining::Nothing(outcome) => {
                self.recovery.notes.push("the run was already complete".into());
                self.recovery.clear().map(|()| outcome)
            }
            Remaining::Publishing(outcome) => self.recovery.publish_the_rest(&outcome).map(|()| outcome),
            Remaining::Advancing(position) => self.advance_and_publish(position, advance),
        };
        result.map_err(|error| self.recovery.abandon(error))
    }

    fn advance_and_publish(
        &mut self,
        mut position: Position,
        advance: impl FnOnce(&Advance<'_>, &mut Recovery, &mut Position) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Self { run, goal, context, recovery, first, log, .. } = self;
        let writer = PopulationWriter {
            file: recovery.open_stats()?,
            pipe: run.files.pipes_stats().then(|| run.settings.cancel.clone()),
            has_changes: goal.counts_changes,
            first: *first,
            listener: run.on_population.clone(),
        };
        let on_populations = &|populations: &[Population]| writer.write(populations);
        let statistics = Statistics { goal, first_generation: first.generation, on_populations };
        let task = Advance { goal, k: run.settings.k, context, statistics, log };

        let outcome = advance(&task, recovery, &mut position)?;
        let last = Population {
            generation: outcome.info.generation,
            cells: outcome.summary.population,
            changed: None,
        };
        task.statistics.record(&mut position.stats, &[last])?;
        context.meter().time(Phase::WriteWait, || recovery.finish(&position, &outcome))?;
        Ok(outcome)
    }

    pub fn report(&self, outcome: &Outcome, usage: Usage) -> Report {
        let BoardInfo { size, generation, rule, edges, origin, background } = outcome.info;
        let settings = &self.run.settings;
        let totals = self.log.totals();
        let seconds = self.started.elapsed().as_secs_f64();
        let cells_stepped = usage.words_stepped as f64 * 64.0;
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
            stable_at: outcome.period.map(|period| generation - period),
            period: outcome.period,
            max_period: self.goal.longest_period,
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
            resumed_from: self.resumed_from,
            notes: self.notes(&outcome.info),
        }
    }

    fn notes(&self, last: &BoardInfo) -> Vec<String> {
        let mut notes = self.input_notes.worded(self.run.settings.wording);
        notes.extend(self.recovery.notes.iter().cloned());
        let Some(format) = self.recovery.publisher.output.as_ref().map(|output| output.encoding.format)
        else {
            return notes;
        };
        notes.extend(losses(format, last));
        let keeps_walls = matches!(format.kind, Kind::Rle | Kind::Macrocell) && last.edges != Edges::Grow;
        if self.goal.region.is_some() && self.run.goal.on_plane.is_none() && keeps_walls {
            let note = say!["the region has dead edges"; "to leave it on the infinite plane, give " OnPlane];
            notes.push(note.worded(self.run.settings.wording));
        }
        notes
    }
}
