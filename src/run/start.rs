//! Starting a run: finding out how much of it an earlier run has done.

use super::checkpoint::{Checkpoint, Flight, Home, Outcome, Position, Request};
use super::files::{Files, snapshot};
use super::job::{Job, Label, stamp};
use super::report::Resumed;
use super::{Run, in_place};
use crate::board::Board;
use crate::codec::Bits;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Container, Input, Kind, Opened, Place, Target, half_advanced_marker, through_link};
use crate::geometry::Edges;
use crate::meter::Phase;
use crate::storage::{Lock, Storage, folder_of, system};
use crate::sync::lock;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

pub(crate) struct Start<'a> {
    pub job: Job<'a>,
    pub work: Work,
}

/// What is left to do.
pub(crate) enum Work {
    Complete(Outcome),
    Publish(Box<Checkpoint>, Outcome),
    Advance(Box<Begun>),
}

pub(crate) struct Begun {
    pub position: Position,
    pub flight: Option<Flight>,
    /// The input. It cannot be opened while it is half-advanced.
    pub board: Option<Board>,
    /// The input's layout, if it is to be overwritten.
    pub overwritten: Option<Container>,
}

impl<'a> Start<'a> {
    pub fn new(run: &'a Run) -> Result<Self> {
        let started = Instant::now();
        let storage = run.storage();
        run.check()?;
        let mut target = run.output.as_ref().map(|output| output.resolve()).transpose()?;
        let overwritten = run.input.path().filter(|_| run.in_place).map(through_link);
        let output = overwritten.clone().or_else(|| Some(target.as_ref()?.file()?.to_owned()));
        let written: Vec<&Path> = output.iter().chain(&run.stats).map(|path| &**path).collect();
        run.check_names(&written)?;
        if run.keep_every.is_some() && output.is_none() {
            return Err(Error::usage(
                "--keep-every names its snapshots after the output, so that cannot be a pipe",
            ));
        }
        let locks = written.iter().map(|path| Lock::take(path)).collect::<Result<_>>()?;
        let mut files = Files::new(written.first().copied(), run.scratch.as_deref())?;
        if let Some(input) = run.input.path().filter(|input| files.claims(input)) {
            return Err(Error::refused(format!(
                "{} has the name of one of this run's working files; rename it",
                input.display()
            )));
        }

        let is_half_advanced = overwritten.as_ref().is_some_and(|path| half_advanced_marker(path).exists());
        let checkpoint = find_checkpoint(run, &mut files, &storage, is_half_advanced)?;
        // The input of a run in place may be half or wholly replaced by now.
        let lost =
            checkpoint.as_ref().filter(|saved| run.in_place && (is_half_advanced || saved.outcome.is_some()));
        let (opened, identity, start) = match lost {
            Some(saved) => {
                (None, Some(saved.request.input.clone()), run.input.overriding(saved.request.start))
            }
            None => {
                let opened = storage
                    .meter
                    .time(Phase::Decode, || run.input.open(&storage, run.memory, &files.scratch))?;
                let is_wanted =
                    files.anchor.is_some() && (run.checkpoint_every.is_some() || run.resume || run.in_place);
                let start = opened.board.info;
                (Some(opened), if is_wanted { run.input.identity()? } else { None }, start)
            }
        };
        let end = start
            .generation
            .checked_add(run.generations)
            .ok_or_else(|| Error::usage("-n would take the generation past 2^64 - 1"))?;
        if let Some(path) = overwritten {
            target = Some(in_place_target(run, &path, opened.as_ref())?);
        }
        let is_resumable = identity.is_some() && target.as_ref().is_none_or(|target| target.file().is_some());
        let request = Request::new(run, identity.unwrap_or_default(), start, target.as_ref());
        if let Some(difference) = checkpoint.as_ref().and_then(|saved| request.difference(&saved.request)) {
            let way_out = if is_half_advanced {
                "finish that run first"
            } else {
                "to start again, give --force without --resume"
            };
            let name = files.checkpoint().unwrap_or_default();
            return Err(Error::refused(format!(
                "the checkpoint {} was made with {difference}; {way_out}",
                name.display()
            )));
        }
        let force = run.force || checkpoint.as_ref().is_some_and(|saved| saved.force);
        let account = Default::default();
        let mut job = Job {
            run,
            storage,
            files,
            target,
            request,
            is_resumable,
            force,
            resumed_from: None,
            started,
            account,
            _locks: locks,
        };
        job.book(1);

        let work = match (checkpoint, opened) {
            (Some(saved), opened) => resume(&mut job, saved, opened)?,
            (None, opened) => {
                let opened = opened.ok_or_else(Error::interrupted)?;
                match completed(&job)? {
                    Some(outcome) => {
                        job.resumed_from = Some(Resumed { generation: outcome.info.generation, row: 0 });
                        lock(&job.account).notes.push("the run was already complete".into());
                        Work::Complete(outcome)
                    }
                    None => begin(&job, opened, &written, end)?,
                }
            }
        };
        Ok(Self { job, work })
    }
}

