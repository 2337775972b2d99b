//! A run under way: what its parts share, and how it ends.

use super::chain::Chain;
use super::checkpoint::{Checkpoint, Flight, Home, Outcome, Position, Request};
use super::files::{Files, partial};
use super::report::{Progress, Report, Resumed, Timing};
use super::start::{Begun, Start, Work};
use super::stats::Stats;
use super::{Engine, Run, in_place};
use crate::board::BoardInfo;
use crate::crc::checksum;
use crate::error::{Error, ErrorKind, Result, Within};
use crate::format::{MadeBy, Target, losses};
use crate::meter::Phase;
use crate::storage::{InFile, Lock, Storage, folder_of, system};
use crate::sync::lock;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

pub(super) fn execute(run: &Run) -> Result<Report> {
    let Start { job, work } = Start::new(run)?;
    let result = job.complete(work, |stats, begun| Chain::new(&job, stats, begun).run());
    result.map(|outcome| job.report(&outcome)).map_err(|error| job.abandon(error))
}

pub(crate) struct Job<'a> {
    pub run: &'a Run,
    pub storage: Storage,
    pub files: Files,
    pub target: Option<Target>,
    pub request: Request,
    /// Whether a later run could find this one's files and tell that they are its own.
    pub is_resumable: bool,
    pub force: bool,
    pub resumed_from: Option<Resumed>,
    pub started: Instant,
    pub account: Mutex<Account>,
    pub _locks: Vec<Lock>,
}

/// What the run has done, for its report.
#[derive(Default)]
pub(crate) struct Account {
    pub passes: u64,
    pub deepest: u64,
    /// Cells times generations, without halos.
    pub cell_updates: f64,
    pub seconds: [f64; 5],
    pub used_hashlife: bool,
    pub notes: Vec<String>,
}

/// What an output that has no header of ours is told of its run, where the file system can keep it.
#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    pub job: String,
    pub stamp: (u64, SystemTime),
    pub outcome: Outcome,
}

/// A file's length, and when it last changed.
pub(super) fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

