//! A pattern on a bounded board that is otherwise empty.
//!
//! Until it nears an edge it goes on as it would on the infinite plane, where its cost follows its cells.

use super::{LonePattern, Scene};
use crate::base::{Edges, Error, ErrorKind, Point, Region, Result};
use crate::run::Settings;
use crate::step::sparse::{Extent, SpanList};
use crate::store::board::{Board, BoardCells, BoardInfo};
use std::sync::Arc;

/// The least distance from an edge at which a pattern is followed on the plane.
const LEAST_MARGIN: u64 = 64;

/// The most cells that are searched for a lone pattern. More would take over a few seconds to read.
const MOST_CELLS_SEARCHED: u128 = 1 << 35;

/// The most bytes that the spans of live cells of a lone pattern may take.
const MOST_SPAN_BYTES: u64 = 4 << 20;

/// Returns a board of rows as spans, if it can be read through soon and has few live cells.
fn as_pattern(board: &Board, settings: &Settings) -> Result<Option<Board>> {
    let info = board.info;
    if !matches!(board.cells, BoardCells::Dense(_))
        || info.background
        || info.size.cells() > MOST_CELLS_SEARCHED
    {
        return Ok(None);
    }
    let mut spans = SpanList::default();
    let search = board.each_span(false, &settings.context(), &mut |y, span| {
        spans.push(y, span);
        if spans.bytes() > MOST_SPAN_BYTES {
            Err(Error::refused("it has too many live cells"))
        } else {
            Ok(())
        }
    });
    match search {
        Ok(()) => Ok(Some(Board::of_spans(info, Arc::new(spans.sorted()), Point::ZERO, false))),
        Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
        // Damage is reported when a picture needs those rows.
        Err(_) => Ok(None),
    }
}

impl Scene {
    /// Returns a box that holds the board's pattern at a generation, if the board is large and is otherwise empty.
    ///
    /// A [sample](Self::sample) would miss such a pattern, and the [cost](Self::cost) of a picture is right only
    /// after this call. The first call reads a file of rows, of up to 2³⁵ cells, until that proves to hold more than
    /// a pattern.
    pub fn follow_pattern(&mut self, generation: u64) -> Result<Option<Region>> {
        if self.may_hide_pattern {
            if let Some(pattern) = as_pattern(self.input(), &self.settings)? {
                let board = Board { cells: pattern.cells, ..self.input().clone() };
                *self = Self::with_pattern(board, self.settings.clone(), false)?;
            }
            self.may_hide_pattern = false;
        }
        let Some(pattern) = &mut self.pattern else { return Ok(None) };
        if pattern.stays_clear(generation)? {
            return pattern.plane.bounds(generation).map(Some);
        }
        Ok(Some(self.occupied(generation, self.first().region())))
    }
}

impl LonePattern {
    /// Returns the board's lone pattern, if it is given as spans and most of it is empty.
    pub fn of(board: &Board, settings: &Settings) -> Result<Option<Box<Self>>> {
        let info = board.info;
        let stays_empty = !info.rule.has_b0() && !matches!(info.edges, Edges::Alive | Edges::Grow);
        let Some((spans, region)) = board.sparse(false).filter(|_| stays_empty) else { return Ok(None) };
        let own = match spans.as_tree() {
            Some(tree) => tree.bounds()?,
            None => Extent::of(spans)?,
        };
        let BoardCells::Sparse { spans, .. } = &board.cells else { return Ok(None) };
        if own.size.cells() > info.size.cells() / 4 {
            return Ok(None);
        }
        let bounds = own.relative_to(region.corner()).moved_by(info.origin);
        let on_plane = BoardInfo { edges: Edges::Grow, ..info.covering(bounds) };
        let plane =
            Scene::of(Board::of_spans(on_plane, spans.clone(), own.corner(), false), settings.clone(), false);
        Ok(Some(Box::new(Self { bounds, plane, board: info.region(), clear_until: info.generation })))
    }

    pub fn fork(&self, settings: &Settings) -> Box<Self> {
        Box::new(Self { plane: self.plane.afresh(settings.clone()), ..*self })
    }

    pub fn is_known_clear(&self, generation: u64) -> bool {
        generation <= self.clear_until
    }

    /// Returns whether the edges make no difference to the pattern up to `generation`. Nothing moves faster
    /// than one cell in each generation.
    pub fn stays_clear(&mut self, generation: u64) -> Result<bool> {
        while !self.is_known_clear(generation) {
            let cells = self.plane.bounds(self.clear_until)?;
            let Self { board, .. } = *self;
            let gaps = [
                cells.x - board.x,
                cells.y - board.y,
                board.columns().end - cells.columns().end,
                board.rows().end - cells.rows().end,
            ];
            // Round a torus, what is at one edge touches what is at the other.
            let margin = gaps.into_iter().min().map_or(0, |gap| (gap - 1).max(0) as u64);
            match margin {
                _ if cells.size.is_empty() => self.clear_until = u64::MAX,
                ..LEAST_MARGIN => return Ok(false),
                _ => self.clear_until = self.clear_until.saturating_add(margin),
            }
        }
        Ok(true)
    }
}
