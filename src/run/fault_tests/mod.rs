//! Runs on a disk that fails, and runs whose files someone else changes.

mod failures;
mod meddling;

use crate::store::storage::FaultyDisk;
use crate::{Input, Output, Run, Size, Soup};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;

type Contents = BTreeMap<String, Vec<u8>>;

fn contents(folder: &Path) -> Contents {
    let entries = std::fs::read_dir(folder).unwrap().flatten();
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap()))
        .collect()
}

/// Returns a few blocks, and a few batches.
fn soup(blocks: u64, seed: u64) -> Input {
    Input::soup(Soup::new(Size::new(40, 64 * blocks - 10), 0.4, seed).unwrap())
}

fn stored(input: Input) -> Contents {
    let folder = tempfile::tempdir().unwrap();
    Run::new(input)
        .output(Output::file(folder.path().join("in.board")))
        .checkpoint_every(None)
        .execute()
        .unwrap();
    contents(folder.path())
}

fn folder_with(files: &Contents) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

/// Returns a run that uses `disk`, and saves a checkpoint after each `interval`.
fn on_disk(run: Run, disk: &Arc<FaultyDisk>, interval: Duration) -> Run {
    let mut run = run.checkpoint_every(Some(interval));
    run.settings.disk = disk.clone();
    run
}
