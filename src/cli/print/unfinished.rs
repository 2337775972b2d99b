//! A run that is going or was stopped, for people and as JSON.

use super::progress::{place_in_words, time_left};
use super::units::{labelled, metric, seconds};
use crate::base::shell_word;
use crate::run::engine::Task;
use crate::run::recovery::{Beat, LastSave, UnfinishedRun};
use crate::store::storage::system::is_same_file;
use serde_json::{Value, json};
use std::path::Path;
use std::time::UNIX_EPOCH;

pub fn summary(run: &UnfinishedRun) -> String {
    let mut lines = vec![("run", format!("{}, with {} unfinished", state(run), run.main_output.display()))];
    if let Some(LastSave { board, .. }) = &run.saved {
        lines.push(("board", format!("{}, {}, with {} edges", board.size, board.rule, board.edges)));
    }
    if let Some(beat) = &run.beat {
        let bound = if beat.may_stop_early { ", or the first repeat" } else { "" };
        lines.push(("reached", place_in_words(beat.generation, beat.task)));
        lines.push(("goal", format!("generation {}{bound}", beat.last_generation)));
        lines.extend(pace(beat).map(|pace| ("pace", pace)));
    }
    lines.push(("saved", last_save(run)));
    let heading = if run.is_running { "if it stops" } else { "to continue" };
    let described =
        |saved: &LastSave| format!("repeat its command, of {} generations, with --resume", saved.generations);
    lines.extend(command(run).or(run.saved.as_ref().map(described)).map(|text| (heading, text)));
    labelled(lines)
}

pub fn fields(run: &UnfinishedRun) -> Value {
    let beat = run.beat.as_ref();
    let saved = run.saved.as_ref().map(|LastSave { place, time, .. }| {
        let time = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        json!({"generation": place.generation, "row": place.row, "time": time})
    });
    json!({
        "state": state(run),
        "generation": beat.map(|beat| beat.generation),
        "row": beat.map(|beat| if let Task::Pass { row, .. } = beat.task { row } else { 0 }),
        "last_generation": beat.map(|beat| beat.last_generation),
        "may_stop_early": beat.map(|beat| beat.may_stop_early),
        "generations_per_second": beat.and_then(|beat| beat.outlook.generations_per_second),
        "seconds_left": beat.and_then(|beat| beat.outlook.seconds_left),
        "saved": saved,
        "command": command(run),
        "notes": [],
    })
}

fn state(run: &UnfinishedRun) -> &'static str {
    if run.is_running { "running" } else { "stopped" }
}

fn pace(beat: &Beat) -> Option<String> {
    let speed = beat.outlook.generations_per_second.map(|pace| match pace {
        1.0.. => metric(pace, " generations a second"),
        _ => format!("{} a generation", seconds(1.0 / pace)),
    });
    let left = time_left(beat.outlook.seconds_left?, beat.may_stop_early);
    Some(speed.map_or(left.clone(), |speed| format!("{speed}, with {left}")))
}

fn last_save(run: &UnfinishedRun) -> String {
    match &run.saved {
        Some(LastSave { place, time, .. }) => format!(
            "{} ago, at {}: generation {}, row {}",
            seconds(time.elapsed().unwrap_or_default().as_secs_f64()),
            humantime::format_rfc3339_seconds((*time).max(UNIX_EPOCH)),
            place.generation,
            place.row
        ),
        None if run.is_running => "nothing yet".into(),
        None => "nothing, so it will start again".into(),
    }
}

/// Returns the command that continues a run, as it can be typed in this process's working folder.
fn command(run: &UnfinishedRun) -> Option<String> {
    let (command, folder) = run.command()?;
    Some(match folder.filter(|folder| !is_same_file(folder, Path::new("."))) {
        Some(folder) => format!("cd {} && {command}", shell_word(folder.as_os_str())),
        None => command.into(),
    })
}
