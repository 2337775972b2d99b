//! Pasting one board on another.

use super::context::Context;
use super::overlay::{OverlaidRows, OverlaidSpans, Overlay, OverlaySpan, PasteMode};
use super::{Board, BoardCells, BoardInfo};
use crate::base::{Edges, Error, FURTHEST_PLACEMENT, Point, Region, Result, cut, say};
use crate::step::sparse::{Extent, Spans};
use std::ops::Range;
use std::sync::Arc;

impl Board {
    /// Returns the board with `pattern` pasted on it. The pattern's top-left cell goes to `at`, in the coordinates of
    /// `origin`. The pattern is read at once. It goes round an edge that wraps, and makes the infinite plane larger.
    pub fn pasted(&self, pattern: &Board, at: Point, mode: PasteMode, context: &Context) -> Result<Self> {
        let frame = Region::at(at, pattern.info.size);
        let far_corner = Point::new(frame.columns().end, frame.rows().end);
        if !at.is_within(FURTHEST_PLACEMENT) || !far_corner.is_within(FURTHEST_PLACEMENT) {
            return Err(Error::usage("a pasted pattern must be within 2^61 of (0, 0)"));
        }
        let (spans, bounds) = load(pattern, at, context)?;
        let cleared = if mode == PasteMode::Copy { vec![frame] } else { Vec::new() };
        let overlay = Overlay { spans, inverts: mode == PasteMode::Xor, cleared };
        if self.info.edges == Edges::Grow {
            // Dead cells change a live background.
            let reached = if self.info.background && mode == PasteMode::Copy { frame } else { bounds };
            return self.overlaid(self.info.covering(self.info.region().union(reached)), overlay, context);
        }
        check_fit(bounds, frame, &self.info)?;
        self.overlaid(self.info, wrapped(overlay, &self.info), context)
    }

    fn overlaid(&self, mut info: BoardInfo, overlay: Overlay, context: &Context) -> Result<Self> {
        let BoardCells::Sparse { spans, corner, blank: false } = &self.cells else {
            let below = self.view(info.region(), context)?;
            let overlay = overlay.moved_by(Point::ZERO.minus(info.origin));
            return Ok(Self::dense(info, Arc::new(OverlaidRows { below, overlay })));
        };
        let shift = corner.minus(self.info.origin);
        let spans: Arc<dyn Spans> =
            Arc::new(OverlaidSpans { below: spans.clone(), overlay: overlay.moved_by(shift) });
        if info.edges == Edges::Grow {
            let mut extent = Extent::default();
            spans.each_within(info.region().moved_by(shift), &mut |y, span| {
                extent.add(y, span);
                context.meter().check()
            })?;
            let bounds = extent.region();
            info = info.covering(if bounds.size.is_empty() { bounds } else { bounds.moved_by(info.origin) });
        }
        Ok(Self::of_spans(info, spans, info.origin.plus(shift), false))
    }
}

/// Returns a pattern's live cells where they will go, and their bounding box.
fn load(pattern: &Board, at: Point, context: &Context) -> Result<(Vec<OverlaySpan>, Region)> {
    let most = context.resources.memory as usize / (4 * size_of::<OverlaySpan>());
    let mut spans = Vec::new();
    let mut extent = Extent::default();
    pattern.each_span(false, context, &mut |y, span| {
        if spans.len() == most {
            return Err(Error::out_of_memory(
                say!["it has more than the {most} runs of live cells that fit a quarter of the memory allowed"; "raise " Memory],
            ));
        }
        let span = at.x + span.start..at.x + span.end;
        extent.add(at.y + y, span.clone());
        spans.push((at.y + y, span));
        Ok(())
    })?;
    Ok((spans, extent.region()))
}

/// Refuses to lose live cells past an edge, or to lay a pattern on itself round one that wraps.
fn check_fit(cells: Region, frame: Region, board: &BoardInfo) -> Result<()> {
    let whole = board.region();
    let fits = |cells: Range<i64>, side: u64, whole: Range<i64>, wraps: bool| {
        if wraps {
            side <= whole.end.abs_diff(whole.start)
        } else {
            cells.is_empty() || whole.start <= cells.start && cells.end <= whole.end
        }
    };
    if fits(cells.columns(), frame.size.width, whole.columns(), board.edges.wraps_x())
        && fits(cells.rows(), frame.size.height, whole.rows(), board.edges.wraps_y())
    {
        return Ok(());
    }
    Err(Error::data(format!(
        "its cells at {frame} do not fit the board, which is {whole}; paste it elsewhere"
    )))
}

fn wrapped(overlay: Overlay, board: &BoardInfo) -> Overlay {
    let whole = board.region();
    let columns = |span| pieces(span, whole.columns(), board.edges.wraps_x());
    let rows = |span| pieces(span, whole.rows(), board.edges.wraps_y());
    let mut spans = Vec::new();
    for (y, span) in overlay.spans {
        let y = rows(y..y + 1)[0].start;
        spans.extend(columns(span).into_iter().map(|span| (y, span)));
    }
    spans.sort_unstable_by_key(|(y, span)| (*y, span.start));
    let mut cleared = Vec::new();
    for region in overlay.cleared {
        for rows in rows(region.rows()) {
            cleared.extend(
                columns(region.columns()).into_iter().map(|columns| Region::spanning(columns, rows.clone())),
            );
        }
    }
    Overlay { spans, cleared, ..overlay }
}

/// Returns where the rows or columns in `span` lie within `whole`, in several pieces if they go round an edge.
fn pieces(span: Range<i64>, whole: Range<i64>, wraps: bool) -> Vec<Range<i64>> {
    if !wraps {
        return vec![span];
    }
    let length = whole.end - whole.start;
    let laps = cut(span.start - whole.start..span.end - whole.start, length as u64);
    let place = |lap: Range<i64>| {
        let start = whole.start + lap.start.rem_euclid(length);
        start..start + (lap.end - lap.start)
    };
    laps.map(place).collect()
}
