//! Outputs that exist before a run starts: they are its own, or they are in its way.

use super::files::{WorkingFiles, snapshot_name};
use super::options::FileOptions;
use super::publisher::Publisher;
use super::state::{MadeByAttribute, Stamp};
use crate::board::Context;
use crate::engine::{Goal, Outcome};
use crate::error::{ErrorKind, Result};
use crate::format::{Input, Kind, MadeBy, Opened};
use crate::storage::system;
use std::path::{Path, PathBuf};

/// The most snapshots whose names are looked at before a run. Later ones are refused when they are made.
const MOST_SNAPSHOTS_CHECKED: usize = 100_000;

/// The result of this very run, if its files hold that already.
pub(super) fn completed(
    publisher: &Publisher,
    files: &WorkingFiles,
    context: &Context,
) -> Result<Option<Outcome>> {
    let (Some(path), Some(run)) = (&files.main_output, &publisher.run) else { return Ok(None) };
    if !path.exists() || publisher.stats.as_ref().is_some_and(|stats| !stats.exists()) {
        return Ok(None);
    }
    let Some(output) = publisher.output.as_ref().filter(|output| output.encoding.format.kind == Kind::Board)
    else {
        let attribute = system::label(path).and_then(|bytes| MadeByAttribute::parse(&bytes));
        let is_ours =
            |attribute: &MadeByAttribute| attribute.run == *run && Some(attribute.stamp) == Stamp::of(path);
        return Ok(attribute.filter(is_ours).map(|attribute| attribute.outcome));
    };
    let board = Input::file(path).codec(output.encoding.codec.clone());
    match read_if_made_by(run, &board, files, context) {
        // A damaged board is one more that may be replaced.
        Err(error) if publisher.force && error.kind() != ErrorKind::Interrupted => Ok(None),
        result => result,
    }
}

fn read_if_made_by(
    run: &str,
    board: &Input,
    files: &WorkingFiles,
    context: &Context,
) -> Result<Option<Outcome>> {
    let Opened { board, header, .. } = board.open(context, &files.scratch)?;
    let made_by = header.and_then(|header| header.made_by).filter(|made_by| made_by.run == run);
    let Some(MadeBy { period, .. }) = made_by else { return Ok(None) };
    Ok(Some(Outcome { info: board.info, summary: board.summarise(context, &|_| {})?, period }))
}

/// A file that the run would have to replace, and may not.
///
/// When resuming, a file that cannot say what made it may be this run's own. It is compared with the result
/// instead, when that is published.
pub(super) fn first_in_the_way(publisher: &Publisher, goal: &Goal, options: &FileOptions) -> Option<PathBuf> {
    if publisher.force {
        return None;
    }
    let is_board = publisher.output.as_ref().is_some_and(|output| output.encoding.format.kind == Kind::Board);
    let output = publisher.output_file().filter(|_| !options.in_place && (is_board || !options.resume));
    let mut names: Vec<PathBuf> = output.into_iter().map(Path::to_owned).collect();
    if !options.resume {
        names.extend(publisher.stats.clone());
        if let (Some(every), Some(output)) = (goal.snapshot_every, publisher.output_file()) {
            let last = publisher.last_generation;
            let numbers =
                (publisher.first_generation / every + 1..=last / every).take(MOST_SNAPSHOTS_CHECKED);
            names.extend(numbers.map(|number| snapshot_name(output, number * every, last)));
        }
    }
    names.into_iter().find(|path| path.exists())
}
