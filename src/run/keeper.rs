//! The two scratch boards, and keeping the checkpoint true to them.

use super::checkpoint::{Flight, Home, Position};
use super::job::Job;
use super::stats::Stats;
use crate::board::Board;
use crate::error::{Error, Result};
use crate::format::{BlockSink, Container, Format, Input};
use crate::meter::Phase;
use crate::storage::{Storage, WriteBehind};
use std::path::PathBuf;
use std::time::Instant;

pub(super) struct Keeper<'a> {
    job: &'a Job<'a>,
    stats: &'a Stats<'a>,
    /// What the checkpoint names: a position, and whether part of a pass from it.
    saved: Option<(Position, bool)>,
    last_saved: Instant,
}

impl<'a> Keeper<'a> {
    pub fn new(job: &'a Job<'a>, stats: &'a Stats<'a>, position: &Position, has_flight: bool) -> Self {
        Self {
            job,
            stats,
            saved: job.resumed_from.map(|_| (position.clone(), has_flight)),
            last_saved: Instant::now(),
        }
    }

    pub fn is_due(&self) -> bool {
        self.job.run.checkpoint_every.is_some_and(|every| self.last_saved.elapsed() >= every)
    }

    pub fn has_saved(&self, position: &Position) -> bool {
        self.saved.as_ref().is_some_and(|(saved, _)| saved == position)
    }

    /// Between passes: brings the checkpoint up to date if it is due, or names a file that is about to be
    /// reused, and removes the scratch board that is no longer needed.
    pub fn settle(&mut self, position: &mut Position, board: &Board) -> Result<()> {
        let must_save = match &self.saved {
            Some((_, true)) => true,
            Some((saved, false)) => saved != position && (self.is_due() || position.home != Home::Memory),
            None => self.job.checkpoints() && self.is_due() && position.home != Home::Input,
        };
        if must_save {
            self.job.storage.meter.time(Phase::WriteWait, || self.save_board(position, board))?;
        }
        match position.home {
            Home::Scratch(slot) => self
                .job
                .storage
                .meter
                .time(Phase::WriteWait, || self.job.storage.remove(&self.path(1 - slot)?)),
            _ => Ok(()),
        }
    }

    /// Saves a position between passes, with its board if that is only in memory.
    pub fn save_board(&mut self, position: &mut Position, board: &Board) -> Result<()> {
        let job = self.job;
        let slot = self.free_slot(position);
        if position.home == Home::Memory
            && let Some((container, header)) =
                Container::create(Format::BOARD, position.info, &job.run.scratch_codec, None)?
        {
            // This must work when the run has been cancelled.
            let storage = Storage { disk: job.storage.disk.clone(), ..Storage::default() };
            let sink = BlockSink::start(
                container,
                header,
                WriteBehind::file(&storage, &self.path(slot)?, 0, false)?,
            )?;
            job.copy(position.info, &*board.rows(&storage)?, Some(&sink), &storage)?;
            sink.end()?;
            position.home = Home::Scratch(slot);
        }
        self.save(position, None)
    }

    /// Saves a position whose board is in a file, and a pass from it whose rows are synced.
    pub fn save(&mut self, position: &Position, flight: Option<&Flight>) -> Result<()> {
        if let Home::Scratch(slot) = position.home {
            self.job.storage.make_durable(&self.path(slot)?)?;
        }
        self.job.save(self.stats, position, flight.cloned(), None)?;
        (self.saved, self.last_saved) = (Some((position.clone(), flight.is_some())), Instant::now());
        Ok(())
    }

    /// The scratch board that neither the position nor the checkpoint is in.
    pub fn free_slot(&self, position: &Position) -> u8 {
        match (&position.home, &self.saved) {
            (Home::Scratch(slot), _) | (_, Some((Position { home: Home::Scratch(slot), .. }, _))) => 1 - slot,
            _ => 0,
        }
    }

    pub fn path(&self, slot: u8) -> Result<PathBuf> {
        self.job.files.working(&slot.to_string())
    }

    pub fn open(&self, slot: u8, generation: u64) -> Result<Board> {
        let Job { run, storage, files, .. } = self.job;
        let input = Input::file(self.path(slot)?).format(Format::BOARD).codec(run.scratch_codec.clone());
        let board = input.open(storage, run.memory, &files.scratch)?.board;
        if board.info.generation != generation {
            return Err(Error::data(format!(
                "{} is not the board that the checkpoint names; start again with --force",
                input.name()
            )));
        }
        Ok(board)
    }
}
