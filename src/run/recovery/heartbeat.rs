//! What a run leaves for someone who asks how it is going. Nothing that it does depends on this.
//!
//! About once a second it puts a [`Beat`] in the file of its lock, and each checkpoint has the latest [`Outlook`].

use crate::base::lock;
use crate::run::engine::{Progress, Task};
use crate::store::storage::{Lock, folder_of};
use serde::{Deserialize, Serialize};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(1);

/// How fast a run was going, and how to continue it. Checkpoints store these fields by name.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Outlook {
    pub generations_per_second: Option<f64>,
    pub seconds_left: Option<f64>,
    /// The command line that continues the run.
    pub command: Option<String>,
    /// The folder in which to give that command. A relative path starts from the folder of the main output.
    pub folder: Option<PathBuf>,
}

/// Where a run has got to, which may be beyond its checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Beat {
    pub generation: u64,
    pub task: Task,
    /// The generation that the run is to reach, unless it stops early.
    pub last_generation: u64,
    pub may_stop_early: bool,
    pub outlook: Outlook,
}

/// The writer of a run's beats.
pub(crate) struct Heartbeat {
    lock: Arc<Lock>,
    /// The latest outlook, and the time of the last beat.
    latest: Mutex<(Outlook, Option<Instant>)>,
}

impl Heartbeat {
    /// Creates the heartbeat of a run that has `lock` on its main output, and that `command` would continue.
    pub(super) fn new(lock: Arc<Lock>, command: Option<String>) -> Self {
        let folder = command.as_ref().and_then(|_| working_folder(folder_of(&lock.path)));
        let outlook = Outlook { command, folder, ..Outlook::default() };
        Self { lock, latest: Mutex::new((outlook, None)) }
    }

    pub(super) fn outlook(&self) -> Outlook {
        lock(&self.latest).0.clone()
    }

    /// Takes in the run's progress, and writes a beat if one is due.
    pub fn listen(&self, progress: Progress) {
        let Progress { generation, task, last_generation, may_stop_early, .. } = progress;
        let (outlook, last_beat) = &mut *lock(&self.latest);
        outlook.generations_per_second = progress.generations_per_second;
        outlook.seconds_left = progress.seconds_left;
        if last_beat.is_some_and(|time| time.elapsed() < INTERVAL) {
            return;
        }
        *last_beat = Some(Instant::now());
        let beat = Beat { generation, task, last_generation, may_stop_early, outlook: outlook.clone() };
        self.lock.post(&serde_json::to_vec(&beat).unwrap_or_default());
    }
}

/// Returns the process's working folder, if JSON can name it. If `output_folder` is inside it, the path goes up from
/// there, and so stays true when the two are moved together.
fn working_folder(output_folder: &Path) -> Option<PathBuf> {
    let working = std::env::current_dir().ok()?;
    let folder = match output_folder.canonicalize().ok()?.strip_prefix(&working) {
        Ok(inside) => inside.components().map(|_| Component::ParentDir).collect(),
        Err(_) => working,
    };
    folder.to_str().is_some().then_some(folder)
}
