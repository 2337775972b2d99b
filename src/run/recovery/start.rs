//! Starting a run: finding out how much of it an earlier run has done.

use super::checkpointer::Checkpointer;
use super::claim::Claim;
use super::copying::Copying;
use super::existing::{check_way_is_clear, first_lacking, own_result};
use super::heartbeat::Heartbeat;
use super::in_place::InPlace;
use super::machine::Recovery;
use super::names::{Named, check_lengths};
use super::options::{FileOptions, ScratchOptions};
use super::origin::Origin;
use super::overwritten::InPlaceBoard;
use super::publisher::{OutputRole, Publisher, not_ours};
use super::request::RunIdentity;
use super::snapshots::Finding;
use super::state::{BoardLocation, Resumed, Saved, Status};
use super::store::Store;
use crate::base::{Edges, Error, Result};
use crate::run::engine::{Goal, Outcome, Position, Watch};
use crate::store::board::Context;
use crate::store::format::{Input, MadeBy, OutputPath, ResolvedOutput};
use std::sync::Arc;

/// A run that has taken charge of its files.
pub(crate) struct Start {
    /// The run's goal, with all that it left to the defaults decided.
    pub goal: Goal,
    pub recovery: Recovery,
    pub store: Box<dyn Store>,
    pub resumed_from: Option<Resumed>,
    /// The listener that tells others how the run is going, if it writes a file.
    pub heartbeat: Option<Arc<Heartbeat>>,
}

/// The work that is left when a run starts.
pub(crate) enum Remaining {
    /// Nothing, since the outputs already hold this outcome.
    Nothing(Outcome),
    Publishing(Outcome),
    Advancing(Position),
}

/// Takes charge of a run's files, opens its input, and finds out what is left to do. `ranks` is the number of MPI
/// ranks, if the run is such a job.
pub(crate) fn start(
    input: &Input,
    mut goal: Goal,
    options: &FileOptions,
    scratch: &ScratchOptions,
    ranks: Option<u64>,
    context: &Context,
) -> Result<(Start, Remaining)> {
    let named = Named::by(input, options)?;
    let can_checkpoint = options.checkpoint_obstacle(input)?.is_none();
    let (claim, mut checkpoint) = Claim::take(&named, options, scratch, can_checkpoint)?;
    let origin = Origin::find(input, &claim, checkpoint.as_ref(), options, context)?;
    let first = origin.board.info;
    let position = Position::first(first, goal.generations)?;
    let output = origin.output(input, options, &named)?;
    let encoding = output.as_ref().map(|output| &output.encoding);

    if let Some(checkpoint) = &checkpoint {
        checkpoint.request.fill_in(&mut goal);
    }
    if let Some(encoding) = encoding
        && goal.region.is_some()
        && first.edges == Edges::Grow
    {
        goal.on_plane.get_or_insert(encoding.format.holds_plane(&first.after(goal.generations)));
    }
    let is_resumable = can_checkpoint && origin.identity.is_some();
    let mut request = RunIdentity::new(origin.identity.unwrap_or_default(), first, &goal, options, encoding)
        .with_pastes_of(input)?;
    let mut length_note = None;
    if let Some(checkpoint) = &mut checkpoint {
        length_note = claim.fit_checkpoint(checkpoint, &request, &goal, options.resume)?;
        request.first_length = checkpoint.request.first_length;
    }

    let location =
        checkpoint.as_ref().map_or(origin.location, |checkpoint| checkpoint.saved.location.clone());
    let (store, role) = choose_store(&location, output.as_ref(), options, &goal, ranks);
    let publisher = Publisher {
        output,
        stats: named.stats.clone(),
        census: named.census.clone(),
        snapshot_every: goal.snapshot_every,
        force: options.force || checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.force),
        role,
        is_repeat: false,
        run: is_resumable.then(|| request.clone()),
        first_generation: first.generation,
        last_generation: position.end,
    };
    named.check_snapshots(&publisher)?;
    let command = options.resume_command.clone().filter(|_| can_checkpoint);
    let heartbeat = claim.main_lock().map(|lock| Arc::new(Heartbeat::new(lock, command)));
    let checkpointer = match heartbeat.clone().filter(|_| is_resumable) {
        Some(heartbeat) => Checkpointer::new(request, &claim.files, options, publisher.force, heartbeat)?,
        None => None,
    };
    check_lengths(&publisher, checkpointer.as_ref())?;

    let resume_command = options.resume_command.clone();
    let mut recovery = Recovery {
        location,
        publisher,
        checkpointer,
        resume_command,
        ..Recovery::new(origin.board, claim, scratch, context)
    };
    recovery.scratch.made_by =
        recovery.publisher.run.as_ref().map(|run| MadeBy { run: run.scratch_hash(), period: None });
    let (resumed_from, remaining) = match checkpoint {
        Some(checkpoint) => resume(&mut recovery, &*store, checkpoint.saved)?,
        None => begin(&mut recovery, &*store, position, &goal, options)?,
    };
    if let Some(note) = length_note {
        recovery.notes.push(note);
        // The old checkpoint may name a pass that has been given up, and whose file is about to be used again.
        recovery.save_again()?;
    }
    Ok((Start { goal, recovery, store, resumed_from, heartbeat }, remaining))
}

