//! Finding out how a run is going, or where it stopped, from the files that it keeps. Nothing here locks or changes one.

use super::files::checkpoint_of;
use super::heartbeat::{Beat, Outlook};
use super::state::{Checkpoint, Resumed, Status};
use crate::base::{Result, Within};
use crate::run::engine::Task;
use crate::store::board::BoardInfo;
use crate::store::format::half_advanced;
use crate::store::storage::{Lock, LockNote, folder_of, through_link};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A run that has not published its outputs.
pub(crate) struct UnfinishedRun {
    /// The output, or else the file beside which the checkpoint is kept.
    pub main_output: PathBuf,
    pub is_running: bool,
    /// Where a running run is now, or where a stopped one saved last. If it saved nothing, this is where it was last
    /// heard of. It is `None` for a run that has not begun to work.
    pub beat: Option<Beat>,
    pub saved: Option<LastSave>,
}

/// What a run's checkpoint holds, and when it was written.
pub(crate) struct LastSave {
    pub board: BoardInfo,
    pub place: Resumed,
    /// The generations of the whole run.
    pub generations: u64,
    pub time: SystemTime,
}

impl UnfinishedRun {
    /// Returns the run that has `path` as one of its outputs or as its checkpoint, if there is one.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let main_output = main_output_of(path);
        let seen = Lock::look_at(&main_output);
        let checkpoint_path =
            if Checkpoint::is_one(path) { path.into() } else { checkpoint_of(&main_output) };
        let is_running = seen.as_ref().is_some_and(|seen| seen.is_held);
        let mut beat: Option<Beat> = seen.and_then(|seen| serde_json::from_slice(&seen.posted).ok());
        if !Checkpoint::is_one(&checkpoint_path) {
            if let Some(beat) = beat.as_mut().filter(|_| !is_running) {
                // The work that this counts as done is lost.
                beat.outlook.seconds_left = None;
            }
            // A half-advanced board cannot start again, and opening it says so.
            let is_known = is_running || beat.is_some() && !half_advanced::marker(&main_output).exists();
            return Ok(is_known.then_some(Self { main_output, is_running, beat, saved: None }));
        }
        let time =
            checkpoint_path.metadata().and_then(|file| file.modified()).cannot("read", &checkpoint_path)?;
        let checkpoint = Checkpoint::read(&checkpoint_path)?;
        let saved = LastSave {
            board: checkpoint.saved.position.info,
            place: checkpoint.saved.place(),
            generations: checkpoint.request.generations,
            time,
        };
        let beat = beat.filter(|_| is_running).unwrap_or_else(|| checkpoint.as_beat());
        Ok(Some(Self { main_output, is_running, beat: Some(beat), saved: Some(saved) }))
    }

    /// Returns whether `path` is a whole file, and not a run's checkpoint or a board that a run is overwriting.
    pub fn leaves_whole(path: &Path) -> bool {
        path.exists() && !Checkpoint::is_one(path) && !half_advanced::marker(&main_output_of(path)).exists()
    }

    /// Returns the command that continues the run and the folder in which to give it, as far as they are recorded.
    pub fn command(&self) -> Option<(&str, Option<PathBuf>)> {
        let Outlook { command, folder, .. } = &self.beat.as_ref()?.outlook;
        let folder = folder.as_ref().map(|folder| folder_of(&self.main_output).join(folder));
        Some((command.as_ref()?, folder.map(|folder| folder.canonicalize().unwrap_or(folder))))
    }
}

/// Returns the main output of the run that `path` may belong to.
fn main_output_of(path: &Path) -> PathBuf {
    if Checkpoint::is_one(path) {
        return path.with_extension("");
    }
    let output = through_link(path);
    match Lock::look_at(&output).map(|seen| seen.note) {
        Some(LockNote::MainOutput(main_output)) => main_output,
        _ => output,
    }
}

impl Checkpoint {
    fn as_beat(&self) -> Beat {
        let saved = &self.saved;
        let position = &saved.position;
        let task = match (&saved.status, saved.pass_end()) {
            (Status::InPass(pass), Some(to)) => {
                Task::Pass { to, row: pass.row, rows: position.info.frame(pass.k).size.height }
            }
            _ => Task::Advancing,
        };
        Beat {
            generation: saved.place().generation,
            task,
            last_generation: position.end,
            may_stop_early: self.request.longest_period().is_some() && position.stats.period.is_none(),
            outlook: self.outlook.clone(),
        }
    }
}
