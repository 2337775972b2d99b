//! Ranges of rows or columns.

use std::ops::Range;

/// Returns the most rows, as a power of two, that fit in `bytes`; at least one.
pub(crate) fn rows_within(bytes: u64, row_bytes: u64) -> u64 {
    1 << (bytes / row_bytes.max(1)).max(1).ilog2()
}

/// Splits `rows` at the multiples of `unit`.
pub(crate) fn cut(rows: Range<i64>, unit: u64) -> impl Iterator<Item = Range<i64>> {
    let unit = unit as i64;
    let mut start = rows.start;
    std::iter::from_fn(move || {
        let part = start..rows.end.min(start - start.rem_euclid(unit) + unit);
        start = part.end;
        (!part.is_empty()).then_some(part)
    })
}

/// Returns the rows that are in both ranges. It may be empty, but is never reversed.
pub(crate) fn overlap<T: Ord + Copy>(a: &Range<T>, b: &Range<T>) -> Range<T> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}

/// Returns those of `rows` that lie in `whole`, counted from the start of `whole`.
#[inline(always)]
pub(crate) fn offsets_in(rows: &Range<i64>, whole: &Range<i64>) -> Range<usize> {
    let part = overlap(rows, whole);
    if part.is_empty() {
        0..0
    } else {
        (part.start - whole.start) as usize..(part.end - whole.start) as usize
    }
}