fn choose_store(
    location: &BoardLocation,
    output: Option<&ResolvedOutput>,
    options: &FileOptions,
    goal: &Goal,
    ranks: Option<u64>,
) -> (Box<dyn Store>, OutputRole) {
    match (ranks, location, output) {
        #[cfg(feature = "mpi")]
        (Some(ranks), ..) => (Box::new(super::rank_bands::RankBands { ranks }), OutputRole::New),
        (
            _,
            BoardLocation::InPlace(header),
            Some(ResolvedOutput { path: OutputPath::File(path), encoding }),
        ) => {
            let board =
                InPlaceBoard { path: path.clone(), encoding: encoding.clone(), header: header.clone() };
            (
                Box::new(InPlace::new(board, options.resume_command.clone(), goal.generations)),
                OutputRole::Overwritten,
            )
        }
        _ if options.in_place => (Box::new(Copying), OutputRole::ReplacesInput),
        _ => (Box::new(Copying), OutputRole::New),
    }
}

/// Takes up a checkpoint. Scratch boards, the partial output and the statistics are checked later, as they are opened.
fn resume(
    recovery: &mut Recovery,
    store: &dyn Store,
    mut saved: Saved,
) -> Result<(Option<Resumed>, Remaining)> {
    let checked = store.check_saved(recovery, &mut saved).and_then(|()| match saved.status {
        Status::Finished(_) => recovery.adopt_finished_files(&saved.evidence.stamps),
        _ => Ok(()),
    });
    checked.map_err(|error| recovery.with_remedy(store, error))?;
    recovery.claim.begin_work(&recovery.context.storage)?;

    let place = saved.place();
    let remaining = match &saved.status {
        Status::Finished(outcome) => Remaining::Publishing(outcome.clone()),
        Status::InPass(_) | Status::BetweenPasses => Remaining::Advancing(saved.position.clone()),
    };
    recovery.evidence = saved.evidence.clone();
    recovery.saved = Some(saved);
    Ok((Some(place), remaining))
}

/// Starts a run that has no checkpoint, unless it is being resumed and is complete.
fn begin(
    recovery: &mut Recovery,
    store: &dyn Store,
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
    check_way_is_clear(publisher, options, context)?;
    claim.clear(&context.storage)?;
    claim.begin_work(&context.storage)?;
    recovery.check_room_for_outputs(goal, position.info).map_err(|error| recovery.abandon(store, error))?;
    if goal.longest_period.is_some() && !recovery.input.is_one_shot() {
        position.stats.watch = Watch::THINNEST;
    }
    Ok((None, Remaining::Advancing(position)))
}
