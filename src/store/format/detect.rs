//! Choosing the row of the table that reads a file. The content decides where it can, and the extension settles doubts.

use super::table::{FORMATS, Fact, Kind};
use super::text::apgcode_file;
use super::unsupported::refuse_text;
use crate::base::{Edges, Result, Rule};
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

/// Repairs a text file, tells its format unless that is `given`, and parses it. A lone apgcode is read under any
/// format.
pub(super) fn read_text(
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
        Some(form) if !apgcode_file::is_like(&sample) => (form.read)(&mut state, &sample)?,
        _ => apgcode_file::read(&mut state)?,
    };
    let comments = &state.text.comments;
    if comments.is_cut() || !comments.is_empty() && !kind.keeps(Fact::Remarks) {
        state.diagnostics.leave_out("its comments");
    }
    if pattern.info.rule != Rule::LIFE && !kind.keeps(Fact::History) {
        state.diagnostics.leave_out("its rule");
    }
    Ok((kind, pattern, state))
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
        Some(Kind::Lif) if sample.first_row().is_some_and(|row| row.split_whitespace().count() == 2) => {
            Kind::Lif
        }
        Some(kind) if !sample.is_made_of("01#.,;\" \t") => kind,
        _ => Kind::Grid(None),
    })
}
