//! Starting a run: finding out how much of it an earlier run has done.

use super::checkpointer::Checkpointer;
use super::claim::Claim;
use super::existing::{completed, first_in_the_way};
use super::in_place::can_overwrite;
use super::machine::Recovery;
use super::options::{FileOptions, ScratchOptions};
use super::publisher::Publisher;
use super::request::{Request, identify};
use super::state::{BoardLocation, Checkpoint, Saved, Status};
use crate::board::{Board, BoardInfo, Context};
use crate::codec::Bits;
use crate::engine::{Goal, Outcome, Position};
use crate::error::{Error, Result};
use crate::format::{
    Encoding, Format, Header, Input, Opened, OutputPath, ResolvedOutput, half_advanced_marker, through_link,
};
use crate::geometry::Edges;
use crate::meter::Phase;
use std::path::PathBuf;
use std::sync::Arc;

/// The place of a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resumed {
    /// The generation that the unfinished pass started from.
    pub generation: u64,
    /// The rows of that pass that were already done.
    pub row: u64,
}

pub(crate) struct Start {
    pub recovery: Recovery,
    /// The input, as it was before any run began on it.
    pub first: BoardInfo,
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
    goal: &Goal,
    options: &FileOptions,
    scratch: &ScratchOptions,
    context: &Context,
) -> Result<Start> {
    let mut output = options.resolved_output()?;
    let overwritten = input.path().filter(|_| options.in_place).map(through_link);
    let output_file = overwritten.as_deref().or_else(|| output.as_ref()?.file());
    let claim = Claim::take(input, output_file, options, scratch, &context.storage)?;
    let origin = Origin::find(input, &claim, options, context)?;
    let first = origin.board.info;
    let position = Position::first(first, origin.is_trimmed, goal.generations)?;
    if let Some(path) = overwritten {
        output = Some(origin.as_output(path, input)?);
    }

    let is_resumable =
        origin.identity.is_some() && output.as_ref().is_none_or(|output| output.file().is_some());
    let encoding = output.as_ref().map(|output| &output.encoding);
    let request = Request::new(origin.identity.unwrap_or_default(), first, goal, options, encoding);
    claim.check_request(&request)?;

    let Claim { files, locks, checkpoint, .. } = claim;
    let force = options.force || checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.force);
    let publisher = Publisher {
        output,
        stats: options.stats.clone(),
        force,
        in_place: options.in_place,
        run: is_resumable.then(|| request.hash()),
        first_generation: first.generation,
        last_generation: position.end,
    };
    let mut recovery = Recovery {
        location: origin.location,
        checkpointer: if is_resumable { Checkpointer::new(request, &files, options, force)? } else { None },
        resume_command: options.resume_command.clone(),
        publisher,
        _locks: locks,
        ..Recovery::new(origin.board, files, scratch, context)
    };
    let (resumed_from, remaining) = match checkpoint {
        Some(checkpoint) => resume(&mut recovery, checkpoint)?,
        None => begin(&recovery, position, goal, options)?,
    };
    Ok(Start { recovery, first, resumed_from, remaining })
}

/// A run's input, as it was before the run began.
struct Origin {
    /// It has no cells if they have been overwritten.
    board: Board,
    is_trimmed: bool,
    /// What a checkpoint knows it by, if there may be one.
    identity: Option<String>,
    format: Option<Format>,
    header: Option<Header>,
    /// Where a new run has its board.
    location: BoardLocation,
}

impl Origin {
    fn find(input: &Input, claim: &Claim, options: &FileOptions, context: &Context) -> Result<Self> {
        if let Some(checkpoint) = &claim.checkpoint
            && options.in_place
            && (claim.is_half_advanced || matches!(checkpoint.saved.status, Status::Finished(_)))
        {
            return Ok(Self::recalled(input, checkpoint));
        }
        let opened = context.meter().time(Phase::Decode, || input.open(context, &claim.files.scratch))?;
        let Opened { board, is_trimmed, format, container, header } = opened;
        let may_checkpoint = options.checkpoint_every.is_some() || options.resume || options.in_place;
        let identity =
            if may_checkpoint && claim.files.main_output.is_some() { identify(input)? } else { None };
        let is_overwritten = options.in_place
            && board.info.edges != Edges::Grow
            && format.is_some_and(can_overwrite)
            && container.is_some_and(|container| container.length().is_some());
        let location =
            if is_overwritten { BoardLocation::InPlace(header.clone()) } else { BoardLocation::Input };
        Ok(Self { board, is_trimmed, identity, format, header, location })
    }

    /// What a checkpoint knows of an input that may be half or wholly replaced by now.
    fn recalled(input: &Input, checkpoint: &Checkpoint) -> Self {
        let location = checkpoint.saved.location.clone();
        let header = if let BoardLocation::InPlace(header) = &location { header.clone() } else { None };
        let format = input.named_format().filter(|_| header.is_none()).unwrap_or(Format::BOARD);
        Self {
            board: Board::without_cells(input.overriding(checkpoint.request.start)),
            is_trimmed: false,
            identity: Some(checkpoint.request.input.clone()),
            format: Some(format),
            header,
            location,
        }
    }

    /// A run in place writes what it read, in the same format and codec.
    fn as_output(&self, path: PathBuf, input: &Input) -> Result<ResolvedOutput> {
        let unknown =
            || Error::usage(format!("cannot tell how to write {} back; give --from", path.display()));
        let format = self.format.ok_or_else(unknown)?;
        let codec = match &self.header {
            Some(header) => header.container(input.codecs())?.codec,
            None => Arc::new(Bits),
        };
        Ok(ResolvedOutput { path: OutputPath::File(path), encoding: Encoding { format, codec } })
    }
}

fn resume(recovery: &mut Recovery, checkpoint: Checkpoint) -> Result<(Option<Resumed>, Remaining)> {
    let Saved { position, location, status, .. } = checkpoint.saved.clone();
    recovery.location = location;
    recovery.saved = Some(checkpoint.saved.clone());
    let row = match status {
        Status::Finished(outcome) => {
            return Ok((
                Some(Resumed { generation: outcome.info.generation, row: 0 }),
                Remaining::Publishing(outcome),
            ));
        }
        Status::InPass(pass) => pass.row,
        Status::BetweenPasses => 0,
    };
    if let Some(board) = recovery.in_place_board()
        && !board.is_that_of(&checkpoint)?
    {
        return Err(Error::refused(format!(
            "{} is not the input that the checkpoint was made from; if it is whole, remove {} and {}",
            board.path.display(),
            recovery.files.checkpoint().unwrap_or_default().display(),
            half_advanced_marker(board.path).display()
        )));
    }
    Ok((Some(Resumed { generation: position.info.generation, row }), Remaining::Advancing(position)))
}

/// Starts a run that has no checkpoint, unless it is being resumed and is complete.
fn begin(
    recovery: &Recovery,
    position: Position,
    goal: &Goal,
    options: &FileOptions,
) -> Result<(Option<Resumed>, Remaining)> {
    let Recovery { publisher, files, context, .. } = recovery;
    if options.resume
        && let Some(outcome) = completed(publisher, files, context)?
    {
        return Ok((
            Some(Resumed { generation: outcome.info.generation, row: 0 }),
            Remaining::Nothing(outcome),
        ));
    }
    if let Some(path) = first_in_the_way(publisher, goal, options) {
        return Err(Error::refused(format!("{} already exists; give --force to replace it", path.display())));
    }
    files.clear(&context.storage)?;
    Ok((None, Remaining::Advancing(position)))
}