impl Job<'_> {
    /// Does whatever is left. `advance` leaves the output written and synced, but not yet under its name.
    pub fn complete(
        &self,
        work: Work,
        advance: impl FnOnce(&Stats<'_>, Begun) -> Result<(Position, Outcome)>,
    ) -> Result<Outcome> {
        match work {
            Work::Complete(outcome) => self.clear().map(|()| outcome),
            Work::Publish(checkpoint, outcome) => {
                self.publish(&checkpoint.position, &outcome).map(|()| outcome)
            }
            Work::Advance(begun) => {
                let stats = Stats::open(self.run, self.request.start, &self.storage, &begun.position.ledger)?;
                let (mut position, outcome) = advance(&stats, *begun)?;
                self.finish(&stats, &mut position, &outcome).map(|()| outcome)
            }
        }
    }

    pub fn count_pass(&self, k: u64, cell_updates: f64) {
        let mut account = lock(&self.account);
        account.passes += u64::from(k > 0);
        account.deepest = account.deepest.max(k);
        account.cell_updates += cell_updates;
    }

    pub fn receipt(&self, period: Option<u64>) -> Option<MadeBy> {
        self.is_resumable.then(|| MadeBy { job: self.request.job(self.run.in_place), period })
    }

    pub fn checkpoints(&self) -> bool {
        self.is_resumable && (self.run.checkpoint_every.is_some() || self.run.in_place)
    }

    pub fn has_checkpoint(&self) -> bool {
        self.files.checkpoint().is_some_and(|path| path.exists())
    }

    /// Writes a checkpoint. The boards that it names must be durable.
    pub fn save(
        &self,
        stats: &Stats<'_>,
        position: &Position,
        flight: Option<Flight>,
        outcome: Option<Outcome>,
    ) -> Result<()> {
        let Some(path) = self.files.checkpoint() else { return Ok(()) };
        stats.sync()?;
        if let Some(stats) = &self.run.stats {
            self.storage.sync_name(stats)?;
        }
        let is_apart = !system::is_same_file(&self.files.scratch, folder_of(&path));
        let scratch = is_apart.then(|| std::path::absolute(&self.files.scratch)).transpose()?;
        let request = self.request.clone();
        let position = position.clone();
        Checkpoint { request, force: self.force, scratch, position, flight, outcome }
            .save(&self.storage, &path)
    }

    /// Counts what the meter has timed since the last call as the work of this many threads.
    pub fn book(&self, threads: usize) {
        self.storage.meter.book(&mut lock(&self.account).seconds, threads);
    }

    /// Tells the listener that the board is at `generation`, and that `more` further ones are under way.
    pub fn progress(&self, generation: u64, more: f64, cell_updates: f64) {
        let Some(listener) = &self.run.on_progress else { return };
        let done = (generation - self.request.start.generation) as f64 + more;
        let cell_updates = lock(&self.account).cell_updates + cell_updates;
        listener(Progress {
            generation,
            fraction: (done / self.run.generations.max(1) as f64).min(1.0),
            cell_updates,
        });
    }

    /// Ends a run whose output is written and synced.
    fn finish(&self, stats: &Stats<'_>, position: &mut Position, outcome: &Outcome) -> Result<()> {
        stats.write(&mut position.ledger, &[(outcome.info.generation, outcome.summary.population)])?;
        self.storage.meter.time(Phase::WriteWait, || {
            stats.sync()?;
            // One rename is whole by itself. Anything more needs a record, so that it can be completed.
            let has_two_files = self.run.stats.is_some() && self.target.is_some();
            if self.has_checkpoint() || self.is_resumable && (has_two_files || self.run.in_place) {
                self.files.anchor.iter().try_for_each(|anchor| self.storage.sync_name(anchor))?;
                self.save(stats, position, None, Some(outcome.clone()))?;
            }
            self.publish(position, outcome)
        })
    }

    /// Gives the finished files their names. It can be repeated.
    fn publish(&self, position: &Position, outcome: &Outcome) -> Result<()> {
        let output = self.target.as_ref().and_then(Target::file);
        for path in self.run.stats.as_deref().into_iter().chain(output) {
            let finished = partial(path);
            let is_overwritten = matches!(position.home, Home::InPlace(_)) && Some(path) == output;
            if let (Home::InPlace(Some(header)), true) = (&position.home, is_overwritten) {
                in_place::seal(self, path, header, outcome)?;
            }
            if is_overwritten {
                self.label(path, outcome);
            } else if finished.exists() {
                self.label(&finished, outcome);
                self.replace(&finished, path)?;
            } else if !path.exists() {
                return Err(Error::data(format!(
                    "{} has gone since the checkpoint; start again with --force",
                    finished.display()
                )));
            }
        }
        self.clear()
    }

    fn label(&self, path: &Path, outcome: &Outcome) {
        if let (Some(MadeBy { job, .. }), Some(stamp)) = (self.receipt(None), stamp(path)) {
            system::set_label(
                path,
                &serde_json::to_vec(&Label { job, stamp, outcome: outcome.clone() }).unwrap_or_default(),
            );
        }
    }

    /// Renames a finished file. Without leave to replace another, that one must hold the same bytes.
    pub fn replace(&self, finished: &Path, path: &Path) -> Result<()> {
        if let Ok(old) = path.metadata() {
            let may_replace = self.force || self.run.in_place && Some(path) == self.files.anchor.as_deref();
            if !may_replace && content(finished)? != content(path)? {
                return Err(Error::refused(format!(
                    "{} exists and is not this run's result; give --force to replace it",
                    path.display()
                )));
            }
            // A file system that has no permissions may refuse.
            let _ = std::fs::set_permissions(finished, old.permissions());
        }
        self.storage.publish(finished, path)
    }

    fn clear(&self) -> Result<()> {
        self.files.unmark(&self.storage)?;
        self.discard()
    }

    fn discard(&self) -> Result<()> {
        self.files.clear(&self.storage)?;
        self.run.stats.iter().try_for_each(|stats| self.storage.remove(&partial(stats)))
    }

    /// Tidies up after a failure, and says how to go on if there is a way.
    pub fn abandon(&self, error: Error) -> Error {
        let is_futile = error.kind() == ErrorKind::Data && !self.run.in_place && self.resumed_from.is_none();
        if is_futile || !self.has_checkpoint() {
            // The first failure is the one to report.
            let _ = self.discard();
            return error;
        }
        match &self.run.resume_command {
            Some(command) => {
                error.followed_by(format_args!("\nA checkpoint is saved. To continue, run:\n    {command}"))
            }
            None => error.followed_by("; a checkpoint is saved, from which the run can be resumed"),
        }
    }

    pub fn report(&self, outcome: &Outcome) -> Report {
        self.book(1);
        let mut account = lock(&self.account);
        let meter = &self.storage.meter;
        let BoardInfo { size, generation, rule, edges, origin, background } = outcome.info;
        let seconds = self.started.elapsed().as_secs_f64();
        let stepped = meter.words_stepped.get() as f64 * 64.0;
        let [read_wait, decode, compute, encode, write_wait] = account.seconds;
        account.notes.extend(self.target.as_ref().and_then(|target| losses(target.format, &outcome.info)));
        Report {
            size,
            generation,
            rule,
            edges,
            origin,
            background,
            population: outcome.summary.population,
            digest: outcome.summary.digest(size),
            stable_at: outcome.period.map(|period| generation - period),
            period: outcome.period,
            engine: if account.used_hashlife { Engine::HashLife } else { Engine::Stream },
            k: self.run.k.unwrap_or(account.deepest),
            passes: account.passes,
            threads: if account.used_hashlife { 1 } else { self.run.resources().threads },
            kernel: self.run.kernel,
            bytes_read: meter.bytes_read.get(),
            bytes_written: meter.bytes_written.get(),
            seconds,
            cell_updates_per_second: account.cell_updates / seconds,
            timing: Timing { read_wait, decode, compute, encode, write_wait, halo_wait: 0.0 },
            ranks: 1,
            halo_messages: 0,
            halo_fraction: if stepped > account.cell_updates {
                1.0 - account.cell_updates / stepped
            } else {
                0.0
            },
            peak_memory: system::peak_memory(),
            resumed_from: self.resumed_from,
            notes: std::mem::take(&mut account.notes),
        }
    }
}

/// A checksum of a whole file.
fn content(path: &Path) -> Result<u64> {
    let file = InFile::open_unmetered(path)?;
    let add = |sum, start: u64| {
        Ok::<_, Error>(checksum(&[sum], &file.read(start..file.length.min(start + (1 << 20)))?))
    };
    (0..file.length).step_by(1 << 20).try_fold(0, add).cannot("read", path)
}
