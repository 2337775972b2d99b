//! What the user has said about a run's files.

use crate::base::{Error, Message, Result, Setting, reject_if, say};
use crate::run::engine::Goal;
use crate::store::codec::RowCodec;
use crate::store::format::{Encoding, Format, Input, Output, Recipient, ResolvedOutput, Source};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// Where a run writes its statistics. A path converts into [`File`](Self::File).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatsOutput {
    /// A CSV file, which appears whole when the run ends.
    File(PathBuf),
    /// Standard output. The run then has no checkpoints.
    Stdout,
}

impl<P: Into<PathBuf>> From<P> for StatsOutput {
    fn from(path: P) -> Self {
        Self::File(path.into())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FileOptions {
    pub output: Option<Output>,
    /// Whether the result replaces the input.
    pub in_place: bool,
    pub stats: Option<StatsOutput>,
    /// The CSV file for the objects of the last board.
    pub census: Option<PathBuf>,
    /// Whether existing outputs may be replaced.
    pub force: bool,
    pub resume: bool,
    /// Whether a checkpoint is discarded.
    pub restart: bool,
    pub checkpoint_every: Option<Duration>,
    /// Whether the user chose the time between checkpoints, and so expects to get them.
    pub expects_checkpoints: bool,
    /// The command that errors offer to someone who finds the run unfinished.
    pub resume_command: Option<String>,
}

impl Default for FileOptions {
    fn default() -> Self {
        Self {
            output: None,
            in_place: false,
            stats: None,
            census: None,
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
        reject_if!(
            self.in_place && self.output.is_some(),
            InPlace " writes over the input, so it cannot go with " Output
        );
        reject_if!(
            self.in_place && goal.region.is_some(),
            InPlace " would lose the cells outside " Region; "write them to another file with " Output
        );
        reject_if!(
            self.in_place && goal.longest_period.is_some(),
            UntilStable " goes back to where a cycle began, which " InPlace " has overwritten"; "use " Output
        );
        reject_if!(
            self.resume && self.restart,
            Resume " continues a checkpoint and " Restart " discards it"; "give only one"
        );
        reject_if!(self.pipes_stats() && is_piped, "the statistics and the board cannot both go to a pipe");
        reject_if!(
            self.pipes_stats() && self.in_place,
            InPlace " needs " Stats " to be a file, so that an interrupted run can add to it"
        );
        reject_if!(
            self.recipient().is_some() && goal.snapshot_every.is_some(),
            KeepEvery " needs the output to be a file, not memory or a sink"
        );
        reject_if!(self.in_place && !has_file, InPlace " needs a file to write over");
        reject_if!(
            goal.snapshot_every.is_some() && self.output.is_none() && !self.in_place,
            KeepEvery " names its snapshots after the output"; "give " Output
        );
        reject_if!(
            goal.snapshot_every.is_some() && is_piped,
            KeepEvery " names its snapshots after the output, so that cannot be a pipe"
        );
        reject_if!(
            self.restart && !self.writes_file()?,
            Restart " discards the checkpoint beside a file, but this run writes none"; "give " Output
        );
        let setting = if self.resume { Setting::Resume } else { Setting::CheckpointEvery };
        match self.checkpoint_obstacle(input)? {
            Some(obstacle) if self.resume || self.expects_checkpoints => Err(Error::usage(say![
                (setting) " needs checkpoints, and this run can have none: " (obstacle)
            ])),
            _ => Ok(()),
        }
    }

    /// Returns why a run can have no checkpoints, and what would give it them, if that is so.
    pub(super) fn checkpoint_obstacle(&self, input: &Input) -> Result<Option<Message>> {
        Ok(Some(if self.recipient().is_some() {
            say!["its output is memory or a sink"; "make " Output " a file"]
        } else if self.pipes_output()? {
            say!["its output is a pipe"; "make " Output " a file"]
        } else if self.pipes_stats() {
            say!["its statistics go to a pipe"; "make " Stats " a file"]
        } else if !self.writes_file()? {
            say!["it writes no file"; "give " Output " or " Stats]
        } else if input.is_pipe() || matches!(input.source, Source::Open(..)) {
            say!["its input cannot be read again"; "save that as a file first"]
        } else {
            return Ok(None);
        }))
    }

    pub fn stats_file(&self) -> Option<&Path> {
        if let Some(StatsOutput::File(path)) = &self.stats { Some(path) } else { None }
    }

    pub fn pipes_stats(&self) -> bool {
        self.stats == Some(StatsOutput::Stdout)
    }

    fn pipes_output(&self) -> Result<bool> {
        Ok(self.resolved_output()?.is_some_and(|output| output.file().is_none()))
    }

    fn writes_file(&self) -> Result<bool> {
        let has_output_file = self.resolved_output()?.is_some_and(|output| output.file().is_some());
        Ok(has_output_file || self.in_place || self.stats_file().is_some() || self.census.is_some())
    }

    /// Returns whether the last board must be stored whole, since `output` is text or there is a census. A checkpoint can
    /// then hold that board while it is counted.
    pub fn needs_last_board(&self, output: Option<&ResolvedOutput>) -> bool {
        self.census.is_some() || output.is_some_and(|output| !output.encoding.format.is_container())
    }

    /// Returns whether the run goes on from a checkpoint, if it finds its own.
    pub fn continues(&self) -> bool {
        (self.resume || self.force) && !self.restart
    }

    pub fn resolved_output(&self) -> Result<Option<ResolvedOutput>> {
        self.output.as_ref().map_or(Ok(None), Output::resolve)
    }

    /// Returns the name of the output's codec, if there is an output and its settings are valid.
    pub fn output_codec_name(&self) -> Option<String> {
        Some(self.resolved_output().ok()??.encoding.codec.name().to_owned())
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
