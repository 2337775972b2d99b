//! Starting a run: finding out how much of it an earlier run has done.

use super::checkpointer::Checkpointer;
use super::claim::Claim;
use super::existing::{check_way_is_clear, first_lacking, own_result};
use super::in_place::check_writable;
use super::machine::Recovery;
use super::names::{Named, check_lengths};
use super::options::{FileOptions, ScratchOptions};
use super::origin::Origin;
use super::publisher::{Publisher, not_ours};
use super::request::Request;
use super::snapshots::Finding;
use super::state::{Checkpoint, Saved, Status};
use crate::base::error::{Error, Result};
use crate::base::geometry::Edges;
use crate::run::engine::{Goal, Outcome, Position, Watch};
use crate::store::board::{BoardInfo, Context, Notes};
use crate::store::format::Input;
use crate::store::storage::through_link;
use serde::Serialize;
use std::path::Path;

/// The place of a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Resumed {
    /// The generation that the unfinished pass started from.
    pub generation: u64,
    /// The rows of that pass that were already done.
    pub row: u64,
}

pub(crate) struct Start {
    /// The goal, with the edges of its region decided.
    pub goal: Goal,
    pub recovery: Recovery,
    /// The input, as it was before any run began on it.
    pub first: BoardInfo,
    pub input_notes: Notes,
    pub resumed_from: Option<Resumed>,
    pub remaining: Remaining,
}

/// What is left to do.
pub(crate) enum Remaining {
    /// The outputs hold this already.
    Nothing(Outcome),
    Publishing(Outcome),
    Advancing(Position),
}

/// Takes charge of a run's files, opens its input, and finds the state that it is in.
pub(crate) fn start(
    input: &Input,
    mut goal: Goal,
    options: &FileOptions,
    scratch: &ScratchOptions,
    context: &Context,
) -> Result<Start> {
    let mut output = options.resolved_output()?;
    let mut named = Named {
        inputs: input.paths().into_iter().map(through_link).collect(),
        output: output.as_ref().and_then(|output| output.file()).map(Path::to_owned),
        stats: options.stats_file().map(through_link),
    };
    if options.in_place {
        named.output = named.inputs.pop();
        named.output.as_deref().map_or(Ok(()), check_writable)?;
    }
    let can_checkpoint = options.checkpoint_obstacle(input)?.is_none();
    let (claim, checkpoint) = Claim::take(&named, options, scratch, can_checkpoint)?;
    if let Some(checkpoint) = &checkpoint {
        checkpoint.request.fill_in(&mut goal);
    }
    let origin = Origin::find(input, &claim, checkpoint.as_ref(), options, context)?;
    let first = origin.board.info;
    let position = Position::first(first, origin.board.is_trimmed, goal.generations)?;
    if let Some(path) = named.output.clone().filter(|_| options.in_place) {
        output = Some(origin.as_output(path, input)?);
    }
    if let Some(output) = &mut output {
        output.encoding.comments = origin.board.comments.clone();
        if goal.region.is_some() && first.edges == Edges::Grow {
            goal.on_plane.get_or_insert(output.encoding.format.holds_plane(&first.after(goal.generations)));
        }
    }

    let is_resumable = can_checkpoint && origin.identity.is_some();
    let encoding = output.as_ref().map(|output| &output.encoding);
    let request = Request::new(origin.identity.unwrap_or_default(), first, &goal, options, encoding)
        .with_pastes_of(input)?;
    let input_notes = origin.board.notes.clone();
    let mut recovery = Recovery::new(origin.board, claim, scratch, context);
    recovery.location = origin.location;
    recovery.resume_command = options.resume_command.clone();
    recovery.publisher = Publisher {
        output,
        stats: named.stats.clone(),
        snapshot_every: goal.snapshot_every,
        force: options.force || checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.force),
        in_place: options.in_place,
        is_repeat: false,
        run: is_resumable.then(|| request.hash()),
        first_generation: first.generation,
        last_generation: position.end,
    };
    prepare(&mut recovery, request, checkpoint.as_ref(), &named, options)?;
    let (resumed_from, remaining) = match checkpoint {
        Some(checkpoint) => resume(&mut recovery, checkpoint.saved)?,
        None => begin(&mut recovery, position, &goal, options)?,
    };
    Ok(Start { goal, recovery, first, input_notes, resumed_from, remaining })
}

/// Gets ready to save checkpoints, and refuses what could fail only later.
fn prepare(
    recovery: &mut Recovery,
    request: Request,
    checkpoint: Option<&Checkpoint>,
    named: &Named,
    options: &FileOptions,
) -> Result<()> {
    let Recovery { claim, publisher, checkpointer, scratch, .. } = recovery;
    checkpoint.map_or(Ok(()), |checkpoint| claim.check_request(&request, checkpoint))?;
    named.check_snapshots(publisher)?;
    if publisher.run.is_some() {
        *checkpointer = Checkpointer::new(request, &claim.files, options, publisher.force)?;
    }
    scratch.made_by = publisher.made_by(None);
    check_lengths(publisher, checkpointer.as_ref())
}

fn resume(recovery: &mut Recovery, saved: Saved) -> Result<(Option<Resumed>, Remaining)> {
    let position = saved.position.clone();
    let from = |generation, row| Some(Resumed { generation, row });
    let remaining = match &saved.status {
        Status::Finished(outcome) => {
            (from(outcome.info.generation, 0), Remaining::Publishing(outcome.clone()))
        }
        Status::InPass(pass) => (from(position.info.generation, pass.row), Remaining::Advancing(position)),
        Status::BetweenPasses => (from(position.info.generation, 0), Remaining::Advancing(position)),
    };
    recovery.take_up(saved).map_err(|error| recovery.with_way_out(error))?;
    recovery.claim.begin_work(&recovery.context.storage)?;
    Ok(remaining)
}

/// Starts a run that has no checkpoint, unless it is being resumed and is complete.
fn begin(
    recovery: &mut Recovery,
    mut position: Position,
    goal: &Goal,
    options: &FileOptions,
) -> Result<(Option<Resumed>, Remaining)> {
    let Recovery { publisher, claim, context, .. } = recovery;
    if options.resume
        && let Some(outcome) = own_result(publisher, context)?
    {
        if options.in_place {
            // What was opened as the input is the result.
            publisher.last_generation = outcome.info.generation;
            publisher.first_generation = outcome.info.generation.saturating_sub(goal.generations);
        }
        match first_lacking(publisher, &outcome, context)? {
            None => {
                return Ok((
                    Some(Resumed { generation: outcome.info.generation, row: 0 }),
                    Remaining::Nothing(outcome),
                ));
            }
            Some((path, _)) if options.in_place => {
                return Err(Error::refused(format!(
                    "this run has finished, but {} is missing or changed, and cannot be made again now that the input is overwritten",
                    path.display()
                )));
            }
            Some((path, Finding::Changed)) if !publisher.force => return Err(not_ours(&path)),
            Some(_) => publisher.is_repeat = true,
        }
    }
    check_way_is_clear(publisher, options)?;
    claim.clear(&context.storage)?;
    claim.begin_work(&context.storage)?;
    recovery.check_room_for_outputs(goal, position.info).map_err(|error| recovery.abandon(error))?;
    if goal.longest_period.is_some() && recovery.can_go_back() {
        position.stats.watch = Watch::Sample;
    }
    if let Some(board) = recovery.in_place_board() {
        recovery.context.storage.adopt(board.path)?;
    }
    Ok((None, Remaining::Advancing(position)))
}
