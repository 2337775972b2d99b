//! What the user has said about a run's files.

use crate::base::error::{Error, Result, first_fault};
use crate::run::engine::Goal;
use crate::store::codec::RowCodec;
use crate::store::format::{Encoding, Format, Input, Output, Recipient, ResolvedOutput, Source};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone)]
pub(crate) struct FileOptions {
    pub output: Option<Output>,
    /// Whether the result replaces the input.
    pub in_place: bool,
    pub stats: Option<PathBuf>,
    /// Whether the statistics go to standard output instead.
    pub pipes_stats: bool,
    /// Whether existing outputs may be replaced.
    pub force: bool,
    pub resume: bool,
    /// Whether a checkpoint is discarded.
    pub restart: bool,
    pub checkpoint_every: Option<Duration>,
    /// Whether the user chose the time between checkpoints, and so expects to get them.
    pub expects_checkpoints: bool,
    /// What errors offer to someone who finds the run unfinished.
    pub resume_command: Option<String>,
}

impl Default for FileOptions {
    fn default() -> Self {
        Self {
            output: None,
            in_place: false,
            stats: None,
            pipes_stats: false,
            force: false,
            resume: false,
            restart: false,
            checkpoint_every: Some(Duration::from_secs(60)),
            expects_checkpoints: false,
            resume_command: None,
        }
    }
}

impl FileOptions {
    /// Refuses options that contradict each other, the input or the goal.
    pub fn check(&self, input: &Input, goal: &Goal) -> Result<()> {
        let has_file = input.path().is_some_and(|path| path.is_file() || !path.exists());
        let is_piped = self.pipes_output()?;
        first_fault([
            (
                self.in_place && self.output.is_some(),
                "`Run::in_place` writes over the input, so it cannot go with `Run::output`",
            ),
            (
                self.in_place && goal.region.is_some(),
                "`Run::in_place` would lose the cells outside `Run::region`; write them to another file with `Run::output`",
            ),
            (
                self.in_place && goal.longest_period.is_some(),
                "`Run::until_stable` goes back to where a cycle began, which `Run::in_place` has overwritten; use `Run::output`",
            ),
            (
                self.resume && self.restart,
                "`Run::resume` continues a checkpoint and `Run::restart` discards it; give only one",
            ),
            (self.pipes_stats && is_piped, "the statistics and the board cannot both go to a pipe"),
            (
                self.pipes_stats && self.in_place,
                "`Run::in_place` needs `Run::stats` to be a file, so that an interrupted run can add to it",
            ),
            (
                self.recipient().is_some() && goal.snapshot_every.is_some(),
                "`Run::keep_every` needs the output to be a file, not memory or a sink",
            ),
            (self.in_place && !has_file, "`Run::in_place` needs a file to write over"),
            (
                goal.snapshot_every.is_some() && self.output.is_none() && !self.in_place,
                "`Run::keep_every` names its snapshots after the output; give `Run::output`",
            ),
            (
                goal.snapshot_every.is_some() && is_piped,
                "`Run::keep_every` names its snapshots after the output, so that cannot be a pipe",
            ),
            (
                self.restart && !self.writes_file()?,
                "`Run::restart` discards the checkpoint beside a file, but this run writes none; give `Run::output`",
            ),
        ])?;
        let setting = if self.resume { "`Run::resume`" } else { "`Run::checkpoint_every`" };
        match self.checkpoint_obstacle(input)? {
            Some(obstacle) if self.resume || self.expects_checkpoints => Err(Error::usage(format!(
                "{setting} needs checkpoints, and this run can have none: {obstacle}"
            ))),
            _ => Ok(()),
        }
    }

    /// Says why a run can have no checkpoints, and what would give it them, if that is so.
    pub(super) fn checkpoint_obstacle(&self, input: &Input) -> Result<Option<&'static str>> {
        Ok(Some(if self.recipient().is_some() {
            "its output is memory or a sink; make `Run::output` a file"
        } else if self.pipes_output()? {
            "its output is a pipe; make `Run::output` a file"
        } else if self.pipes_stats {
            "its statistics go to a pipe; make `Run::stats` a file"
        } else if !self.writes_file()? {
            "it writes no file; give `Run::output` or `Run::stats`"
        } else if input.is_pipe() || matches!(input.source, Source::Open(..)) {
            "its input cannot be read again; save that as a file first"
        } else {
            return Ok(None);
        }))
    }

    fn pipes_output(&self) -> Result<bool> {
        Ok(self.resolved_output()?.is_some_and(|output| output.file().is_none()))
    }

    fn writes_file(&self) -> Result<bool> {
        let has_output_file = self.resolved_output()?.is_some_and(|output| output.file().is_some());
        Ok(has_output_file || self.in_place || self.stats.is_some())
    }

    /// Whether the run goes on from a checkpoint, if it finds its own.
    pub fn continues(&self) -> bool {
        (self.resume || self.force) && !self.restart
    }

    pub fn resolved_output(&self) -> Result<Option<ResolvedOutput>> {
        self.output.as_ref().map_or(Ok(None), Output::resolve)
    }

    pub fn recipient(&self) -> Option<&Recipient> {
        self.output.as_ref()?.recipient()
    }
}

/// Where and how boards are kept between passes.
#[derive(Clone)]
pub(crate) struct ScratchOptions {
    pub folder: Option<PathBuf>,
    pub codec: Arc<dyn RowCodec>,
}

impl ScratchOptions {
    pub fn encoding(&self) -> Encoding {
        Encoding { format: Format::BOARD, codec: self.codec.clone(), comments: Arc::default() }
    }
}
