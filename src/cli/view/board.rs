//! A board that has been opened, and what the page says of it.

use crate::base::wording::without_settings;
use crate::cli::options::ResourceOptions;
use crate::store::format::decode_text;
use crate::{Error, ErrorKind, Format, Input, Region, Result, Run, Scene};
use serde_json::{Value, json};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Tabs share it, and each has a fork of its scene.
pub struct Board {
    /// What an address calls it: 0 for the board that was given to the command, and then counting up.
    pub id: u64,
    pub scene: Scene,
    pub about: Value,
}

impl Board {
    pub fn open(run: Run, path: Option<&Path>) -> Result<Self> {
        let name = path.and_then(Path::file_name).map_or("soup".into(), |name| name.to_string_lossy());
        Self::named(run, path, &name)
    }

    /// The name is only shown, and lends its extension. It never becomes a path.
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
        let run = watch(resources.run(Input::file(file.path())));
        // All of it is read now, so that no damage shows after it has replaced another.
        let board = run.execute().and_then(|_| Self::named(run, Some(file.path()), &name));
        board.map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            _ => Error::data(renamed(&error.to_string(), Some(file.path()), &name)),
        })
    }

    fn named(run: Run, path: Option<&Path>, name: &str) -> Result<Self> {
        let mut scene = Scene::open(run)?;
        let notes: Vec<String> =
            scene.notes().iter().map(|note| renamed(&without_settings(note), path, name)).collect();
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let about = json!({
            "id": id,
            "name": name,
            "comments": path.map(comments).unwrap_or_default(),
            "notes": notes,
            "generation": scene.generation(),
            "rule": scene.rule().to_string(),
            "edges": scene.edges().to_string(),
            "bounds": rectangle(scene.bounds(scene.generation())?),
            "pattern": scene.follow_pattern(scene.generation())?.filter(|cells| cells.size.cells() > 0).map(rectangle),
        });
        Ok(Self { id, scene, about })
    }
}

fn renamed(message: &str, path: Option<&Path>, name: &str) -> String {
    path.map_or_else(|| message.into(), |path| message.replace(&*path.to_string_lossy(), name))
}

/// What the author of a pattern wrote at its top.
fn comments(path: &Path) -> Vec<String> {
    let mut head = Vec::new();
    if path.is_file() {
        // A file that cannot be read has no comments.
        let _ = File::open(path)
            .and_then(decode_text)
            .and_then(|text| text.take(16 << 10).read_to_end(&mut head));
    }
    let text = String::from_utf8_lossy(if head.contains(&0) { &[] } else { &head });
    let comment = |line: &str| {
        ["#C ", "#c ", "#N ", "#O ", "#D ", "!"]
            .iter()
            .find_map(|mark| line.strip_prefix(mark))
            .map(str::trim)
            .map(String::from)
    };
    text.lines().filter_map(comment).take(40).collect()
}

pub fn rectangle(region: Region) -> Value {
    json!({"x": region.x, "y": region.y, "width": region.size.width, "height": region.size.height})
}