/// The checkpoint to go on from. One that is not wanted is removed, but only by force.
fn find_checkpoint(
    run: &Run,
    files: &mut Files,
    storage: &Storage,
    is_half_advanced: bool,
) -> Result<Option<Checkpoint>> {
    let Some(path) = files.checkpoint().filter(|path| path.exists()) else { return Ok(None) };
    let checkpoint = Checkpoint::load(&path);
    if run.resume {
        if let Ok(Some(saved)) = &checkpoint {
            files.scratch = saved.scratch.clone().unwrap_or_else(|| folder_of(&path).into());
        }
        return checkpoint;
    }
    if is_half_advanced {
        // Opening the input will say how to finish it.
        return Ok(None);
    }
    if !run.force {
        let way_out = "give --resume to continue it, or --force to start again";
        return Err(Error::refused(format!("an unfinished run has left {}; {way_out}", path.display())));
    }
    let old_scratch =
        checkpoint.ok().flatten().and_then(|saved| saved.scratch).filter(|folder| folder.is_dir());
    Files::new(files.anchor.as_deref(), old_scratch.as_deref())?.clear(storage).map(|()| None)
}

/// A run in place writes what it read, in the same format and codec.
fn in_place_target(run: &Run, path: &Path, opened: Option<&Opened>) -> Result<Target> {
    let format = opened
        .map_or_else(|| run.input.named_format().or(Some(crate::Format::BOARD)), |opened| opened.format);
    let format = format.ok_or_else(|| {
        Error::usage(format!("cannot tell how to write {} back; give --from", path.display()))
    })?;
    let header = opened.and_then(|opened| opened.header.as_ref());
    let codec = header
        .map(|header| header.container(run.input.codecs()))
        .transpose()?
        .map(|container| container.codec);
    Ok(Target { place: Place::File(path.into()), format, codec: codec.unwrap_or_else(|| Arc::new(Bits)) })
}

fn resume(job: &mut Job<'_>, saved: Checkpoint, opened: Option<Opened>) -> Result<Work> {
    let row = saved.flight.as_ref().map_or(0, |flight| flight.row);
    let generation = saved.outcome.as_ref().map_or(saved.position.info, |outcome| outcome.info).generation;
    job.resumed_from = Some(Resumed { generation, row });
    if let Some(outcome) = saved.outcome.clone() {
        return Ok(Work::Publish(Box::new(saved), outcome));
    }
    let overwritten = match &saved.position.home {
        Home::InPlace(header) => Some(in_place::recognise(job, header.as_ref(), &saved)?),
        _ => None,
    };
    Ok(Work::Advance(Box::new(Begun {
        position: saved.position,
        flight: saved.flight,
        board: opened.map(|opened| opened.board),
        overwritten,
    })))
}

/// The result of this very run, if it is being resumed and its files already hold that.
fn completed(job: &Job<'_>) -> Result<Option<Outcome>> {
    let (Some(anchor), Some(receipt), true) = (&job.files.anchor, job.receipt(None), job.run.resume) else {
        return Ok(None);
    };
    if !anchor.exists() || job.run.stats.as_ref().is_some_and(|stats| !stats.exists()) {
        return Ok(None);
    }
    let Some(target) = job.target.as_ref().filter(|target| target.format.kind == Kind::Board) else {
        let label = system::label(anchor).and_then(|label| serde_json::from_slice::<Label>(&label).ok());
        return Ok(label
            .filter(|label| label.job == receipt.job && Some(label.stamp) == stamp(anchor))
            .map(|label| label.outcome));
    };
    let read = || {
        let opened = Input::file(anchor).codec(target.codec.clone()).open(
            &job.storage,
            job.run.memory,
            &job.files.scratch,
        )?;
        let Some(made_by) =
            opened.header.and_then(|header| header.made_by).filter(|made_by| made_by.job == receipt.job)
        else {
            return Ok(None);
        };
        Ok(Some(Outcome {
            info: opened.board.info,
            summary: job.summarise(&opened.board)?,
            period: made_by.period,
        }))
    };
    read().or_else(
        |error: Error| {
            if job.force && error.kind() != ErrorKind::Interrupted { Ok(None) } else { Err(error) }
        },
    )
}

fn begin(job: &Job<'_>, opened: Opened, written: &[&Path], end: u64) -> Result<Work> {
    let run = job.run;
    let info = opened.board.info;
    let exists = |path: &Path| {
        Error::refused(format!("{} already exists; give --force to replace it", path.display()))
    };
    // A file that may be this run's own, but cannot say so, is compared with the result instead.
    let is_board = |path: &Path| {
        job.target
            .as_ref()
            .is_some_and(|target| target.file() == Some(path) && target.format.kind == Kind::Board)
    };
    let may_be_ours = |path: &Path| run.resume && !is_board(path);
    if let Some(path) = written[usize::from(run.in_place)..]
        .iter()
        .find(|path| path.exists() && !job.force && !may_be_ours(path))
    {
        return Err(exists(path));
    }
    if let (Some(every), Some(output), false) = (run.keep_every, written.first(), job.force || run.resume) {
        let numbers = (info.generation / every + 1..=end / every).take(100_000);
        if let Some(path) =
            numbers.map(|number| snapshot(output, number * every, end)).find(|path| path.exists())
        {
            return Err(exists(&path));
        }
    }
    job.files.clear(&job.storage)?;
    let overwritten = opened.container.filter(|container| {
        run.in_place
            && container.length().is_some()
            && info.edges != Edges::Grow
            && in_place::can_overwrite(opened.format)
    });
    let home = if overwritten.is_some() { Home::InPlace(opened.header) } else { Home::Input };
    let position = Position { info, is_trimmed: opened.is_trimmed, home, end, ledger: Default::default() };
    Ok(Work::Advance(Box::new(Begun { position, flight: None, board: Some(opened.board), overwritten })))
}
