//! Choosing the row of the table that reads a file. The content decides where it can, and the extension settles doubts.

use super::image::ImageForm;
use super::table::{FORMATS, Fact, Format, Kind};
use super::text::apgcode_file;
use super::unsupported::refuse_text;
use crate::base::{Edges, Error, ErrorKind, Result, Rule, say};
use crate::store::board::Pattern;
use crate::store::format::text::{Diagnostics, ParseState, Sample, TextFile};

/// Returns the kind of container that starts with `head`, or `None` if the file is text. `named` is the format that
/// the user has given, if `is_given`, and otherwise that of the extension.
pub(super) fn container_kind(head: &[u8], named: Option<Kind>, is_given: bool) -> Option<Kind> {
    let told = FORMATS.iter().find(|row| row.blocks.as_ref().is_some_and(|form| (form.is_start)(head)));
    // Even UTF-16 never has three zeros in a row.
    let is_binary = head.windows(3).any(|bytes| bytes == [0; 3]);
    let could_be = |kind: &Kind| match kind {
        Kind::Pbm => head.starts_with(b"P4"),
        _ => kind.is_headerless() || kind.row().blocks.is_some() && (is_given || is_binary),
    };
    told.map(|row| row.kind).filter(|_| !is_given).or(named.filter(could_be))
}

/// Reads a file that is no container. Its format is told from its content, unless that is `given`.
pub(super) fn read_pattern(
    file: TextFile,
    given: Option<Kind>,
    extension: Option<Kind>,
) -> Result<(Kind, Pattern, ParseState)> {
    let mut text = file.open()?;
    let head = text.available()?;
    let images = FORMATS.iter().filter_map(|row| Some((row.kind, row.image.as_ref()?)));
    let is_it = |(kind, form): &(Kind, &ImageForm)| {
        given.map_or_else(|| (form.is_start)(head), |given| given == *kind)
    };
    let Some((kind, form)) = images.into_iter().find(is_it) else { return read_text(file, given, extension) };
    let mut state = ParseState::new(file, Diagnostics::default())?;
    Ok((kind, form.read(&mut state)?, state))
}

/// Repairs a text file, tells its format unless that is `given`, and parses it. A lone apgcode is read under any
/// format.
fn read_text(
    file: TextFile,
    given: Option<Kind>,
    extension: Option<Kind>,
) -> Result<(Kind, Pattern, ParseState)> {
    let mut diagnostics = Diagnostics::default();
    let file = file.repaired(&mut diagnostics)?;
    let sample = Sample::of(&mut file.open()?)?;
    let kind = given.map_or_else(|| text_kind(&sample, extension), Ok)?;

    let mut state = ParseState::new(file, diagnostics)?;
    let pattern = match &kind.row().text {
        Some(form) if !apgcode_file::is_like(&sample) => (form.read)(&mut state, &sample),
        _ => apgcode_file::read(&mut state),
    };
    let pattern = pattern.map_err(|error| with_advice(error, kind, &state.file, &sample))?;
    let comments = &state.text.comments;
    if comments.is_cut() || !comments.is_empty() && !kind.keeps(Fact::Remarks) {
        state.diagnostics.leave_out("its comments");
    }
    if pattern.info.rule != Rule::LIFE && !kind.keeps(Fact::History) {
        state.diagnostics.leave_out("its rule");
    }
    Ok((kind, pattern, state))
}

/// Adds to the error in reading a text as `kind` the advice to name another format, if the text can be read as that.
fn with_advice(error: Error, kind: Kind, file: &TextFile, sample: &Sample) -> Error {
    let can_be_read_as = |other: Kind| -> Result<bool> {
        let Some(form) = &other.row().text else { return Ok(false) };
        let pattern = (form.read)(&mut ParseState::new(file.clone(), Diagnostics::default())?, sample)?;
        Ok(!pattern.bounds.size.is_empty())
    };
    let is_grid = matches!(kind, Kind::Grid(_));
    // Life 1.05 is drawn, and would take a row that starts with `#` for a comment.
    let has_numbers = sample.is_made_of("0123456789+-.eE,;\" \t");
    let others = [
        (Kind::Plaintext, "if it is a pattern whose rows may be short or blank", is_grid),
        (Kind::Lif, "if each line is the x and y of a live cell", is_grid && has_numbers),
        (Kind::Grid(None), "if it is a grid of cells", !is_grid),
    ];
    let works = |(other, _, is_likely): &(Kind, &str, bool)| {
        error.kind() == ErrorKind::Data && *is_likely && can_be_read_as(*other).unwrap_or(false)
    };
    match others.into_iter().find(works) {
        Some((kind, case, _)) => {
            error.followed_by(say!["; {case}, set " InputFormat " to " (Format { kind, gzip: false })])
        }
        None => error,
    }
}

fn text_kind(sample: &Sample, extension: Option<Kind>) -> Result<Kind> {
    refuse_text(sample)?;
    if let Some(row) = FORMATS.iter().find(|row| row.text.as_ref().is_some_and(|form| (form.is_like)(sample)))
    {
        return Ok(row.kind);
    }
    let is_pattern_format =
        |kind: &Kind| kind.row().text.is_some() && kind.row().edges.contains(&Edges::Grow);
    Ok(match extension.filter(is_pattern_format) {
        Some(_) if sample.is_made_of(".Oo*Xx") => Kind::Plaintext,
        // A size may come first.
        Some(_) if sample.rows().take(3).any(is_only_for_grids) => Kind::Grid(None),
        Some(Kind::Lif) if sample.first_row().is_some_and(|row| row.split_whitespace().count() == 2) => {
            Kind::Lif
        }
        Some(kind) if !sample.is_made_of("01#.,;\" \t") => kind,
        _ => Kind::Grid(None),
    })
}

/// Returns whether a row is in brackets, or is drawn with symbols that no pattern format has.
fn is_only_for_grids(row: &str) -> bool {
    let is_drawn = row.len() > 1 && row.chars().all(|c| "#-_.Oo*Xx".contains(c));
    row.starts_with("[[") || is_drawn && row.contains(['#', '-', '_'])
}
