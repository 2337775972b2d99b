//! A run's input, as it was before the run began.

use super::claim::Claim;
use super::names::Named;
use super::options::FileOptions;
use super::overwritten::can_overwrite;
use super::request::identify;
use super::state::{BoardLocation, Checkpoint, Status};
use crate::base::{Error, Phase, Result, say};
use crate::store::board::{Board, Context, Notes};
use crate::store::codec::Bits;
use crate::store::format::{Encoding, Format, Header, Input, Kind, Opened, OutputPath, ResolvedOutput};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) struct Origin {
    /// The input's board. It has no cells if they have been overwritten.
    pub board: Board,
    /// The text by which a checkpoint knows the input, if there may be a checkpoint.
    pub identity: Option<String>,
    format: Option<Format>,
    header: Option<Header>,
    /// The location of the board in a new run.
    pub location: BoardLocation,
}

impl Origin {
    pub fn find(
        input: &Input,
        claim: &Claim,
        checkpoint: Option<&Checkpoint>,
        options: &FileOptions,
        context: &Context,
    ) -> Result<Self> {
        let may_have_changed = |Checkpoint { saved, .. }: &&Checkpoint| {
            claim.is_half_advanced()
                || saved.evidence.old_rows.is_some()
                || matches!(saved.status, Status::Finished(_))
        };
        if let Some(checkpoint) = checkpoint.filter(may_have_changed)
            && options.in_place
        {
            return Ok(Self::recalled(input, checkpoint));
        }
        let opened = context.meter().time(Phase::Decode, || input.open(context, &claim.files.scratch))?;
        let is_overwritten = options.in_place && can_overwrite(&opened);
        let Opened { board, format, header, .. } = opened;
        if options.in_place {
            check_read_whole(input, &board.notes, format, &claim.files.scratch, context)?;
        }
        let may_checkpoint =
            options.checkpoint_every.is_some() || options.resume || options.in_place || checkpoint.is_some();
        let identity =
            if may_checkpoint && claim.files.main_output.is_some() { identify(input)? } else { None };
        let location =
            if is_overwritten { BoardLocation::InPlace(header.clone()) } else { BoardLocation::Input };
        Ok(Self { board, identity, format, header, location })
    }

    /// Recalls from a checkpoint an input that may be half or wholly replaced by now.
    fn recalled(input: &Input, checkpoint: &Checkpoint) -> Self {
        let location = checkpoint.saved.location.clone();
        let header = if let BoardLocation::InPlace(header) = &location { header.clone() } else { None };
        let format = input.named_format().filter(|_| header.is_none()).unwrap_or(Format::BOARD);
        Self {
            board: Board::without_cells(input.overriding(checkpoint.request.start)),
            identity: Some(checkpoint.request.input.clone()),
            format: Some(format),
            header,
            location,
        }
    }

    /// Returns the run's output, which keeps the input's comments.
    pub fn output(
        &self,
        input: &Input,
        options: &FileOptions,
        named: &Named,
    ) -> Result<Option<ResolvedOutput>> {
        let mut output = match &named.output {
            Some(path) if options.in_place => Some(self.as_output(path.clone(), input)?),
            _ => options.resolved_output()?,
        };
        if let Some(output) = &mut output {
            output.encoding.comments = self.board.comments.clone();
        }
        Ok(output)
    }

    /// Returns the output of a run in place, which writes the format and the codec that it read.
    fn as_output(&self, path: PathBuf, input: &Input) -> Result<ResolvedOutput> {
        let unknown =
            || Error::usage(say!["cannot tell how to write " (path.display()) " back"; "give " InputFormat]);
        let format = self.format.ok_or_else(unknown)?;
        let codec = match &self.header {
            Some(header) => header.container(input.codecs())?.codec,
            None => Arc::new(Bits),
        };
        Ok(ResolvedOutput {
            path: OutputPath::File(path),
            encoding: Encoding { format, codec, comments: Arc::default() },
        })
    }
}

/// Refuses to write over a file that holds more than its board and the comments that are kept.
fn check_read_whole(
    input: &Input,
    notes: &Notes,
    format: Option<Format>,
    scratch: &Path,
    context: &Context,
) -> Result<()> {
    let mut left_out = notes.left_out();
    if format == Some(Format { kind: Kind::Pbm, gzip: true }) {
        // What follows a gzipped bitmap shows only when its last row has been read.
        let board = input.open(context, scratch)?.board;
        board.summarise(context, &|_| {})?;
        left_out = board.notes.left_out();
    }
    left_out.map_or(Ok(()), |part| {
        Err(Error::refused(
            say!["writing over " (input.name()) " would lose {part}"; "use " Output " in place of " InPlace],
        ))
    })
}
