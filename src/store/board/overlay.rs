//! Cells that are pasted on others as those go by, as rows or as spans.

use crate::base::{Error, Point, Region, Result, Size, bits, cut, overlap};
use crate::step::rows::{Loan, RowReader, RowSource, RowsMut};
use crate::step::sparse::{Emit, Spans};
use std::ops::Range;
use std::sync::Arc;

/// How a pasted pattern is combined with the cells under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_mode)]
#[non_exhaustive]
pub enum PasteMode {
    /// The pattern's live cells are added.
    #[default]
    Or,
    /// The pattern's live cells invert those under them.
    Xor,
    /// The pattern's whole rectangle replaces what is there.
    Copy,
}

fn unknown_mode(text: &str) -> Error {
    Error::usage(format!("unknown way to paste `{text}`; use or, xor or copy"))
}

/// A row, and a run of its columns.
pub(super) type OverlaySpan = (i64, Range<i64>);

pub(super) struct Overlay {
    /// The pattern's live cells, in order of rows. The spans do not overlap.
    pub spans: Vec<OverlaySpan>,
    /// Whether the spans invert cells, rather than make them alive.
    pub inverts: bool,
    /// The regions in which all cells die first. They do not overlap.
    pub cleared: Vec<Region>,
}

impl Overlay {
    pub fn moved_by(mut self, offset: Point) -> Self {
        for (y, columns) in &mut self.spans {
            *y += offset.y;
            *columns = columns.start + offset.x..columns.end + offset.x;
        }
        self.cleared.iter_mut().for_each(|region| *region = region.moved_by(offset));
        self
    }

    fn spans_in(&self, rows: &Range<i64>) -> &[OverlaySpan] {
        let [start, end] = [rows.start, rows.end].map(|row| self.spans.partition_point(|(y, _)| *y < row));
        &self.spans[start..end]
    }

    fn cleared_in(&self, rows: Range<i64>) -> impl Iterator<Item = Range<i64>> {
        let regions = self.cleared.iter().filter(move |region| !overlap(&region.rows(), &rows).is_empty());
        regions.map(|region| region.columns())
    }

    fn touches(&self, rows: Range<i64>) -> bool {
        !self.spans_in(&rows).is_empty() || self.cleared_in(rows).next().is_some()
    }

    /// Applies the overlay to `columns` of row `y`, which start at bit `at` of `words`.
    fn apply(&self, y: i64, columns: &Range<i64>, words: &mut [u64], at: usize) {
        let run = |span: &Range<i64>| {
            let span = overlap(span, columns);
            at + (span.start - columns.start) as usize..at + (span.end - columns.start) as usize
        };
        self.cleared_in(y..y + 1).for_each(|span| bits::fill(words, run(&span), false));
        for (_, span) in self.spans_in(&(y..y + 1)) {
            if self.inverts { bits::flip(words, run(span)) } else { bits::fill(words, run(span), true) }
        }
    }

    /// Gives the spans of row `y`, which were `below` before.
    fn combine(&self, y: i64, below: &[Range<i64>], emit: Emit<'_>) -> Result<()> {
        let own = self.spans_in(&(y..y + 1)).iter().map(|(_, span)| span.clone());
        let layers = [below.to_vec(), own.collect(), self.cleared_in(y..y + 1).collect()];
        let mut ends = Vec::new();
        for (layer, spans) in layers.iter().enumerate() {
            ends.extend(spans.iter().flat_map(|span| [(span.start, layer), (span.end, layer)]));
        }
        ends.sort_unstable();
        let mut is_inside = [false; 3];
        for pair in ends.windows(2) {
            let [(start, layer), (end, _)] = [pair[0], pair[1]];
            is_inside[layer] ^= true;
            let [was_alive, is_own, is_cleared] = is_inside;
            let is_left = was_alive && !is_cleared;
            let is_alive = if self.inverts { is_left != is_own } else { is_left || is_own };
            if is_alive && start < end {
                emit(y, start..end)?;
            }
        }
        Ok(())
    }
}

/// A source of rows with an overlay on it, which is measured from the top-left cell.
pub(super) struct OverlaidRows {
    pub below: Arc<dyn RowSource>,
    pub overlay: Overlay,
}

impl RowSource for OverlaidRows {
    fn size(&self) -> Size {
        self.below.size()
    }

    fn block_rows(&self) -> u64 {
        self.below.block_rows()
    }

    fn is_one_shot(&self) -> bool {
        self.below.is_one_shot()
    }

    fn rows_present(&self) -> u64 {
        self.below.rows_present()
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        Ok(Box::new(OverlaidReader { source: self, below: self.below.open(rows)? }))
    }
}

struct OverlaidReader<'a> {
    source: &'a OverlaidRows,
    below: Box<dyn RowReader + 'a>,
}

impl RowReader for OverlaidReader<'_> {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        let overlay = &self.source.overlay;
        let height = rows.height();
        self.below.read(x, y, rows.part(0..height))?;
        if !overlay.touches(y as i64..y as i64 + height as i64) {
            return Ok(());
        }
        let width = self.source.size().width;
        for lap in cut(x as i64..x as i64 + rows.width() as i64, width) {
            let left = lap.start % width as i64;
            let columns = left..left + (lap.end - lap.start);
            for (y, words) in (y as i64..).zip(rows.iter_mut()) {
                overlay.apply(y, &columns, words, lap.start as usize - x as usize);
            }
        }
        Ok(())
    }

    fn lend(&self, rows: Range<u64>) -> Result<Option<Box<dyn Loan + '_>>> {
        if self.source.overlay.touches(rows.start as i64..rows.end as i64) {
            Ok(None)
        } else {
            self.below.lend(rows)
        }
    }

    fn is_ready(&self, y: u64) -> bool {
        self.below.is_ready(y)
    }
}

/// Spans with an overlay on them, which is in their coordinates.
pub(super) struct OverlaidSpans {
    pub below: Arc<dyn Spans>,
    pub overlay: Overlay,
}

impl Spans for OverlaidSpans {
    fn each(&self, wanted: Region, emit: Emit<'_>) -> Result<()> {
        let overlay = &self.overlay;
        // Gives one row, and then those that have only the overlay's cells, down to the next.
        let mut flush = |y: i64, below: &[Range<i64>], next: i64| {
            if overlay.touches(y..y + 1) {
                overlay.combine(y, below, emit)?;
            } else {
                below.iter().try_for_each(|span| emit(y, span.clone()))?;
            }
            overlay.spans_in(&(y + 1..next)).iter().try_for_each(|(y, span)| emit(*y, span.clone()))
        };
        let mut row = i64::MIN;
        let mut spans = Vec::new();
        self.below.each(wanted, &mut |y, span| {
            if y != row {
                flush(row, &spans, y)?;
                row = y;
                spans.clear();
            }
            spans.push(span);
            Ok(())
        })?;
        flush(row, &spans, i64::MAX)
    }
}
