//! Outputs that exist before a run starts: they are its own, or they are in its way.

use super::options::FileOptions;
use super::publisher::{Publisher, not_a_file};
use super::snapshots::Finding;
use super::state::MadeByAttribute;
use crate::base::{Error, ErrorKind, Result, say};
use crate::observe::census::CSV_HEADING;
use crate::run::engine::Outcome;
use crate::store::board::Context;
use crate::store::storage::InFile;
use std::path::{Path, PathBuf};

/// The most snapshots whose names are looked at before a run. Later ones are refused when they are made.
pub(super) const MOST_SNAPSHOTS_CHECKED: usize = 100_000;

/// Returns the result of this very run, if its main output holds that already.
pub(super) fn own_result(publisher: &Publisher, context: &Context) -> Result<Option<Outcome>> {
    let (Some(path), Some(run)) = (publisher.files().pop().filter(|path| path.exists()), &publisher.hash())
    else {
        return Ok(None);
    };
    if !publisher.writes_board() {
        let attribute = MadeByAttribute::of(path).filter(|attribute| attribute.holds(run, path));
        return Ok(attribute.map(|attribute| attribute.outcome));
    }
    match read_if_made_by(run, path, publisher, context) {
        // A damaged board is one more that may be replaced.
        Err(error) if publisher.force && error.kind() != ErrorKind::Interrupted => Ok(None),
        result => result,
    }
}

fn read_if_made_by(
    run: &str,
    path: &Path,
    publisher: &Publisher,
    context: &Context,
) -> Result<Option<Outcome>> {
    match publisher.open_board(path, context)? {
        Some((board, Some(made_by))) if made_by.run == run => Ok(Some(Outcome {
            info: board.info,
            summary: board.summarise(context, &|_| {})?,
            period: made_by.period,
        })),
        _ => Ok(None),
    }
}

/// Returns the first of a finished run's other files that is not known to be as the run left it.
pub(super) fn first_lacking(
    publisher: &Publisher,
    outcome: &Outcome,
    context: &Context,
) -> Result<Option<(PathBuf, Finding)>> {
    let is_ours = |table: &Path| match (MadeByAttribute::of(table), &publisher.hash()) {
        (Some(attribute), Some(run)) => attribute.holds(run, table),
        _ if publisher.census.as_deref() == Some(table) => is_census(table).unwrap_or(false),
        _ => ends_with(table, outcome).unwrap_or(false),
    };
    match publisher.tables().find(|table| !is_ours(table)) {
        Some(table) if table.exists() => Ok(Some((table.into(), Finding::Changed))),
        Some(table) => Ok(Some((table.into(), Finding::Missing))),
        None => {
            publisher.find_snapshot(outcome.info.generation, context, |finding| finding != Finding::Intact)
        }
    }
}

/// Returns whether a file starts as a census does.
fn is_census(path: &Path) -> Result<bool> {
    let file = InFile::open_unmetered(path)?;
    Ok(file.read(0..file.length.min(CSV_HEADING.len() as u64))? == CSV_HEADING.as_bytes())
}

/// Returns whether the last line of a statistics file is that of `outcome`.
fn ends_with(stats: &Path, outcome: &Outcome) -> Result<bool> {
    const LONGEST_LINE: u64 = 1024;
    let file = InFile::open_unmetered(stats)?;
    let tail = file.read(file.length.saturating_sub(LONGEST_LINE)..file.length)?;
    let start = format!("{},{},", outcome.info.generation, outcome.summary.population);
    Ok(String::from_utf8_lossy(&tail).lines().last().is_some_and(|line| line.starts_with(&start)))
}

/// Refuses to start a run that would have to replace a file, and may not.
///
/// When resuming, a file that cannot say what made it may be this run's own. It is compared with the result
/// instead, when that is published.
pub(super) fn check_way_is_clear(
    publisher: &Publisher,
    options: &FileOptions,
    context: &Context,
) -> Result<()> {
    if options.resume && !options.in_place && !publisher.force {
        refuse_other_length(publisher, context)?;
    }
    if let Some(path) = publisher.output_file().filter(|_| options.in_place && options.resume)
        && !publisher.writes_board()
        && !MadeByAttribute::can_be_kept(path)
    {
        return Err(Error::refused(say![
            (path.display())
            " has no checkpoint, and its file system cannot record whether this run has advanced it already";
            "to advance it, leave out " Resume
        ]));
    }
    let is_foreign =
        !options.in_place && !publisher.is_repeat && (publisher.writes_board() || !options.resume);
    let output = publisher.output_file().filter(|_| is_foreign);
    let tables = publisher.tables().filter(|_| !options.resume);
    let refuse = |path: &Path| {
        Err(Error::already_exists(say![(path.display()) " already exists"; "give " Force " to replace it"]))
    };
    if let Some(path) = output.into_iter().chain(tables).find(|path| path.exists() && !publisher.force) {
        return refuse(path);
    }
    for (_, path) in publisher.snapshots(publisher.last_generation).take(MOST_SNAPSHOTS_CHECKED) {
        match path.symlink_metadata() {
            Ok(old) if !old.is_file() => return Err(not_a_file(&path)),
            Ok(_) if !publisher.force && !options.resume => return refuse(&path),
            _ => {}
        }
    }
    Ok(())
}

/// Refuses to resume a run that has finished with another length, and says how to go on from its output.
fn refuse_other_length(publisher: &Publisher, context: &Context) -> Result<()> {
    let Some(path) = publisher.files().pop().filter(|path| path.exists()) else { return Ok(()) };
    let made = match publisher.open_board(path, context)? {
        Some((board, made_by)) => made_by.map(|made_by| (made_by.run, board.info.generation)),
        None => MadeByAttribute::of(path).map(|attribute| (attribute.run, attribute.outcome.info.generation)),
    };
    let Some((run, generation)) = made else { return Ok(()) };
    let is_ours = publisher.made_by_run_to(generation).is_some_and(|ours| ours.run == run);
    if !is_ours || generation == publisher.last_generation {
        return Ok(());
    }
    let mut message =
        say![(path.display()) " is from this run, which has finished at generation {generation}"];
    if generation < publisher.last_generation && publisher.output_file().is_some() {
        let more = publisher.last_generation - generation;
        message = say![(message); "to go on, make it the input of another run, with " Generations " {more}"];
    }
    Err(Error::already_exists(say![(message); "to start again and replace it, give " Force]))
}
