//! Plaintext `.cells`: a picture in `O` and `.`, whose rows may be short or blank.

use super::grid::is_title;
use super::reader::{Line, Text, quote};
use super::survey::emit_row;
use crate::board::PatternInfo;
use crate::error::Result;
use crate::geometry::Size;
use crate::sparse::Emit;

pub(super) fn parse(text: &mut Text, emit: Emit<'_>) -> Result<PatternInfo> {
    let mut size = Size::default();
    let mut y = 0;
    while let Some(line) = text.line()? {
        let row = line.trimmed();
        if row.starts_with('!') || size.height == 0 && (row.is_empty() || is_title(row)) {
            continue;
        }
        emit_row(y, 0, &read_row(&line)?, emit)?;
        y += 1;
        if !row.is_empty() {
            size = Size::new(size.width.max(row.len() as u64), y as u64);
        }
    }
    Ok(PatternInfo { size: Some(size), ..PatternInfo::default() })
}

/// A row of this format, or of Life 1.05.
pub(super) fn read_row(line: &Line) -> Result<Vec<bool>> {
    let row = line.trimmed();
    match row.matches(|c| !matches!(c, '.' | 'O' | 'o' | '*')).next() {
        Some(bad) => Err(line.error(bad, format_args!("expected `O`, `*` or `.`, but found {}", quote(bad)))),
        None => Ok(row.bytes().map(|cell| cell != b'.').collect()),
    }
}
