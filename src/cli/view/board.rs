//! A board that has been opened, and what the page says of it.

use crate::base::Setting;
use crate::cli::options::ResourceOptions;
use crate::{Format, Input, Region, Result, Run, Scene};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The most lines of a pattern's comments that the page shows.
const MOST_COMMENTS: usize = 40;

/// A board that has been opened. Tabs share it, and each has a fork of its scene.
pub struct ViewedBoard {
    /// The board's number in an address: 0 for the board that was given to the command, and then counting up.
    pub id: u64,
    pub scene: Scene,
    pub about: Value,
}

impl ViewedBoard {
    pub fn open(run: Run, path: Option<&Path>) -> Result<Self> {
        let name = path.and_then(Path::file_name).map_or("soup".into(), |name| name.to_string_lossy());
        Self::named(run, &name)
    }

    /// Opens the bytes of an uploaded file. `name` is only shown, and its extension hints at the format. It
    /// never becomes a path.
    pub fn upload(
        name: &str,
        bytes: &[u8],
        resources: &ResourceOptions,
        watch: impl Fn(Run) -> Run,
    ) -> Result<Self> {
        let name: String = name.chars().take(200).collect();
        let parts: Vec<&str> = name.split('.').collect();
        let format = [2, 1]
            .into_iter()
            .find_map(|count| parts[parts.len().saturating_sub(count)..].join(".").parse::<Format>().ok());
        let suffix = format.map_or(String::new(), |format| format!(".{format}"));
        let mut file = tempfile::Builder::new().prefix("rowlife-").suffix(&suffix).tempfile()?;
        file.write_all(bytes)?;
        let run = watch(resources.run(Input::file(file.path()).called(name.clone())));
        // The whole file is read now, so that no damage shows after it has replaced another board.
        run.execute()?;
        Self::named(run, &name)
    }

    fn named(run: Run, name: &str) -> Result<Self> {
        let mut scene = Scene::open(run)?;
        let notes = scene.input().notes.worded(no_settings);
        let comments: Vec<String> = scene.input().comments.texts().take(MOST_COMMENTS).collect();
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let about = json!({
            "id": id,
            "name": name,
            "comments": comments,
            "notes": notes,
            "generation": scene.generation(),
            "rule": scene.rule().to_string(),
            "edges": scene.edges().to_string(),
            "bounds": scene.bounds(scene.generation())?.to_json(),
            "pattern": scene.follow_pattern(scene.generation())?.filter(|cells| cells.size.cells() > 0).map(Region::to_json),
        });
        Ok(Self { id, scene, about })
    }
}

/// Names no setting, since the user of the page can change none.
pub fn no_settings(_: Setting) -> Option<String> {
    None
}
